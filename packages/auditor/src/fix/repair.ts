import type { Insertion } from '@cuguard/core';

export interface Header {
  /** With its quotes or angle brackets. */
  spelled: string;
  /** What else would do in its place. */
  alternatives: string[];
  /** The identifiers in it, which an earlier macro of the same name would spoil. Those with "(" are called. */
  words: () => Set<string>;
  /** A header of the toolkit that it needs. Where the file includes that only under a condition, so must this be. */
  needs: RegExp;
}

/** How to check a site, or why it is left alone. */
export type Repair = { insertions: Insertion[]; headers: Header[] } | string;
