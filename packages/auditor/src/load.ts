import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isGenerated } from '@cuguard/core';
import { effectOfBody, effectOfName } from './analysis/effects.ts';
import { fatesInWrapper } from './analysis/wrappers.ts';
import { type Remark, refusalOf } from './finding.ts';
import type { Inputs } from './inputs.ts';
import { Project } from './project/project.ts';
import { Source } from './project/source.ts';

/** Reads every file once, for what it defines. cuguard's own generated headers are left out. */
export function loadProject({ audited, consulted }: Inputs, onFile: (done: number, total: number) => void) {
  const project = new Project({ fatesInWrapper, effectOfName, effectOfBody });
  const unreadable: Remark[] = [];
  const files = new Set([...audited, ...consulted]);
  let done = 0;
  for (const file of files) {
    onFile(done, files.size);
    const isAudited = done++ < audited.length;
    try {
      const stored = Source.read(file);
      if (isGenerated(stored.text)) continue;
      const source = new Source(file, stored);
      project.add(source);
      // Outside a repository, this is the only way to a file's headers.
      for (const { path: included } of source.code.includes.filter(({ quoted }) => quoted)) {
        const beside = path.resolve(path.dirname(file), included);
        if (!files.has(beside) && existsSync(beside)) files.add(realpathSync(beside));
      }
    } catch (error) {
      const refusal = refusalOf(file, error);
      if (isAudited) unreadable.push(refusal);
    }
  }
  return { project, unreadable };
}
