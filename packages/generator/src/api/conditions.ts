import type { Library, Versions } from '@cuguard/catalog';

/** The preprocessor's test for these versions. Empty if it always holds. */
export function conditionFor(
  { version, majorStep }: Library,
  { since, before, nvccOnly }: Versions & { nvccOnly?: true | undefined },
): string {
  const upper = before && (before % majorStep === 0 ? `${version} < ${before}` : `${version} <= ${before - 1}`);
  return [since && `${version} >= ${since}`, upper, nvccOnly && 'defined(__CUDACC__)'].filter(Boolean).join(' && ');
}

export function onlyIn(library: Library, versions: Versions, code: string): string {
  const condition = conditionFor(library, versions);
  return condition ? `#if ${condition}\n${code}\n#endif` : code;
}

/** The lines that deprecate the function after them, in the versions that do. */
export function deprecation(library: Library, { deprecatedSince }: { deprecatedSince?: number }): string {
  return deprecatedSince === undefined ? '' : `${onlyIn(library, { since: deprecatedSince }, '[[deprecated]]')}\n`;
}
