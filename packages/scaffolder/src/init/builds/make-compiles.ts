// Finds the places in a makefile where a flag reaches the compiles of CUDA code, and if possible no others.
import path from 'node:path';
import { type Line, type Makefile, withDefinitions } from './makefile.ts';

/** The end of a word, after which a flag can go. */
export interface Place {
  line: Line;
  at: number;
}

const REFERENCE = String.raw`\$(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\{[^{}]*\})`;
const WORD_PART = String.raw`${REFERENCE}|"[^"\s]*"|"(?:[A-Z]:|/)[^"]*"|[^\s"'\x60;&|(),\\]|\\\S`;
const WORD_OR_OPERATOR = new RegExp(String.raw`(?:${WORD_PART})+|"[^"]*"|'[^']*'|[;&|(]`, 'g');
const INCLUDE_FLAG = new RegExp(String.raw`(?<![\w-])(?:-I|-isystem)[ =]?(?:${WORD_PART})+`, 'g');

/** What may stand before a command's program: a variable such as $(EXEC), a setting, or a word of the shell's. */
const LEADS_TO_PROGRAM = /^[@+-]*(?:\$[({](?!RM\b|ECHO\b)[\w.-]+[)}]|\w+=.*|s?ccache|env|time|do|then|else|)$/;

/** A compiler's file name, or the variable that usually holds it. */
const NVCC = /^(?:nvcc(?:\.exe)?|\$[({]NVCC[)}])$/;
const HOST_COMPILER = /^(?:(?:g?cc|[gc]\+\+|clang(?:\+\+)?|mpic(?:c|xx|\+\+))(?:-\d+)?|\$[({](?:CC|CXX)[)}])$/;
const SOURCE_OR_COMPILE_FLAG = /\.(?:cu|c|cc|cpp|cxx)\b|\s-(?:c|dc|x)\s/;

/** Whether a word is the compiler, or ends in a variable that holds a call of it to which a flag can be added. */
function isCompiler(word: string, compiler: RegExp, makefile: Makefile, seen: string[] = []): boolean {
  const found = /^\$\(shell (?:which|command -v) (\S+?)[ )]/.exec(word)?.[1];
  const program = found ?? word.replace(/^[@+-]+|"/g, '');
  const [reference, name] = /\$[({]([\w.-]+)[)}]$/.exec(program) ?? [];
  if (compiler.test(reference ?? program.replace(/^.*[/\\)}]/, ''))) return true;
  if (name === undefined || seen.includes(name)) return false;
  const values = makefile.lines
    .filter(({ variable }) => variable === name)
    .map(({ code }) => code.replace(/^[^=]*=/, ''));
  const takesFlag = (value: string) => !/\s-o\s*$|[;&|]/.test(value.replace(new RegExp(REFERENCE, 'g'), ''));
  return (
    values.every(takesFlag) &&
    values.some((value) => compilersIn(value, compiler, makefile, [...seen, name]).length > 0)
  );
}

/** The offset after the compiler, in each command of some shell code that runs one. */
function compilersIn(code: string, compiler: RegExp, makefile: Makefile, seen: string[] = []): number[] {
  const ends: number[] = [];
  let isAtStart = true;
  for (const { 0: word, index } of code.matchAll(WORD_OR_OPERATOR)) {
    if (/^[;&|(]$/.test(word)) isAtStart = true;
    else if (isAtStart) {
      const end = index + word.length;
      const found = isCompiler(word, compiler, makefile, seen);
      if (found && !/^\s+(?:--version|-V)\b/.test(code.slice(end))) ends.push(end);
      isAtStart = !found && LEADS_TO_PROGRAM.test(word);
    }
  }
  return ends;
}

/** A recipe, with the head of its rule and the variables of both. */
function contextOf(recipe: Line, makefile: Makefile): string {
  const head = makefile.lines
    .slice(0, makefile.lines.indexOf(recipe))
    .findLast(
      ({ part, code, isRecipe, variable }) => part === recipe.part && !isRecipe && !variable && code.includes(':'),
    );
  return withDefinitions(`${head?.code ?? ''}\n${recipe.code} `, makefile);
}

function compilesWith(compiler: RegExp, makefile: Makefile): Place[] {
  const onlyLinks = (text: string) => /\.o(?:bj)?\b/.test(text) && !SOURCE_OR_COMPILE_FLAG.test(text);
  return makefile.lines
    .filter(({ isRecipe }) => isRecipe)
    .flatMap((line) => compilersIn(line.code, compiler, makefile).map((end) => ({ line, at: line.start + end })))
    .filter(({ line }) => !onlyLinks(contextOf(line, makefile)));
}

/** Each flag that names the toolkit's headers, as in -I$(CUDA_HOME)/include. */
function toolkitFlags(makefile: Makefile): Place[] {
  const namesToolkit = (flag: string) =>
    /^-(?:I|isystem)[ =]?"?(?:[/$]|[A-Z]:)/.test(flag) && // a relative path is the repository's own
    [/cuda/i, /inc/i].every((word) => word.test(withDefinitions(flag, makefile)));
  return makefile.lines.flatMap((line) =>
    [...line.code.matchAll(INCLUDE_FLAG)]
      .filter(({ 0: flag }) => namesToolkit(flag))
      .map(({ 0: flag, index }) => ({ line, at: line.start + index + flag.length })),
  );
}

/**
 * nvcc knows the toolkit's headers, so each recipe that compiles with it is a place. A host compiler has to be told of
 * them, so the flag that tells it is a place too, and one that counts only when CUDA is on. `hostSources` call CUDA, and
 * are not .cu files. `missesHost` says that there are such, and that no place was found for them.
 */
export function placesIn(makefile: Makefile, hostSources: string[]): { places: Place[]; missesHost: boolean } {
  const [nvcc, flags] = [compilesWith(NVCC, makefile), toolkitFlags(makefile)];
  const givenToNvcc = nvcc.map(({ line }) => contextOf(line, makefile)).join();
  if (flags.length > 0 || hostSources.every((file) => givenToNvcc.includes(path.basename(file)))) {
    const isOwnFlag = ({ line }: Place) => !nvcc.some((place) => place.line === line);
    return { places: [...nvcc, ...flags.filter(isOwnFlag)], missesHost: false };
  }
  const host = compilesWith(HOST_COMPILER, makefile).filter(({ line }) => !nvcc.some((place) => place.line === line));
  return { places: [...nvcc, ...host], missesHost: host.length === 0 };
}
