import type { ArchitectureSetting, Facts, Toolkit } from '../facts.ts';
import type { ArchitectureProblem, Judged, Kind, PtxObstacle } from '../problems.ts';
import { isOlder, releaseOf } from '../versions.ts';
import type { Machine } from './machine.ts';
import { type Target, binaryRuns, coverageOf, misspeltIn, targetsOf } from './targets.ts';
import { isOn } from './variables.ts';

type Problems = Judged<ArchitectureProblem>[];

function kindsOf({ gpus = [] }: Machine, toolkit: Toolkit | undefined): Kind[] {
  const architectures = new Set(gpus.flatMap(({ architecture }) => architecture ?? []));
  return [...architectures].map((architecture) => ({
    architecture,
    gpus: gpus.filter((gpu) => gpu.architecture === architecture),
    buildFor: toolkit?.real?.findLast((each) => binaryRuns(each, architecture)) ?? architecture,
  }));
}

function obstacleTo(toolkit: Toolkit | undefined, { environment }: Facts, machine: Machine): PtxObstacle | undefined {
  if (isOn(environment.CUDA_DISABLE_PTX_JIT)) return 'disabled';
  const [driver, version] = [machine.cudaVersion, toolkit?.version];
  return driver && version && isOlder(driver, releaseOf(version)) ? 'old-driver' : undefined;
}

/** This also stands for `all`, `all-major` and `native`, which reach whatever the toolkit can. */
function judgeReach(facts: Facts, machine: Machine): Problems {
  const { real, virtual, version } = facts.toolkit ?? {};
  if (!real || !virtual || !version) return [];
  const targets = [...new Set([...real, ...virtual])].map((architecture): Target => {
    return { architecture, suffix: '', hasBinary: real.includes(architecture), hasPtx: virtual.includes(architecture) };
  });
  return kindsOf(machine, facts.toolkit).flatMap((kind): Problems => {
    const coverage = coverageOf(targets, kind.architecture);
    if (coverage === 'binary') return [];
    const isGpuOlder = coverage === 'none';
    const obstacle = isGpuOlder ? undefined : obstacleTo(facts.toolkit, facts, machine);
    const severity = isGpuOlder || obstacle ? 'error' : 'warning';
    return [{ id: 'toolkit-misses-gpu', severity, kind, toolkit: releaseOf(version), isGpuOlder, obstacle }];
  });
}

function judgeSetting(setting: ArchitectureSetting, facts: Facts, machine: Machine, hasNoGpu: boolean): Problems {
  if (setting.value === 'native' && setting.kind !== 'torch') {
    return hasNoGpu ? [{ id: 'native-without-gpu', severity: 'warning', setting }] : [];
  }
  const severity = setting.applies === 'yes' ? 'error' : 'warning';
  const entry = misspeltIn(setting);
  if (entry) return [{ id: 'architectures-misspelt', severity, setting, entry }];
  const targets = targetsOf(setting);
  if (!targets) return [];
  const toolkit = setting.hasOtherCompiler ? undefined : facts.toolkit;

  const problems = kindsOf(machine, toolkit).flatMap((kind): Problems => {
    const coverage = coverageOf(targets, kind.architecture);
    if (coverage === 'binary') return [];
    if (coverage === 'none') return [{ id: 'architectures-miss-gpu', severity, kind, setting }];
    const obstacle = obstacleTo(toolkit, facts, machine);
    if (obstacle) return [{ id: 'architectures-miss-gpu', severity, kind, setting, obstacle }];
    return [{ id: 'architectures-ptx-only', severity: 'warning', kind, setting }];
  });

  const known = toolkit?.virtual;
  const unknown = [...new Set(targets.map(({ architecture }) => architecture))].filter(
    (each) => !known?.includes(each),
  );
  if (known && unknown.length > 0)
    problems.push({ id: 'architectures-unsupported', severity, setting, unknown, known });
  return problems;
}

export function judgeArchitectures(facts: Facts, machine: Machine, hasNoGpu: boolean): Problems {
  const settings = facts.architectures.filter(({ applies }) => applies !== 'no');
  const judged = settings.map((setting) => ({ setting, problems: judgeSetting(setting, facts, machine, hasNoGpu) }));
  // A project's lists may be branches that choose by the toolkit or the GPU, so one that is right excuses the others.
  const hasRightBranch = judged.some(({ setting, problems }) => setting.kind === 'project' && problems.length === 0);
  const kept = judged.filter(({ setting }) => setting.kind !== 'project' || !hasRightBranch);
  return [...judgeReach(facts, machine), ...kept.flatMap(({ problems }) => problems)];
}
