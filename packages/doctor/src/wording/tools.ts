import { OLDEST_CMAKE, OLDEST_CUDA } from '@cuguard/catalog';
import type { HostCompiler } from '../facts.ts';
import type { AboutHost, ToolProblem } from '../problems.ts';
import { type Wording, joined, sentence } from './phrases.ts';

const INSTALL_CMAKE = `Install CMake ${OLDEST_CMAKE} or later. If the distribution's is older, \`pip install cmake\` gives a new one.`;

/** Undefined if nothing is known of it. */
export function nameHost({ version, path, command, chosenBy }: HostCompiler): string | undefined {
  const place = path ?? command;
  return place && joined(', ', version, place, chosenBy && `from ${chosenBy}`);
}

function nameNvcc({ toolkit, isOutsideCMake }: AboutHost): string {
  return `${isOutsideCMake ? 'Outside CMake, ' : ''}nvcc ${toolkit}`;
}

function howToChoose({ host, isOutsideCMake }: AboutHost): string {
  if (host.chosenBy) return `name it in ${host.chosenBy}`;
  return `name it ${isOutsideCMake ? '' : 'in CUDAHOSTCXX for CMake, or '}with nvcc's -ccbin`;
}

export const TOOL_WORDING: Wording<ToolProblem> = {
  'no-toolkit': ({ reason, named }) => {
    if (named) return [sentence(reason), 'Set CUDACXX to the path of nvcc, or unset it.'];
    const [message = reason, ...remedy] = reason.split(/(?<=\.) /);
    return [message, remedy.join(' ')];
  },
  'toolkit-too-old': ({ toolkit }) => [
    `The toolkit is CUDA ${toolkit}, and cuguard needs ${OLDEST_CUDA} or later.`,
    'Install a newer toolkit, and put its bin folder first on PATH or name its nvcc in CUDACXX.',
  ],
  'unsupported-compiler': (problem) => [
    joined(
      ' ',
      sentence(
        `${nameNvcc(problem)} does not support its host compiler (${nameHost(problem.host) ?? 'unknown'}): ${problem.reason.replace(/ \.$/, '.')}`,
      ),
      problem.host.checkDisabledBy &&
        `${problem.host.checkDisabledBy} turns this check off, so code may be miscompiled.`,
    ),
    `Install a compiler that it supports, and ${howToChoose(problem)}. Or use a toolkit that supports this one.`,
  ],
  'cannot-compile': (problem) => [
    sentence(`${nameNvcc(problem)} cannot compile an empty file: ${problem.reason}`),
    `If that is about the host compiler or its headers, install a g++ that suits this toolkit, and ${howToChoose(problem)}. Otherwise check TMPDIR, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, or reinstall the toolkit.`,
  ],
  'ccbin-ignored': ({ named, used, toolkit }) => [
    `NVCC_CCBIN names ${named}, but nvcc ${toolkit} ignores that variable and uses ${used}.`,
    `Set CUDAHOSTCXX for CMake, or NVCC_PREPEND_FLAGS="-ccbin ${named}" for any build.`,
  ],
  'no-cmake': () => ['cmake is not on PATH, and the projects of `cuguard new` need it.', INSTALL_CMAKE],
  'cmake-too-old': ({ path, version }) => [
    `${path} is version ${version}, and cuguard's projects and cuguard.cmake need ${OLDEST_CMAKE}.`,
    INSTALL_CMAKE,
  ],
  'program-failed': ({ failure: { program, reason } }) => [
    sentence(`${program} failed, so what it would tell was not checked: ${reason}`),
    'Run it by hand to see why, and reinstall it if it is broken.',
  ],
};
