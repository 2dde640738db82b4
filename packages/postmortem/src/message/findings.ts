// Reduces the mentions in any number of texts to one finding for each status, with the likeliest cause first.
import { type StatusTable, areTwins } from '../status/table.ts';
import { descriptionsIn } from './descriptions.ts';
import type { Mention } from './mention.ts';
import { namesIn } from './names.ts';
import { numbersIn } from './numbers.ts';

export interface Finding extends Mention {
  /** Its file and line, where there is more than one line. */
  place: string | undefined;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** The first mention of each status, for each way of mentioning it, in the order of the text. */
export function findingsIn(text: string, source: string | undefined, table: StatusTable): Finding[] {
  const firsts = new Map<string, Mention>();
  for (const find of [namesIn, descriptionsIn, numbersIn]) {
    for (const mention of find(text, table)) {
      const key = `${mention.statuses[0].name} ${mention.by} ${mention.doubtful}`;
      if (!firsts.has(key)) firsts.set(key, mention);
    }
  }
  const hasLines = source !== undefined || text.trim().includes('\n');
  return [...firsts.values()]
    .sort((left, right) => left.offset - right.offset)
    .map((mention) => ({
      ...mention,
      place: hasLines
        ? `line ${lineAt(text, mention.offset)}${source === undefined ? '' : ` of ${source}`}`
        : undefined,
    }));
}

const CERTAINTY = { name: 2, description: 1, number: 0 };

/** A fatal status hides behind the failures that follow it. One that only says "not yet" is no failure at all. */
function weightOf({ statuses: [{ fatal, name }] }: Finding): number {
  if (fatal) return 2;
  return /NotReady$|^CUDA_ERROR_NOT_READY$|InProgress$/.test(name) && !/System|Mps/.test(name) ? 0 : 1;
}

export function rankFindings(findings: Finding[]): Finding[] {
  const distinct: Finding[] = [];
  for (const finding of findings) {
    const index = distinct.findIndex(({ statuses }) =>
      statuses.some((status) => finding.statuses.some((other) => areTwins(status, other))),
    );
    const earlier = distinct[index];
    if (!earlier) distinct.push(finding);
    else if (CERTAINTY[finding.by] > CERTAINTY[earlier.by]) {
      distinct[index] = { ...finding, place: earlier.place };
    }
  }
  return distinct.sort((left, right) => weightOf(right) - weightOf(left));
}
