import { readFileSync } from 'node:fs';
import path from 'node:path';
import { LIBRARIES, readSnapshot } from '@cuguard/catalog';
import { runtimePath } from '@cuguard/core';
import { CodeFile, isWord } from '@cuguard/cuda-source';
import { remember } from '../maps.ts';
import type { Header } from './repair.ts';

const RUNTIME_HEADERS = /^cuda(?:_runtime(?:_api)?)?\.h$/;

const wordsByHeader = new Map<string, Set<string>>();

function wordsIn(header: string, library?: string): Set<string> {
  const words = new Set<string>();
  const hidden: string[] = []; // the program's macros that our headers set aside
  const files = new Set([runtimePath('include/cuguard', header)]);
  for (const file of files) {
    const { code, directives, includes } = new CodeFile(readFileSync(file, 'utf8'));
    hidden.push(
      ...directives.flatMap(({ name, words: [macro = ''] }) => (name === 'undef' ? [macro, `${macro}(`] : [])),
    );
    for (const each of [code, ...directives.filter(({ name }) => name === 'define')]) {
      each.words.forEach((word, index) => {
        if (isWord(word) && !/^(?:__|CUGUARD_)/.test(word))
          words.add(word).add(each.words[index + 1] === '(' ? `${word}(` : word);
      });
    }
    for (const { path: included, quoted } of includes) {
      if (/(?:^|\/)cpu_\w+\.hpp$/.test(included)) continue; // a build for the GPU does not read those
      if (quoted) files.add(path.resolve(path.dirname(file), included));
      else if (included.startsWith('cuguard/')) files.add(runtimePath('include', included));
    }
  }
  for (const { parameters } of library ? readSnapshot(library).functions : [])
    for (const { name } of parameters) words.add(name);
  for (const word of hidden) words.delete(word);
  return words;
}

function header(prefix: string, name: string, alternatives: string[], words: () => Set<string>, needs: RegExp): Header {
  const spell = (each: string) => `<${prefix}/${each}>`;
  return {
    spelled: spell(name),
    alternatives: alternatives.map(spell),
    words: () => remember(wordsByHeader, name, words),
    needs,
  };
}

export function launchHeader(prefix: string): Header {
  return header(prefix, 'cuguard.cuh', [], () => wordsIn('cuguard.cuh'), RUNTIME_HEADERS);
}

/** What a check of a library's call needs. A file that may be C gets the headers that serve both languages. */
export function checkHeaders(prefix: string, library: string, file: string): Header[] {
  const [ending, other] = /\.(?:c|h|inc)$/.test(file) ? ['h', 'hpp'] : ['hpp', 'h'];
  const words = (of?: string) => () => wordsIn(`check.${ending}`, of);
  const check = header(prefix, `check.${ending}`, [`check.${other}`, 'cuguard.cuh'], words(), RUNTIME_HEADERS);
  if (library === 'runtime') return [check];
  const [first = ''] = LIBRARIES.find(({ name }) => name === library)?.headers ?? [];
  const needs = new RegExp(`^${first.replace('.', '\\.')}$`);
  return [check, header(prefix, `api/${library}.${ending}`, [`api/${library}.${other}`], words(library), needs)];
}
