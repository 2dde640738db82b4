import type { Environment } from '../facts.ts';
import type { Judged, VariableProblem } from '../problems.ts';

const LEFT_ON = [
  ['CUDA_LAUNCH_BLOCKING', 'launch-blocking'],
  ['CUDA_ENABLE_COREDUMP_ON_EXCEPTION', 'coredump-armed'],
  ['CUDA_DEVICE_WAITS_ON_EXCEPTION', 'waits-on-exception'],
  ['CUDA_FORCE_PTX_JIT', 'forced-ptx-jit'],
] as const;

/** The driver's switches are numbers, and 0 is off. */
export function isOn(value: string | undefined): value is string {
  return /^\s*0*[1-9]/.test(value ?? '');
}

export function judgeVariables(environment: Environment): Judged<VariableProblem>[] {
  return LEFT_ON.flatMap(([variable, id]) => {
    const value = environment[variable];
    return isOn(value) ? { id, severity: 'warning', variable, value } : [];
  });
}
