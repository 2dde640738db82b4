// Reads a makefile as text. It is never run, so a variable stands for all the values that it is given anywhere.
import path from 'node:path';
import { UnreadableFile, readTextFile } from '@cuguard/core';
import type { BuildFile } from './change.ts';

export interface Line {
  part: BuildFile;
  start: number;
  /** With those that continue it, and without its comment. */
  code: string;
  /** The variable that it sets. */
  variable: string | undefined;
  isRecipe: boolean;
}

export interface Makefile {
  main: BuildFile;
  /** The file itself, then those that it always includes by a plain name. */
  parts: BuildFile[];
  lines: Line[];
}

const ASSIGNMENT = /^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*[:+?!]*=/;
const REFERENCE = /\$[({]([\w.-]+)[)}]/g;

function linesOf(part: BuildFile): Line[] {
  return [...part.source.text.matchAll(/(?:.*\\\r?\n)*.+/g)].map(({ 0: text, index }) => {
    const code = text.replace(/(?<!\\)#[^]*/, '');
    const variable = ASSIGNMENT.exec(code)?.[1];
    return { part, start: index, code, variable, isRecipe: code.startsWith('\t') && variable === undefined };
  });
}

function includedBy(lines: Line[]): string[] {
  let depth = 0;
  return lines.flatMap(({ code, isRecipe }) => {
    const [word = '', ...rest] = isRecipe ? [] : code.trim().split(/\s+/);
    if (/^(?:ifn?(?:eq|def)\b|define$)/.test(word)) depth++;
    if (/^end[ie]f$/.test(word)) depth--;
    return word === 'include' && depth === 0 ? rest.filter((name) => !name.includes('$')) : [];
  });
}

export function readMakefile(main: BuildFile): Makefile {
  const makefile: Makefile = { main, parts: [main], lines: [] };
  for (const part of makefile.parts) {
    const lines = linesOf(part);
    makefile.lines = makefile.lines.concat(lines);
    for (const name of includedBy(lines)) {
      const file = path.resolve(path.dirname(main.file), name); // from where make runs, not from the including file
      try {
        if (!makefile.parts.some((each) => each.file === file))
          makefile.parts.push({ file, source: readTextFile(file, 4) });
      } catch (error) {
        if (!(error instanceof UnreadableFile)) throw error; // the build may make it
      }
    }
  }
  return makefile;
}

/** The lines that give a value to the variables in `code`, and to those in them. */
export function definitionsOf(code: string, { lines }: Makefile): Line[] {
  const namesIn = (text: string) => [...text.matchAll(REFERENCE)].map(([, name]) => name);
  const names = new Set(namesIn(code));
  const found: Line[] = [];
  for (const name of names) {
    for (const line of lines.filter(({ variable }) => variable === name)) {
      found.push(line);
      for (const inner of namesIn(line.code)) names.add(inner);
    }
  }
  return found;
}

export function withDefinitions(code: string, makefile: Makefile): string {
  return [code, ...definitionsOf(code, makefile).map((line) => line.code)].join('\n');
}
