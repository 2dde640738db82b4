// Writes a cuguard.json, or adds libraries to one.
import path from 'node:path';
import { DEFAULT_PREFIX, type Insertion, lineEndOf } from '@cuguard/core';
import { findNodeAtLocation, parseTree, stripComments } from 'jsonc-parser';
import type { Project } from '../find-project.ts';

const quoted = (text: string) => JSON.stringify(text);

export function renderConfig({ out, prefix, layout }: Project, libraries: string[]): string {
  const entries = [
    `"$schema": ${quoted(`./${path.join(out, prefix, 'cuguard.schema.json')}`)}`,
    '"version": 1',
    `"out": ${quoted(out)}`,
    ...(prefix === DEFAULT_PREFIX ? [] : [`"prefix": ${quoted(prefix)}`]),
    `"libraries": [${libraries.map(quoted).join(', ')}]`,
    `"sourceDir": ${quoted(layout.sourceDir)}`,
    `"testDir": ${quoted(layout.testDir)}`,
  ];
  return `{\n  ${entries.join(',\n  ')}\n}\n`;
}

/** What adds names to the end of the file's list of libraries, in that list's own style. */
export function extendLibraries(text: string, names: string[]): Insertion[] {
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
  const list = tree && findNodeAtLocation(tree, ['libraries']);
  if (!list || names.length === 0) return [];
  const items = names.map(quoted);
  const last = list.children?.at(-1);
  if (!last) return [{ at: list.offset + 1, text: items.join(', ') }];

  const afterLast = last.offset + last.length;
  const tail = text.slice(afterLast, list.offset + list.length - 1);
  const indent = /(?<=\n)[ \t]*$/.exec(text.slice(list.offset, last.offset))?.[0];
  const closing = /\n[ \t]*$/.exec(tail);
  if (indent === undefined || !closing) return [{ at: afterLast, text: `, ${items.join(', ')}` }];
  const hasComma = stripComments(tail).includes(',');
  const lineEnd = lineEndOf(text);
  const lines = `${items.map((item) => indent + item).join(`,${lineEnd}`)}${hasComma ? ',' : ''}${lineEnd}`;
  return [...(hasComma ? [] : [{ at: afterLast, text: ',' }]), { at: afterLast + closing.index + 1, text: lines }];
}
