// How each folder of templates/projects becomes a project, and how that is built.
import {
  type Command,
  type ProjectTemplate,
  type Settings,
  ToolError,
  captureOutput,
  findProgram,
} from '@cuguard/core';
import { type Preset, npmScript, presetCommands, requireBuildTools } from '../build.ts';
import { type Identifier, libraryIdentifier, pythonIdentifier } from './names.ts';

export interface Step extends Command {
  /** As in "Building". */
  title: string;
}

interface Template {
  /** The folders of templates/projects/shared that it also gets. */
  shares: string[];
  settings: Settings & { out: string };
  ignored: string[];
  identify?: (folder: string, prefix?: string) => Identifier;
  /** Whether its headers are named after it, unless the user names them. */
  hasOwnPrefix?: boolean;
  /** Whether its tests install it below its own folder, as a CMake package. */
  isPackage?: boolean;
  /** From the source to a result, as its README has it. The last may exit with NO_GPU_EXIT_CODE. */
  steps: (preset: Preset, name: string) => Step[];
  /** What runs its tests after that. */
  tests: (preset: Preset) => Command[];
  /** Fails unless the steps' tools are installed. */
  requireTools: (preset: Preset) => void;
}

const step = (title: string, program: string, ...args: string[]): Step => ({ title, program, args });

const withPresets = (preset: Preset, last: Step): Step[] => [
  { title: 'Configuring', ...presetCommands(preset).configure },
  { title: 'Building', ...presetCommands(preset).build },
  last,
];

function requireProgram(name: string): void {
  if (!findProgram(name)) throw new ToolError(`${name} is not on PATH, and this template is built with it.`);
}

function requireTorch(): void {
  requireProgram('python3');
  const code = 'import importlib.util as u; print(u.find_spec("torch") and __import__("torch").version.cuda)';
  if (captureOutput({ program: 'python3', args: ['-c', code] }, 'import PyTorch').trim() === 'None')
    throw new ToolError('python3 has no PyTorch with CUDA. Install one, or activate the environment that has it.');
}

const WITH_CTEST = {
  shares: ['all', 'ctest'],
  settings: { out: 'include' },
  ignored: [],
  tests: (preset: Preset) => [presetCommands(preset).test],
  requireTools: requireBuildTools,
};

export const TEMPLATES: Record<ProjectTemplate, Template> = {
  app: {
    ...WITH_CTEST,
    steps: (preset, name) => withPresets(preset, step('Running', `build/${preset}/bin/${name}`)),
  },
  library: {
    ...WITH_CTEST,
    settings: { out: 'generated' },
    identify: libraryIdentifier,
    hasOwnPrefix: true,
    isPackage: true,
    steps: (preset) => withPresets(preset, step('Running', `build/${preset}/bin/example`)),
  },
  'node-addon': {
    shares: ['all'],
    settings: { out: 'generated', kernels: ['src/**/*.cu'], bindings: ['node'] },
    ignored: ['/dist/', '/node_modules/'],
    steps: (preset) => [
      step('Installing', 'npm', 'install'),
      { title: 'Building', ...npmScript('build', preset) },
      { title: 'Running', ...npmScript('start', preset) },
    ],
    tests: (preset) => [npmScript('test', preset)],
    requireTools: () => {
      requireProgram('npm');
      requireBuildTools();
    },
  },
  // PyTorch cannot use the CPU backend, so there only the kernels' own tests run.
  'torch-extension': {
    ...WITH_CTEST,
    ignored: ['/dist/', '/*.egg-info/', '/.pytest_cache/', '*.so', '__pycache__/'],
    identify: pythonIdentifier,
    steps: (preset) =>
      preset === 'cpu'
        ? withPresets(preset, { title: 'Testing the kernels, without PyTorch', ...presetCommands(preset).test })
        : [step('Building', 'python3', 'setup.py', 'build_ext', '--inplace'), step('Running', 'python3', 'example.py')],
    tests: (preset) => (preset === 'cpu' ? [] : [{ program: 'python3', args: ['-m', 'pytest'] }]),
    requireTools: (preset) => {
      (preset === 'cpu' ? requireBuildTools : requireTorch)();
    },
  },
};
