import type { VariableProblem } from '../problems.ts';
import type { Words, Wording } from './phrases.ts';

const USE_RUN = 'To find the kernel that faults, use `cuguard run -- COMMAND`.';

function leftOn(effect: string, otherwise: string) {
  return ({ variable, value }: VariableProblem): Words => [
    `${variable}=${value} ${effect}.`,
    `Unset ${variable}. ${otherwise}`,
  ];
}

export const VARIABLE_WORDING: Wording<VariableProblem> = {
  'launch-blocking': leftOn(
    'makes every launch wait for its kernel, which is slow and hides races between streams',
    USE_RUN,
  ),
  'coredump-armed': leftOn(
    "can hide a program's last fault: the wait returns success, and the program exits before a dump is written",
    USE_RUN,
  ),
  'waits-on-exception': leftOn('makes a program that faults hang until a debugger attaches', USE_RUN),
  'forced-ptx-jit': leftOn(
    'makes the driver ignore machine code, so programs start slowly and kernels without PTX cannot be launched',
    'Set it only for a command that tests forward compatibility.',
  ),
};
