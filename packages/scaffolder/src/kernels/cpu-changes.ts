// What a CMakeLists.txt must change before it can be configured for the CPU backend, which needs CXX and not CUDA.
import { type CMakeCommand, readCommands } from '../cmake-syntax.ts';

export interface Replacement {
  line: number;
  /** The name of the command that is there. */
  command: string;
  code: string[];
}

const ARGUMENT = /"(?:[^"\\]|\\[^])*"|[^\s"]+/g;
const KEYWORD = /^(?:VERSION|DESCRIPTION|HOMEPAGE_URL|COMPAT_VERSION)$/;

const unlessCpu = (command: string) => ['if(NOT CUGUARD_CPU)', `  ${command}`, 'endif()'];
const bare = (argument = '') => argument.replaceAll('"', '');
const argumentsOf = ({ body }: CMakeCommand): string[] => body.match(ARGUMENT) ?? [];

/** The positions of the languages among the arguments of project() or enable_language(). */
function languagesAmong(words: string[], isProject: boolean): number[] {
  const isLanguage = (index: number) =>
    !(isProject && index === 0) && ![words[index], words[index - 1]].some((word) => KEYWORD.test(bare(word)));
  return [...words.keys()].filter((index) => isLanguage(index) && !/^(?:LANGUAGES|OPTIONAL)$/.test(bare(words[index])));
}

/** Undefined if the command can stay. `hasCxx` is whether any command enables CXX. */
function replacementFor(command: CMakeCommand, hasCxx: boolean): string[] | undefined {
  const { name, depth } = command;
  const words = argumentsOf(command);
  if (name === 'find_package')
    return depth === 0 && /^CUDA(?:Toolkit)?$/.test(bare(words[0])) && words.includes('REQUIRED')
      ? unlessCpu(`${name}(${words.join(' ')})`)
      : undefined;
  if (name !== 'project' && (name !== 'enable_language' || depth > 0)) return undefined;
  const languages = languagesAmong(words, name === 'project');
  const cuda = languages.find((index) => bare(words[index]) === 'CUDA');
  const lacksCxx = name === 'project' && !hasCxx;
  if (cuda === undefined && !lacksCxx) return undefined;
  const kept = words.flatMap((word, index) => [
    ...(index === cuda || (lacksCxx && word === 'NONE') ? [] : [word]),
    ...(lacksCxx && index === languages.at(-1) ? ['CXX'] : []),
  ]);
  if (name === 'project' && languages.length === 1 && !lacksCxx) kept.splice(cuda ?? 0, 0, 'CXX');
  const rest = name === 'project' || languages.length > 1 ? [`${name}(${kept.join(' ')})`] : [];
  return [...rest, ...(cuda === undefined ? [] : unlessCpu('enable_language(CUDA)'))];
}

function enablesCxx(command: CMakeCommand): boolean {
  const isProject = command.name === 'project';
  if (!isProject && command.name !== 'enable_language') return false;
  const words = argumentsOf(command);
  const languages = languagesAmong(words, isProject).map((index) => bare(words[index]));
  return languages.length === 0 || languages.some((each) => each === 'CXX' || each.includes('$'));
}

export function changesForCpu(cmakeLists: string): Replacement[] {
  const commands = readCommands(cmakeLists) ?? [];
  const hasCxx = commands.some(enablesCxx);
  return commands.flatMap((command) => {
    const code = replacementFor(command, hasCxx);
    return code ? [{ line: cmakeLists.slice(0, command.start).split('\n').length, command: command.name, code }] : [];
  });
}
