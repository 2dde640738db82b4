// Definitions that only some builds get, in place of another of the same name.
import type { Definition } from '../project/summary.ts';

/** Completes "only ...". Undefined if a build that turns nothing on may get it. */
export function whenChosen(definition: Definition, all: Definition[]): string | undefined {
  if (definition.isDebugOnly) return 'in debug builds';
  const twins = all.filter(({ file }) => file === definition.file);
  const name = definition.switches.find((each) => twins.some(({ switches }) => !switches.includes(each)));
  return name && `if ${name} is turned on`;
}
