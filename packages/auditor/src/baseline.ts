// The findings that a repository has accepted for now. An entry holds the code and no line, so it outlives a move.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { InputError, describeFile, readText } from '@cuguard/core';
import * as z from 'zod/mini';
import type { Finding, Remark } from './finding.ts';
import { addTo } from './maps.ts';

const VERSION = 1;
const LARGEST_MEBIBYTES = 64;
/** In place of a rule, for code that could not be read. */
const UNREADABLE = 'unreadable';

const ENTRY = z.object({ rule: z.string(), file: z.string(), within: z.string(), code: z.string() });
type Entry = z.infer<typeof ENTRY>;

const keyOf = ({ file, rule, code }: Entry) => JSON.stringify([file, rule, code]);
const exactKeyOf = (entry: Entry) => keyOf(entry) + entry.within;

function readEntries(file: string): Entry[] {
  const refuse = (reason: string) =>
    new InputError(`${describeFile(file)} is not a baseline that can be read: ${reason}`);
  let value: unknown;
  try {
    value = JSON.parse(readText(file, LARGEST_MEBIBYTES));
  } catch (error) {
    throw error instanceof SyntaxError ? refuse(`it is not JSON (${error.message.replace(/\s+/g, ' ')})`) : error;
  }
  const version = z.object({ version: z.number() }).safeParse(value).data?.version;
  if (version !== undefined && version > VERSION)
    throw refuse(`its version is ${version}, so it needs a newer cuguard`);
  const { data, error } = z.object({ version: z.literal(VERSION), accepted: z.array(ENTRY) }).safeParse(value);
  if (!data) throw refuse(`${error.issues[0]?.path.join('.') || 'its content'} is missing or wrong`);
  return data.accepted;
}

export class Baseline {
  readonly file: string;
  readonly #byFile = new Map<string, Entry[]>();

  constructor(file: string, mayBeNew: boolean) {
    this.file = file;
    if (!existsSync(file) && !mayBeNew)
      throw new InputError(
        `there is no baseline ${describeFile(file)}. Add --update-baseline to make it from today's findings.`,
      );
    for (const entry of existsSync(file) ? readEntries(file) : []) addTo(this.#byFile, entry.file, entry);
  }

  #entryFor(item: Finding | Remark): Entry {
    const file = path.relative(path.dirname(this.file), item.file).replaceAll(path.sep, '/');
    return 'rule' in item
      ? { rule: item.rule, file, within: item.within, code: item.code }
      : { rule: UNREADABLE, file, within: '', code: item.reason };
  }

  /** Those that it has no entry for. Each entry accepts one: in its own function if it can, or else anywhere in its file. */
  without<Item extends Finding | Remark>(items: Item[]): Item[] {
    let waiting = items.map((item) => ({ item, entry: this.#entryFor(item) }));
    let unused = [...new Set(waiting.map(({ entry }) => entry.file))].flatMap((file) => this.#byFile.get(file) ?? []);
    for (const key of [exactKeyOf, keyOf]) {
      const available = new Map<string, Entry[]>();
      for (const entry of unused) addTo(available, key(entry), entry);
      waiting = waiting.filter(({ entry }) => !available.get(key(entry))?.pop());
      unused = [...available.values()].flat();
    }
    return waiting.map(({ item }) => item);
  }

  /** Its new content. Entries stay if their file is still there and `wasAudited` is false for them. */
  updated(items: (Finding | Remark)[], wasAudited: (file: string, rule: string) => boolean): string {
    const fresh = items.map((item) => this.#entryFor(item));
    const replaced = new Set(fresh.map(keyOf));
    const kept = [...this.#byFile.values()].flat().filter((entry) => {
      const file = path.resolve(path.dirname(this.file), entry.file);
      return existsSync(file) && !wasAudited(file, entry.rule) && !replaced.has(keyOf(entry));
    });
    const lines = [...kept, ...fresh]
      .map(({ file, rule, within, code }) => JSON.stringify({ file, rule, within, code }))
      .sort();
    return `{\n  "format": "cuguard-baseline",\n  "version": ${VERSION},\n  "accepted": [${lines.map((line) => `\n    ${line}`).join()}\n  ]\n}\n`;
  }
}
