// Our headers include some of the standard library's. After "using namespace std", the names that those declare make a
// program's own global types and variables of the same names ambiguous.
import type { Tokens } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import { followsType } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import { companionsOf } from './other-builds.ts';

/** Those that programs are likely to choose too. */
const STD_NAMES = new Set(
  `any array atomic begin byte copy count data distance empty end equal exception fill find function hash left less list
  map max min move mutex next optional pair prev queue rank ratio ref right set size string swap thread tuple
  vector`.split(/\s+/),
);

const globalsIn = oncePer(
  ([project, file]: [Project, string]) => project.summaries.get(file) ?? project,
  ([project, file]) => {
    const { readings, text } = project.source(file).code;
    const clashesIn = (tokens: Tokens) =>
      tokens.words.filter(
        (word, at) =>
          STD_NAMES.has(word) &&
          tokens.enclosing(at) < 0 &&
          (followsType(tokens, at) || /^[*},]$/.test(tokens.at(at - 1))) &&
          /^[;={[:,]$/.test(tokens.at(at + 1)),
      );
    const [name] = readings.flatMap(({ tokens }) => clashesIn(tokens));
    return { usesStd: /\busing\s+namespace\s+std\s*;/.test(text), name };
  },
);

export function whyNameWouldClash(unit: Unit): string | undefined {
  const files = companionsOf(unit).map((file) => globalsIn([unit.project, file]));
  const name = files.some(({ usesStd }) => usesStd) ? files.find((each) => each.name)?.name : undefined;
  return name && `with "using namespace std", the headers could make its global ${name} ambiguous`;
}
