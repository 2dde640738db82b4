// The names that a project takes from its folder.
import path from 'node:path';
import { whyNotNamespace } from '@cuguard/core';
import { PYTHON_NAMES } from './python-names.ts';

/** Leaves room in a prefix, a file name and a line for what is added to it. */
const LONGEST_NAME = 40;

/** The folder's name, reduced to what is plain text in CMake, C++, Markdown and a shell. */
export function projectName(folder: string): string {
  const plain = path.basename(path.resolve(folder)).normalize('NFKD').replace(/\p{M}/gu, '');
  const words = plain
    .replace(/^[\W_]+/, '')
    .slice(0, LONGEST_NAME)
    .match(/\w+/g);
  return words?.join('-') ?? 'app';
}

/** What a project is called in code. */
export interface Identifier {
  id: string;
  /** Says why, if that is not simply the folder's name. */
  note?: string;
}

interface Language {
  /** What the name is for, as in "the namespace". */
  role: string;
  affix: string;
  /** Completes the sentence "NAME ...". */
  whyTaken: (id: string) => string | undefined;
}

function identifierFor(folder: string, { role, affix, whyTaken }: Language): Identifier {
  const words =
    projectName(folder)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const plain = words.join('_');
  const why = /^\d/.test(plain) ? 'starts with a digit' : whyTaken(plain);
  const isLost = !/[a-z\d]/i.test(path.basename(path.resolve(folder)).normalize('NFKD'));
  if (isLost && !why)
    return { id: plain, note: `Its ${role} is ${plain}, because the folder's name has no ASCII letter.` };
  if (!why) return { id: plain };
  const isFree = (each: string) => !/^\d/.test(each) && !whyTaken(each);
  const id = [`${plain}_${affix}`, `${affix}_${plain}`].find(isFree) ?? `${affix}_${plain}_${affix}`;
  return { id, note: `Its ${role} is ${id}, because ${plain} ${why}.` };
}

const CMAKE_TARGETS =
  /^(?:all|clean|depend|help|(?:pre)?install|package(?:_source)?|test|(?:edit|rebuild)_cache|list_install_components|debug|general|optimized|cmake|example|m|c|dl|rt|pthread)$|_test$/;

/** The prefix of a library's own copy of the headers. */
export const ownPrefixOf = (id: string): string => `${id}_guard`;

export const libraryIdentifier = (folder: string, prefix?: string): Identifier =>
  identifierFor(folder, {
    role: 'namespace',
    affix: 'lib',
    whyTaken: (id) => {
      if (CMAKE_TARGETS.test(id)) return 'means something else to CMake or the linker';
      const isOwn = id === prefix || /^(?:error|saxpy(?:_kernel)?|exit_code_for)$/.test(id);
      if (isOwn) return "is used by the project's own code";
      return whyNotNamespace(id) ?? (whyNotNamespace(ownPrefixOf(id)) && 'starts names of the C library');
    },
  });

export const pythonIdentifier = (folder: string): Identifier =>
  identifierFor(folder, {
    role: 'package',
    affix: 'ops',
    whyTaken: (id) => {
      if (PYTHON_NAMES.has(id)) return 'is a keyword or a module of Python';
      if (/^(?:build|cmake|dist|example|include|setup|src|tests)$/.test(id))
        return 'is a file or folder of the project';
      const isTheirs =
        /^(?:aten|c10d?|cuda|functorch|ninja|numpy|nvidia|pip|prims?|pytest|quantized|setuptools|sympy|torch|triton|wheel)$/.test(
          id,
        );
      return isTheirs ? 'is a name that PyTorch or its tools use' : undefined;
    },
  });
