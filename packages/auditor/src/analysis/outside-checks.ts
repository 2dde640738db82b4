// Checks of the last error whose definition is not in the repository. Only a name that says so is trusted.
import { type Tokens, opensChevrons } from '@cuguard/cuda-source';

// Such as getLastCudaError and C10_CUDA_KERNEL_LAUNCH_CHECK, but not Windows' GetLastError.
const NAMES_LAST_ERROR =
  /^(?=.*(?:cuda|gpu|hip|check))(?!.*(?:clear|reset|ignore|set_?last)).*last_?(?:cuda|gpu)?_?err/i;
const NAMES_LAUNCH_CHECK =
  /(?:launch|kernel)_?check(?:_?err(?:or)?s?)?$|check_?(?:cuda_?|gpu_?)?(?:launch|kernel|last)(?:_?(?:launch|err|error))?s?$/i;
// Such as checkCUDAError and CUT_CHECK_ERROR. These count only where they are given no status.
const NAMES_ERROR_CHECK =
  /^(?=.*(?:check|chk))(?=.*(?:cuda|cut|gpu|err))(?:cuda|cutil|cut|gpu|check|chk|errors?|err|msg|_)+$|^(?=.*(?:cuda|gpu)).*(?:check\w*err(?:or)?s?|err(?:or)?_?check)$/i;

export function mayNameOutsideCheck(name: string): boolean {
  if (name.length < 7 || !/check|chk|last/i.test(name)) return false;
  return NAMES_LAST_ERROR.test(name) || NAMES_LAUNCH_CHECK.test(name) || NAMES_ERROR_CHECK.test(name);
}

export function isOutsideCheck(tokens: Tokens, index: number): boolean {
  const name = tokens.at(index);
  const isCalled = tokens.argumentsOf(index) > 0;
  // A macro that is given a launch checks that one, and may leave an earlier error pending.
  const { from, to } = tokens.inside(isCalled ? tokens.argumentsOf(index) : index);
  if (tokens.slice({ from, to }).some((_, offset) => opensChevrons(tokens, from + offset))) return false;
  const standsAlone = /^[;{})]?$/.test(tokens.at(index - 1)) && /^;?$/.test(tokens.at(index + 1));
  if (NAMES_LAST_ERROR.test(name) || NAMES_LAUNCH_CHECK.test(name)) return isCalled || standsAlone;
  const takesNoStatus = isCalled && /^(?:[)"]|__)/.test(tokens.at(index + 2));
  return NAMES_ERROR_CHECK.test(name) && (takesNoStatus || standsAlone);
}

/** Whether a macro from outside is one of ours, under any prefix, or says that it checks the launch that it is given. */
export const wrapsLaunchInCheck = (name: string): boolean =>
  /^(?!.*(?:DISPATCH|TIME|PROFILE))[A-Z][A-Z\d_]*_LAUNCH(?:_ON)?$/.test(name) || NAMES_LAUNCH_CHECK.test(name);
