// Finds the architectures that a CMakeLists.txt sets, without running it.
import { type CMakeCommand, readCommands } from '@cuguard/catalog';
import type { ArchitectureSetting } from '../facts.ts';

const VARIABLE = 'CMAKE_CUDA_ARCHITECTURES';
const PROPERTY = 'CUDA_ARCHITECTURES';

export interface ProjectSettings {
  settings: ArchitectureSetting[];
  /** Whether a value from the cache or from CUDAARCHS is then what gets built. */
  outerApplies: ArchitectureSetting['applies'];
}

interface Assignment {
  command: CMakeCommand;
  /** Undefined if it changes the list rather than giving it. */
  values?: string[];
  /** It gives way to a value that is already in the cache. */
  isDefault?: boolean;
}

function wordsOf({ body }: CMakeCommand): string[] {
  return [...body.matchAll(/"([^"]*)"|[^\s"]+/g)].map(([word, quoted]) => quoted ?? word);
}

function toVariable(command: CMakeCommand): Assignment | [] {
  const words = wordsOf(command);
  if (/^(list|string|unset)$/.test(command.name) && words.includes(VARIABLE)) return { command };
  if (command.name !== 'set' || words[0] !== VARIABLE) return [];
  const cacheAt = words.indexOf('CACHE');
  if (cacheAt < 0) return { command, values: words.slice(1) };
  return { command, values: words.slice(1, cacheAt), isDefault: !words.includes('FORCE') };
}

function toProperty(command: CMakeCommand): Assignment | [] {
  const words = wordsOf(command);
  const after = words.indexOf(PROPERTY) + 1;
  if (after === 0) return [];
  if (command.name === 'set_target_properties') return { command, values: words.slice(after, after + 1) };
  if (command.name !== 'set_property') return [];
  return { command, values: words.some((word) => word.startsWith('APPEND')) ? undefined : words.slice(after) };
}

export function readProjectSettings(file: string, text: string): ProjectSettings {
  const commands = readCommands(text);
  if (!commands) return { settings: [], outerApplies: 'maybe' };
  const [variables, properties] = [commands.flatMap(toVariable), commands.flatMap(toProperty)];
  const all = [...variables, ...properties];
  const isCertain = ({ command, isDefault }: Assignment) => all.length === 1 && command.depth === 0 && !isDefault;

  // A list that is built up in steps is never judged by one of its parts.
  const whole = all.every(({ values }) => values) ? all : [];
  const settings = whole.map((each): ArchitectureSetting => ({
    source: `${file}:${text.slice(0, each.command.start).split('\n').length}`,
    kind: 'project',
    value: each.values?.join(';') ?? '',
    applies: isCertain(each) ? 'yes' : 'maybe',
  }));
  // A value that is made from other variables may hold the outer one.
  const replacesOuter = variables.some((each) => isCertain(each) && each.values?.every((word) => !word.includes('$')));
  return { settings, outerApplies: all.length === 0 ? 'yes' : replacesOuter ? 'no' : 'maybe' };
}
