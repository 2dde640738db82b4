/** For versions of dotted numbers. */
export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

export function majorOf(version: string): number {
  return parseInt(version, 10);
}

/** 12.4, for 12.4.131. */
export function releaseOf(version: string): string {
  return version.split('.', 2).join('.');
}

/** 9.0, for the architecture 90. */
export function capabilityOf(architecture: number): string {
  return (architecture / 10).toFixed(1);
}
