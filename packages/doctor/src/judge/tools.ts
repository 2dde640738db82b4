import path from 'node:path';
import { OLDEST_CMAKE, OLDEST_CUDA } from '@cuguard/catalog';
import type { Facts, HostCompiler } from '../facts.ts';
import type { Judged, ToolProblem } from '../problems.ts';
import { isOlder, releaseOf } from '../versions.ts';

type Problems = Judged<ToolProblem>[];

// The toolkit's crt/host_config.h stops at a compiler that it does not support, and says which it does.
const REFUSAL = /host_config\.h.*?(unsupported .*?)\s*(?:The nvcc flag.*)?$/i;

function judgeHost(host: HostCompiler | undefined, toolkit: string, isOutsideCMake: boolean): Problems {
  if (!host?.failure) return [];
  const { failure } = host;
  if (failure.timedOut) return isOutsideCMake ? [] : [{ id: 'program-failed', severity: 'warning', failure }];
  const refusal = REFUSAL.exec(failure.reason)?.[1];
  const severity = isOutsideCMake || (refusal && host.checkDisabledBy) ? 'warning' : 'error';
  const id = refusal ? 'unsupported-compiler' : 'cannot-compile';
  return [{ id, severity, host, toolkit, isOutsideCMake, reason: refusal ?? failure.reason }];
}

/** Older releases do not read NVCC_CCBIN, and do not say so. */
function judgeCcbin(own: HostCompiler | undefined, named: string | undefined, toolkit: string): Problems {
  if (!named || !own?.path || own.chosenBy || path.normalize(named) === own.path) return [];
  return [{ id: 'ccbin-ignored', severity: 'warning', named, used: own.path, toolkit }];
}

export function judgeToolkit({ toolkit, whyNoToolkit = '', environment }: Facts): Problems {
  if (!toolkit) return [{ id: 'no-toolkit', severity: 'error', reason: whyNoToolkit, named: environment.CUDACXX }];
  if (toolkit.failure) return [{ id: 'program-failed', severity: 'error', failure: toolkit.failure }];
  const { host, hostOutsideCMake, version = OLDEST_CUDA } = toolkit;
  const release = releaseOf(version);
  const tooOld: Problems = [{ id: 'toolkit-too-old', severity: 'error', toolkit: release }];
  return [
    ...(isOlder(release, OLDEST_CUDA) ? tooOld : []),
    ...judgeHost(host, release, false),
    ...judgeHost(hostOutsideCMake, release, true),
    ...judgeCcbin(hostOutsideCMake ?? host, environment.NVCC_CCBIN, release),
  ];
}

/** These are only warnings, because cuguard's headers also build without CMake. */
export function judgeCMake({ cmake }: Facts): Problems {
  if (!cmake) return [{ id: 'no-cmake', severity: 'warning' }];
  const { version, failure } = cmake;
  if (failure) return [{ id: 'program-failed', severity: 'warning', failure }];
  if (!version || !isOlder(version, OLDEST_CMAKE)) return [];
  return [{ id: 'cmake-too-old', severity: 'warning', path: cmake.path, version }];
}
