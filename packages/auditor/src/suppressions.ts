// "// cuguard-ignore RULE, RULE: reason" and "// cuguard-ignore-file ...".
import type { CodeFile } from '@cuguard/cuda-source';
import { detach } from './finding.ts';

const MARK = /^\/[/*]+[\s*!<]*cuguard-ignore(-file)?(?![\w-])([^\r\n]{0,500})/;

export class Suppressions {
  /** The words that stand where the name of a rule must. */
  readonly names: { line: number; word: string }[] = [];
  /** By line, where 0 is the whole file. An empty list stands for every rule. */
  readonly #lists = new Map<number, string[][]>();

  constructor(code: CodeFile) {
    for (const { from, to } of code.text.includes('cuguard-ignore') ? code.comments : []) {
      const [mark, wholeFile, rest = ''] = MARK.exec(code.text.slice(from, to)) ?? [];
      if (!mark) continue;
      const names =
        rest
          .replace(/(?::|--|\*\/).*/, '')
          .match(/[^\s,\\]+/g)
          ?.map(detach) ?? [];
      const [first, last] = [code.lineAt(from), code.lineAt(to)];
      this.names.push(...names.map((word) => ({ line: first, word })));
      const standsAlone =
        !/\S/.test(code.text.slice(code.line(first).from, from)) &&
        !/[^\s\\]/.test(code.text.slice(to, code.line(last).to));
      const line = wholeFile ? 0 : standsAlone ? last + 1 : first;
      if (!this.#lists.get(line)?.push(names)) this.#lists.set(line, [names]);
    }
  }

  /** The list of rules of each comment that covers one of these lines. */
  covering(firstLine: number, lastLine: number): string[][] {
    const lists = [...(this.#lists.get(0) ?? [])];
    for (let line = firstLine; line <= lastLine && this.#lists.size > 0; line++)
      lists.push(...(this.#lists.get(line) ?? []));
    return lists;
  }
}
