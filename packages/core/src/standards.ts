// The flags with which a build asks for an older language than cuguard's headers need.

/** The numbers in the names of the standards before C++17. */
export const OLD_STANDARD = String.raw`(?:98|03|0x|11|1y|14)\b`;

export interface OldFlag {
  index: number;
  /** Says what to change, as in "change -std=c++14 to -std=c++17". */
  advice: string;
}

const FLAG = new RegExp(String.raw`((?<!\w)--?std[= ;]+((?:c|gnu)\+\+)?)(?:${OLD_STANDARD}|\$[({](\w+)[)}])`, 'g');

/** `code` has no comments. `settings` is the code that may set the variable in "-std=$(STD)" or "-std=c++${NUMBER}". */
export function oldFlagsIn(code: string, settings = ''): OldFlag[] {
  return [...code.matchAll(FLAG)].flatMap(({ 0: flag, 1: stem, 2: language, 3: variable, index }) => {
    if (!variable) return language ? { index, advice: `change ${flag} to ${stem}17` } : [];
    const setting = new RegExp(String.raw`\b${variable}[\s:?="]+((?:c|gnu)\+\+|)(${OLD_STANDARD})`).exec(settings);
    return setting ? { index, advice: `change ${variable} from ${setting[1]}${setting[2]} to ${setting[1]}17` } : [];
  });
}
