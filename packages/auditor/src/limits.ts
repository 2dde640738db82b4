// What keeps the time and the memory of an audit in proportion to its input.

export const LARGEST_MEBIBYTES = 4;
/** Calls and launches in one file. */
export const MOST_SITES = 10_000;
export const LONGEST_SECONDS_PER_FILE = 10;
/** How far a status or a launch is followed through a function. */
export const MOST_STEPS = 2000;
/** How many helpers, one inside the other, are looked through for a check. */
export const DEEPEST_CALL = 100;
/** Of one name, in one file or as its possible meanings. */
export const MOST_DEFINITIONS = 64;
/** The rules that warn are silent about a longer function. */
export const MOST_TOKENS_FOR_WARNINGS = 20_000;
