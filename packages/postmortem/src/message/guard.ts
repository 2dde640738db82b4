// What a text report of cuguard's own says beyond its status.
import { excerpt, section } from '../wording.ts';

const BAD_INDEX = /\b\w{1,64}: (out-of-bounds access in [^\n]{1,200})/;
const LAUNCH = /\blaunched {1,8}([^\n]{1,300}?\((?:confirmed|running)\))/;

export interface GuardNotes {
  text: string;
  namesLaunch: boolean;
}

export function guardNotesIn(text: string): GuardNotes | undefined {
  const badIndex = text.includes(': out-of-bounds access in ') ? BAD_INDEX.exec(text) : null;
  // The lines of one report only, since a log may hold those of several ranks.
  const start = badIndex?.index ?? 0;
  const report = badIndex ? (text.slice(start, start + 4096).split(/\n[^\n]*cuguard: /)[0] ?? '') : text;
  const launch = LAUNCH.exec(report)?.[1];
  const launched = launch === undefined ? [] : [`launched  ${excerpt(launch, 300)}`];
  if (!badIndex) {
    return launch === undefined
      ? undefined
      : { text: section("cuguard's report names a launch:", launched), namesLaunch: true };
  }
  const numbers = /\bindex -?\d+, size \d+/.exec(report) ?? [];
  const place = /\bat {2,}([^\n]+)/.exec(report)?.[1];
  return {
    text: section(`A guard of cuguard's stopped an ${excerpt(badIndex[1] ?? '', 200)}`, [
      ...numbers,
      ...(place === undefined ? [] : [`at        ${excerpt(place, 300)}`]),
      ...launched,
      'Correct the index, or the size of the buffer. The guard ended the kernel, which loses the CUDA context.',
    ]),
    namesLaunch: launch !== undefined,
  };
}
