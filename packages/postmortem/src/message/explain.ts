import { stripVTControlCharacters } from 'node:util';
import { InputError } from '@cuguard/core';
import type { Text } from '../inputs.ts';
import { describeNumber, describeStatus, labelOf } from '../status/describe.ts';
import { nearNames } from '../status/near-names.ts';
import { type StatusTable, parseNumber } from '../status/table.ts';
import { excerpt, firstLines, paragraphs, section } from '../wording.ts';
import { type Finding, findingsIn, rankFindings } from './findings.ts';
import { type GuardNotes, guardNotesIn } from './guard.ts';
import { unknownNameIn } from './names.ts';
import { stopNotesIn } from './stop.ts';

const MOST_OTHERS = 10;

/** For a text that is one name, or only numbers, perhaps after a word such as "error". */
function explainBare(text: string, table: StatusTable): string | undefined {
  if (text.length > 200) return undefined;
  const words = text
    .replace(/^\W*(?:(?:error|status|code)\b\W*?)+(?=-?\d)/i, '')
    .split(/[\s,()'"`]+|\.\s*$/)
    .filter(Boolean);
  const [status] = words.length === 1 ? table.named(words[0] ?? '') : [];
  if (status) return describeStatus(status, table);
  const codes = words.flatMap((word) => parseNumber(word) ?? []);
  if (codes.length === 0 || codes.length < words.length) return undefined;
  return paragraphs(...codes.map((code) => describeNumber(code, table)));
}

function evidenceFor({ by, place, statuses }: Finding): string | undefined {
  const where = place === undefined ? '' : ` on ${place}`;
  if (statuses.length > 1) return `The description${where} fits each of these. Only the number can tell them apart.`;
  if (by === 'description') return `Recognised by its description${where}.`;
  if (by === 'number')
    return `Only a number is given${where}. This holds if it came from ${statuses[0].library.title}.`;
  return place === undefined ? undefined : `Named${where}.`;
}

function describeFindings([lead, ...others]: Finding[], guard: GuardNotes | undefined, table: StatusTable): string {
  if (!lead) return guard?.text ?? '';
  const lineOf = ({ statuses, place, by }: Finding) =>
    statuses.map(labelOf).join(', or ') +
    (by === 'number' ? ', going by its number' : '') +
    (place ? `: ${place}` : '');
  const heading = lead.statuses[0].fatal
    ? 'Also mentioned. Once the context is lost every later call can fail, so mend the above first:'
    : 'Also mentioned:';
  return paragraphs(
    ...lead.statuses.map((status) => describeStatus(status, table, guard?.namesLaunch)),
    evidenceFor(lead),
    guard?.text,
    others.length > 0 && section(heading, firstLines(others, MOST_OTHERS, lineOf)),
  );
}

function whyNothing(where: string, unknown: string | undefined, doubtful: Finding | undefined, table: StatusTable) {
  const near = nearNames(unknown ?? '', table);
  if (near.length > 0) return `${unknown} is no status that cuguard knows. Did you mean ${near.join(' or ')}?`;
  if (doubtful) {
    const { words, place, statuses } = doubtful;
    return (
      `found no CUDA status in ${where}. "${excerpt(words)}"${place ? ` on ${place}` : ''} could be ` +
      `${statuses[0].name}, but nothing there says that it came from ${statuses[0].library.title}.`
    );
  }
  if (unknown !== undefined) return `${unknown} is no status that this cuguard knows, and no file or folder.`;
  return `found no CUDA status in ${where}. Give a status's name or number, a message or log that holds one, a report, or a folder of reports.`;
}

/** The texts are taken one at a time, so that only one need be in memory. */
export function explainMessages(texts: Iterable<Text>, table: StatusTable): string {
  const findings: Finding[] = [];
  const sources: string[] = [];
  let guard: GuardNotes | undefined;
  let unknown: string | undefined;
  let bare: string | undefined;
  let isEmpty = true;
  for (const { source, text: raw } of texts) {
    // Among newlines, a lone carriage return is a progress bar's, and editors do not count it as a line.
    const text = stripVTControlCharacters(raw).replace(raw.includes('\n') ? /\r\n/g : /\r/g, '\n');
    isEmpty &&= text.trim() === '';
    sources.push(source ?? (isEmpty ? 'the text' : `"${excerpt(text, 60)}", which is not a file or folder either`));
    findings.push(...findingsIn(text, source, table));
    guard ??= guardNotesIn(text) ?? stopNotesIn(text);
    unknown ??= /^\w{1,100}$/.exec(text.trim())?.[0] ?? unknownNameIn(text, table);
    bare = sources.length === 1 ? text : undefined;
  }
  if (isEmpty) {
    const names = excerpt(sources.join(', '), 300);
    throw new InputError(`there is nothing to explain: ${names} ${sources.length > 1 ? 'are' : 'is'} empty`);
  }
  const lookedUp = bare === undefined ? undefined : explainBare(bare, table);
  if (lookedUp !== undefined) return lookedUp;

  // A guard that leaves the context alive has no status of CUDA's to give, and borrows this one.
  const isBorrowed = ({ statuses }: Finding) => guard?.leftContext && statuses[0].name === 'cudaErrorInvalidValue';
  const ranked = rankFindings(findings.filter((finding) => !finding.doubtful && !isBorrowed(finding)));
  if (ranked.length === 0 && !guard) {
    throw new InputError(whyNothing(excerpt(sources.join(', '), 300), unknown, findings[0], table));
  }
  return describeFindings(ranked, guard, table);
}
