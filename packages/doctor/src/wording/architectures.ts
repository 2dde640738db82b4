import type { ArchitectureSetting } from '../facts.ts';
import type { ArchitectureProblem, Kind, PtxObstacle } from '../problems.ts';
import { capabilityOf } from '../versions.ts';
import { type Wording, joined, nameGpus } from './phrases.ts';

const OBSTACLES: Record<PtxObstacle, string> = {
  'old-driver': 'which the driver is too old to compile',
  disabled: 'which CUDA_DISABLE_PTX_JIT keeps the driver from compiling',
};
const COMPILED_LATE = 'which the driver has to compile when a program starts';

function nameKind({ architecture, gpus }: Kind): string {
  return `sm_${architecture}, the architecture of ${nameGpus(gpus)}`;
}

/** A sentence about a setting. */
function about({ source, value, applies }: ArchitectureSetting, claim: string): string {
  return joined(
    ' ',
    `"${value}" in ${source} ${claim}.`,
    applies === 'maybe' && 'CMakeLists.txt may choose other values.',
  );
}

/** As that setting spells it. */
function spell({ kind }: ArchitectureSetting, architecture: number): string {
  return kind === 'torch' ? capabilityOf(architecture) : String(architecture);
}

function howToAdd(setting: ArchitectureSetting, { buildFor }: Kind): string {
  const { kind, source, value } = setting;
  if (kind === 'cache') {
    const folder = source.replace(/\/?CMakeCache\.txt$/, '') || '.';
    return `Run \`cmake "-DCMAKE_CUDA_ARCHITECTURES=${value};${buildFor}" "${folder}"\`, and rebuild.`;
  }
  const next = kind === 'environment' ? 'configure afresh, since CMake reads it only once' : 'rebuild';
  return `Add ${spell(setting, buildFor)} to the list in ${source}, and ${next}.`;
}

export const ARCHITECTURE_WORDING: Wording<ArchitectureProblem> = {
  'toolkit-misses-gpu': ({ kind, toolkit, isGpuOlder, obstacle }) => [
    isGpuOlder
      ? `CUDA ${toolkit} can no longer build for ${nameKind(kind)}.`
      : `CUDA ${toolkit} predates ${nameKind(kind)}. It can give it only PTX, ${obstacle ? OBSTACLES[obstacle] : COMPILED_LATE}.`,
    `Use ${isGpuOlder ? 'an older' : 'a newer'} toolkit, for which \`nvcc --list-gpu-code\` lists sm_${kind.architecture}.`,
  ],
  'architectures-miss-gpu': ({ kind, setting, obstacle }) => [
    about(
      setting,
      obstacle
        ? `gives ${nameKind(kind)}, only PTX, ${OBSTACLES[obstacle]}`
        : `has no code for ${nameKind(kind)}, where launches would fail with cudaErrorNoKernelImageForDevice`,
    ),
    howToAdd(setting, kind),
  ],
  'architectures-ptx-only': ({ kind, setting }) => [
    about(setting, `gives ${nameKind(kind)}, only PTX, ${COMPILED_LATE}`),
    howToAdd(setting, kind),
  ],
  'architectures-unsupported': ({ setting, unknown, known }) => {
    const list = (architectures: number[]) => architectures.map((each) => spell(setting, each)).join(', ');
    return [
      about(setting, `names ${list(unknown)}, which this nvcc refuses`),
      `Use another toolkit, or keep to what this one knows: ${list(known)}.`,
    ];
  },
  'architectures-misspelt': ({ setting, entry }) => [
    about(setting, `will not build, because "${entry}" is no architecture`),
    `Write the list in the form "${spell(setting, 80)};${spell(setting, 90)}".`,
  ],
  'native-without-gpu': ({ setting }) => [
    about(setting, 'needs a GPU to ask, and none is usable here'),
    'Name the architectures of the GPUs that will run the program, or use all-major.',
  ],
};
