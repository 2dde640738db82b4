/** The settings `out` and `prefix`, where nothing gives them. */
export const DEFAULT_OUT = 'include';
export const DEFAULT_PREFIX = 'cuguard';
