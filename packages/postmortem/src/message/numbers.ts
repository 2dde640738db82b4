import { type StatusTable, isCuda } from '../status/table.ts';
import { descriptionsIn } from './descriptions.ts';
import { type Mention, surroundings } from './mention.ts';
import { namesIn } from './names.ts';
import { speakersIn } from './speaker.ts';

const NUMBER =
  /(?:error|err|failure|status|result|code|returned)(?:_t)?[ \t:=#(['"]{1,5}(\d{1,5}|0x[\da-f]{1,4})(?!\w|[.:,/-]\d)/gi;

/** What comes before the number of a process, of the system, of a server or of Make. */
const NOT_A_STATUS = /\b(?:exit\w*|return|signal|errno|os|http|xid)\b[\w ]{0,16}$|(?:exit|return)_?$|\*\*\* /i;

/** A log also gives the status and result of what went well. */
const TROUBLE = /err|fail|fatal|abort|exception|code|returned|curesult/i;

/** The library whose number it is, if the line names just one. "CUDA error 2" settles it whatever else is named. */
function ownerOf(before: string, label: string, after: string): string | undefined {
  const nearest = speakersIn(before + label).at(-1);
  if (nearest && /^(?: (?:runtime|driver|api|error|failure|status|code))*$/i.test(nearest.rest)) return nearest.library;
  const named = new Set(speakersIn(`${before}${label} ${after}`).map(({ library }) => library));
  // Macros say "CUDA error" of every library's calls.
  if (named.size > 1) named.delete('runtime');
  return named.size > 1 ? 'foreign' : [...named][0];
}

/** A name or a description beside a number says more than the number, which old versions gave other meanings. */
function saysMore(line: string, table: StatusTable): boolean {
  return !namesIn(line, table).next().done || [...descriptionsIn(line, table)].some(({ doubtful }) => !doubtful);
}

export function* numbersIn(text: string, table: StatusTable): Generator<Mention> {
  const given = new Set<string>();
  for (const match of text.matchAll(NUMBER)) {
    const [words, digits = ''] = match;
    const candidates = table.numbered(Number(digits)).filter(({ code }) => code !== 0);
    if (candidates.length === 0) continue;
    const { before, after } = surroundings(text, match);
    const line = before + words + after;
    if (!TROUBLE.test(line) && text.length > line.length + 1) continue;
    if (NOT_A_STATUS.test(before)) continue;
    const owner = ownerOf(before, /^[a-z_]+/i.exec(words)?.[0] ?? '', after);
    const status = candidates.find((each) =>
      (owner ?? 'runtime') === 'runtime' ? isCuda(each) : each.library.name === owner,
    );
    if (!status) continue;
    // Little but CUDA numbers its errors from 700 up.
    const doubtful = owner === undefined && !(status.code >= 700 && status.code < 800);
    const key = `${status.name} ${doubtful}`;
    if (given.has(key) || saysMore(line, table)) continue;
    given.add(key);
    yield { statuses: [status], by: 'number', offset: match.index, words: digits, doubtful };
  }
}
