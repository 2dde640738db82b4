// The flags with which a build asks for an older language than cuguard's headers need.

/** The numbers in the names of the standards before C++17. */
export const OLD_STANDARD = String.raw`(?:98|03|0x|11|1y|14)\b`;

export interface OldFlag {
  index: number;
  /** Says what to change, as in "change -std=c++14 to -std=c++17". */
  advice: string;
}

/** `code` has no comments. `settings` is the code that may set a variable in a flag, as in "-std=c++${NUMBER}". */
export function oldFlagsIn(code: string, settings = ''): OldFlag[] {
  const flags = code.matchAll(
    new RegExp(String.raw`((?<!\w)--?std[= ;]+(?:c|gnu)\+\+)(?:${OLD_STANDARD}|\$[({](\w+)[)}])`, 'g'),
  );
  return [...flags].flatMap(({ 0: flag, 1: stem, 2: variable, index }) => {
    if (!variable) return { index, advice: `change ${flag} to ${stem}17` };
    const value = new RegExp(String.raw`\b${variable}[\s:?="]+(${OLD_STANDARD})`).exec(settings)?.[1];
    return value ? { index, advice: `change ${variable} from ${value} to 17` } : [];
  });
}
