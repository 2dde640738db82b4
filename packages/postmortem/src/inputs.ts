// Decides what kind of thing the user gave, by its contents. Only a file named as a dump is held to its name.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { InputError, describeFile, readText } from '@cuguard/core';
import { mayBeDump } from './dump/read.ts';
import { LARGEST_TEXT_MEBIBYTES, MOST_FILES } from './limits.ts';
import { isReport } from './report/parse.ts';
import { isRunReport } from './run/parse.ts';

export interface Text {
  /** The file that it came from. Absent for the words of the command line. */
  source?: string;
  text: string;
}

export type Input =
  | ({ kind: 'message' } & Text)
  | ({ kind: 'report' | 'run' } & Required<Text>)
  | { kind: 'dump'; file: string }
  /** Left unread, because all of them together may not fit in memory. */
  | { kind: 'collection'; folders: string[]; files: string[] };

const PATH_LIKE = /^[^\s:\0]*(\/[^\s:\0]*|\.(json|log|out|err|txt|nvcudmp))$/i;

const isFolder = (name: string) => statSync(name).isDirectory();

export function fromText({ source, text }: Text): Input {
  if (isRunReport(text)) return { kind: 'run', source: source ?? 'the text', text };
  return isReport(text)
    ? { kind: 'report', source: source ?? 'the text', text }
    : { kind: 'message', ...(source !== undefined && { source }), text };
}

export function fromFile(file: string): Input {
  if (existsSync(file) && statSync(file).isFIFO()) {
    throw new InputError(`cannot read ${file}: it is not a regular file. Pipe it into \`cuguard explain -\` instead.`);
  }
  if (mayBeDump(file)) return { kind: 'dump', file };
  return fromText({ source: describeFile(file), text: readText(file, LARGEST_TEXT_MEBIBYTES) });
}

export function fromPaths(names: string[]): Input {
  const [only] = names;
  if (only !== undefined && names.length === 1 && !(existsSync(only) && isFolder(only))) return fromFile(only);
  if (names.length > MOST_FILES) throw new InputError(`more than ${MOST_FILES} files were named`);
  const distinct = [...new Map(names.map((name) => [realpathSync(name), name])).values()];
  return { kind: 'collection', folders: distinct.filter(isFolder), files: distinct.filter((name) => !isFolder(name)) };
}

/** The words are paths if each exists or looks like one. A message may well hold a word that names a file here. */
export function fromWords(words: string[]): Input {
  const arePaths = words.every((word) => existsSync(word) || (word.length < 4096 && PATH_LIKE.test(word)));
  return arePaths && words.length > 0 ? fromPaths(words) : fromText({ text: words.join(' ') });
}
