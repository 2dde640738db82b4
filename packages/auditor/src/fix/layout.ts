// What a repository's folders and build files say of a source file: whose it is, and who else compiles it.
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readCommands } from '@cuguard/catalog';
import {
  CONFIG_FILE,
  UnreadableFile,
  VENDORED,
  describeFile,
  nearestWith,
  oldFlagsIn,
  readText,
  walkRepository,
} from '@cuguard/core';
import { remember } from '../maps.ts';

const OTHER_BUILD_FILE = /^(?:(?:GNU)?[Mm]akefile(?:\.am|\.in)?|meson\.build)$/;
const BUILD_FILE = new RegExp(`${OTHER_BUILD_FILE.source}|^(?:CMakeLists\\.txt|setup\\.py)$`);
const FRAGMENT = /\.(?:mk|mak|make|inc|cmake)$|^[Mm]ake(?:file)?\./;
const OLD_C = /-std=(?:c|gnu)(?:89|90)\b|(?<![\w-])-ansi\b|(?<=\b|_)C_STANDARD\s+90\b/;

function textOf(file: string): string {
  try {
    return existsSync(file) ? readText(file, 4) : '';
  } catch (error) {
    if (error instanceof UnreadableFile) return '';
    throw error;
  }
}

const codeOf = (script: string) => textOf(script).replace(/#.*/g, '');

const contains = (folder: string, file: string) => file === folder || file.startsWith(path.join(folder, path.sep));

/** From the inside out. */
function foldersAround(file: string): string[] {
  const folder = path.dirname(file);
  return folder === file ? [] : [folder, ...foldersAround(folder)];
}

/** Whether a CMake file installs headers, or offers a library's folder of them to whatever links it. */
function exportsHeaders(script: string): boolean {
  const commands = readCommands(textOf(script)) ?? [];
  const firstWord = (body: string) => body.trim().split(/\s/)[0];
  const programs = commands.filter(({ name }) => name === 'add_executable').map(({ body }) => firstWord(body));
  return commands.some(({ name, body }) =>
    name === 'target_include_directories'
      ? /\b(?:PUBLIC|INTERFACE)\b/.test(body) && !programs.includes(firstWord(body))
      : /^(?:install|target_sources)$/.test(name) &&
        /HEADER|INCLUDE|include\b|\.(?:h|hpp|cuh)\b/.test(body) &&
        (name === 'install' || body.includes('FILE_SET')),
  );
}

export class Layout {
  readonly #root: string;
  readonly #submodules = new Map<string, string[]>();
  readonly #exporters = new Map<string, string | undefined>();
  #fragments: string[] | undefined;
  #loaders: { file: string; text: string }[] | undefined;

  /** `root` is the folder of cuguard.json, or else the current one. */
  constructor(root: string) {
    this.#root = root;
  }

  /** The folders between the root and a file, without the root. */
  #foldersTo(file: string): string[] {
    return contains(this.#root, file) ? foldersAround(file).filter((each) => !contains(each, this.#root)) : [];
  }

  /** The folders that may hold a build file for this one. */
  #buildFolders(file: string): string[] {
    const top = contains(this.#root, file) ? this.#root : nearestWith('.git', path.dirname(file));
    return foldersAround(file).filter((each) => contains(top ?? path.dirname(file), each));
  }

  #submodulesOf(folder: string): string[] {
    return remember(this.#submodules, folder, () => {
      const paths = textOf(path.join(folder, '.gitmodules')).matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm);
      return [...paths].map(([, name = '']) => path.resolve(folder, name));
    });
  }

  /** The submodule, or the repository within another, that holds a file, unless the root is in there too. */
  submoduleOf(file: string): string | undefined {
    const folders = foldersAround(file);
    const listed = folders.flatMap((folder) => this.#submodulesOf(folder));
    const isNested = (folder: string) =>
      existsSync(path.join(folder, '.git')) && nearestWith('.git', path.dirname(folder)) !== undefined;
    return (
      folders.find((folder) => listed.includes(folder) && !contains(folder, this.#root)) ??
      this.#foldersTo(file).find(isNested)
    );
  }

  /** The folder around a file whose build `cuguard init` leaves alone. */
  separateProjectOf(file: string): string | undefined {
    return this.#foldersTo(file).find(
      (folder) => VENDORED.test(path.basename(folder)) || existsSync(path.join(folder, CONFIG_FILE)),
    );
  }

  /** What shows that other projects may include a header. It completes "since ...". */
  whyPublic(header: string): string | undefined {
    if (this.#foldersTo(header).some((folder) => path.basename(folder) === 'include'))
      return 'it is in a folder named include';
    const exporterIn = (folder: string) =>
      remember(this.#exporters, folder, () =>
        readdirSync(folder)
          .map((name) => path.join(folder, name))
          .find((file) =>
            path.basename(file) === 'CMakeLists.txt'
              ? exportsHeaders(file)
              : OTHER_BUILD_FILE.test(path.basename(file)) &&
                /install_headers|includedir|_HEADERS\b|prefix\W*\/include/i.test(textOf(file)),
          ),
      );
    const script = this.#buildFolders(header).map(exporterIn).find(Boolean);
    return script && `${describeFile(script)} exports headers`;
  }

  /** The files beside or above this one. */
  #filesAbove(file: string): string[] {
    return this.#buildFolders(file).flatMap((folder) => readdirSync(folder).map((name) => path.join(folder, name)));
  }

  /** A script that translates a file to HIP. PyTorch does that to the sources of an extension. */
  hipifierOf(file: string): string | undefined {
    const buildsForRocm = (script: string) =>
      path.basename(script) === 'setup.py' && /version\.hip|ROCM|HIP_EXTENSION/.test(codeOf(script));
    return this.#filesAbove(file).find((each) => /hipify/i.test(path.basename(each)) || buildsForRocm(each));
  }

  /** The build files and nvcc scripts above a file, and the makefiles and CMake modules that those name. */
  #scriptsFor(file: string): string[] {
    const isScript = (each: string) =>
      BUILD_FILE.test(path.basename(each)) || (each.endsWith('.sh') && /\bnvcc\b/.test(codeOf(each)));
    const scripts = new Set(this.#filesAbove(file).filter(isScript));
    this.#fragments ??= walkRepository(this.#root, FRAGMENT).files;
    for (const script of scripts) {
      const included = codeOf(script).match(/^\s*[-s]?include\b.*/gim) ?? [];
      const names = new Set(included.flatMap((line) => line.split(/[\s/()"]/)));
      const isNamed = (each: string) => names.has(path.basename(each)) || names.has(path.basename(each, '.cmake'));
      for (const fragment of this.#fragments.filter(isNamed)) scripts.add(fragment);
    }
    return [...scripts];
  }

  /** What to change where the build of a file asks for less than C++17, or than C99. */
  oldStandardOf(file: string, isC: boolean): string | undefined {
    const scripts = this.#scriptsFor(file);
    const settings = scripts.map(codeOf).join('\n');
    for (const script of scripts) {
      const old = isC ? OLD_C.exec(codeOf(script))?.[0] : undefined;
      const advice = isC ? old && `change ${old} to C99` : oldFlagsIn(codeOf(script), settings)[0]?.advice;
      if (advice) return `in ${describeFile(script)}, ${advice}`;
    }
    return undefined;
  }

  /** A script that may give a file to PyTorch's load(), and that does not add the headers in the folder `prefix`. */
  loaderOf(file: string, prefix: string): string | undefined {
    this.#loaders ??= walkRepository(this.#root, /\.py$/)
      .files.map((each) => ({ file: each, text: textOf(each) }))
      .filter(
        ({ text }) =>
          /\bcpp_extension\b/.test(text) &&
          /(?<!\b(?:torch|json|pickle|np|yaml)\.)\bload(?:_inline)?\s*(?:\(|as\b)/.test(text),
      );
    // The list of sources is computed, so a script counts if it is above the file, or names it or a folder of it.
    const names = [file, ...this.#foldersTo(file)].map((each) => path.basename(each));
    const mayLoad = (script: { file: string; text: string }) =>
      contains(path.dirname(script.file), file) || script.text.split(/["'/]/).some((part) => names.includes(part));
    const addsHeaders = (text: string) =>
      text.includes('extra_include_paths') && text.toLowerCase().includes(prefix.toLowerCase());
    return this.#loaders.find((script) => mayLoad(script) && !addsHeaders(script.text))?.file;
  }
}
