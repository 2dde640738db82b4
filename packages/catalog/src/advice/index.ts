import type { Status } from '../model.ts';
import { DRIVER_ADVICE } from './driver.ts';
import { ADVICE_BY_PATTERN } from './libraries.ts';
import { RUNTIME_ADVICE } from './runtime.ts';

/** Our own line on a status's cause and remedy. One that is newer than our advice has none. */
export function adviceFor(library: string, { name, code }: Status, runtimeStatuses: Status[]): string | undefined {
  if (library === 'runtime') return RUNTIME_ADVICE.get(name);
  if (library !== 'driver') return ADVICE_BY_PATTERN.find(([pattern]) => pattern.test(name))?.[1];
  return DRIVER_ADVICE.get(name) ?? RUNTIME_ADVICE.get(runtimeStatuses.find((twin) => twin.code === code)?.name ?? '');
}
