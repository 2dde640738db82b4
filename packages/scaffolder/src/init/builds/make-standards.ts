// Finds where a makefile asks for less than C++17.
import { OLD_STANDARD } from '@cuguard/core';
import { type Advice, adviceAt, oldStandards } from './change.ts';
import { type Line, type Makefile, definitionsOf } from './makefile.ts';

const FLAG_WITH_VARIABLE = /(?<!\w)--?std[= ]+((?:c|gnu)\+\+)?(\$[({][\w.-]+[)}])/g;

/** `isNumber` if the flag has "c++" already, so that the variable holds no more than the number. */
function oldValue({ part, code, start, variable }: Line, isNumber: boolean): Advice[] {
  const stem = isNumber ? '' : String.raw`(?:c|gnu)\+\+`;
  const [, before, found = '', number] =
    new RegExp(String.raw`^([^=]*=\s*)(${stem})(${OLD_STANDARD})\s*$`).exec(code) ?? [];
  if (before === undefined) return [];
  return [adviceAt(part, start + before.length, `change ${variable} from ${found}${number} to ${found}17.`)];
}

/** In a flag, as in "-std=c++14", or in a variable that one uses, as in "-std=$(STD)" and "-std=c++$(STD)". */
export function oldStandardsIn(makefile: Makefile): Advice[] {
  return makefile.lines.flatMap(({ part, code, start }) => [
    ...oldStandards(part, code, start),
    ...[...code.matchAll(FLAG_WITH_VARIABLE)].flatMap(([, stem, reference = '']) =>
      definitionsOf(reference, makefile).flatMap((line) => oldValue(line, stem !== undefined)),
    ),
  ]);
}
