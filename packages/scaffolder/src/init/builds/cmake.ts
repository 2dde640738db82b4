// A CMake build gets a call of our function, which does the rest once it knows every target.
import path from 'node:path';
import { CONFIG_FILE } from '@cuguard/core';
import { type CMakeCommand, cmakeArgument, readCommands } from '../../cmake-syntax.ts';
import { isBelow } from '../../sources.ts';
import {
  type Advice,
  type BuildChange,
  type BuildFile,
  type Repository,
  adviceAt,
  combine,
  linesAt,
  nextLine,
  oldStandards,
  seenFrom,
  whyNotEditable,
} from './change.ts';

interface Script extends BuildFile {
  commands: CMakeCommand[] | undefined;
}

const COMMENT = '# Gives the targets the cuguard headers. It does nothing in a build without CUDA.';

const isList = ({ file }: BuildFile) => path.basename(file) === 'CMakeLists.txt';

function findAll(scripts: Script[], name: RegExp, body = /^/): [Script, CMakeCommand][] {
  return scripts.flatMap((script) =>
    (script.commands ?? [])
      .filter((command) => name.test(command.name) && body.test(command.body))
      .map((command): [Script, CMakeCommand] => [script, command]),
  );
}

/**
 * Where all the targets are known, which CMake before 3.19 cannot wait for. That is the end of the file, unless a
 * return() could skip it: then it is the line after project(). Undefined if there is no safe place.
 */
function placeIn({ source: { text }, commands = [] }: Script): number | undefined {
  const project = commands.findIndex(({ name }) => name === 'project');
  if (project < 0) return undefined;
  const rest = commands.slice(project);
  if (!mayReturn(rest)) return text.length;
  const end = rest.find(({ depth }) => depth === 0)?.end ?? 0; // of project(), or of the block that holds it
  const at = nextLine(text, end);
  return /^\s*(?:#(?!\[=*\[).*)?\s*$/.test(text.slice(end, at)) ? at : undefined;
}

/** A return() in a function leaves only that function. */
function mayReturn(commands: CMakeCommand[]): boolean {
  let functions = 0;
  return commands.some(({ name }) => {
    if (name === 'function') functions++;
    if (name === 'endfunction') functions--;
    return name === 'return' && functions === 0;
  });
}

function linesFor(script: Script, repository: Repository): [string, string] {
  const { out, prefix } = repository;
  const config = seenFrom(script, repository, CONFIG_FILE);
  const include = `include(${cmakeArgument(seenFrom(script, repository, out, prefix, 'cuguard.cmake'))})`;
  const call = `${prefix}_generate(ALL_TARGETS COMPILED${config === CONFIG_FILE ? '' : ` CONFIG ${config}`})`;
  return [include, call];
}

/** One note for a kind of command, at the first of them. */
function noteOn(found: [Script, CMakeCommand][], message: string, codeFor?: (script: Script) => string[]): Advice[] {
  const [first, ...others] = found;
  const more = others.length > 0 ? ` The same goes for ${others.length} more.` : '';
  return first ? [adviceAt(first[0], first[1].start, message + more, codeFor?.(first[0]))] : [];
}

function notesOn(top: Script, scripts: Script[], repository: Repository): Advice[] {
  const { out } = repository;
  const isOlder = ([, { body }]: [Script, CMakeCommand]) =>
    (/[\d.]+/.exec(body)?.[0] ?? '').localeCompare('3.19', 'en', { numeric: true }) < 0;
  const isEarly = (placeIn(top) ?? Infinity) < top.source.text.length;
  const inner = scripts.filter(
    (script) => script !== top && isList(script) && repository.hasCudaBelow(path.dirname(script.file)),
  );
  return [
    ...noteOn(
      findAll([top], /^cmake_minimum_required$/).filter((each) => isEarly && isOlder(each)),
      "this file may return() early, so cuguard's lines follow project(). There, a build with CUDA needs CMake 3.19.",
    ),
    ...noteOn(
      findAll(scripts, /^set/, /(?:CXX|CUDA)_STANDARD\s+"?(?:98|03|11|14)\b/),
      'ALL_TARGETS raises this standard to C++17 for the targets that use CUDA.',
    ),
    ...noteOn(
      findAll(scripts, /^add_custom_(?:command|target)$/, /\bnvcc\b|CUDA_COMPILER|NVCC_EXECUTABLE/),
      `this runs nvcc itself, so it needs -I with the path of ${out} once its file includes the headers.`,
    ),
    ...noteOn(
      findAll(inner, /^project$/),
      'to configure this project by itself, end it with the lines below.',
      (script) => [
        'if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)',
        ...linesFor(script, repository).map((line) => `  ${line}`),
        'endif()',
      ],
    ),
  ];
}

function planProject(top: Script, scripts: Script[], repository: Repository): BuildChange {
  const { prefix } = repository;
  const settings = findAll(scripts, /^set$/)
    .map(([, { body }]) => body)
    .join('\n');
  const steps = findAll(scripts, /^(?!check_|message$|(?:else)?if$|string$)/).flatMap(([script, { body, bodyStart }]) =>
    oldStandards(script, body, bodyStart, settings),
  );
  const [include, call] = linesFor(top, repository);

  const calls = findAll(scripts, new RegExp(`^${prefix}_generate$`, 'i'));
  if (calls.length > 0) {
    // The lines are the user's now, but they may name a folder that the settings no longer do.
    const isStale = ([, { body }]: [Script, CMakeCommand]) =>
      !body.includes('${') && `include(${body.trim()})`.replaceAll('"', '') !== include.replaceAll('"', '');
    for (const [, { start }] of findAll([top], /^include$/, /\/cuguard\.cmake/).filter(isStale))
      steps.push(adviceAt(top, start, 'the settings put the headers elsewhere. Use these lines:', [include, call]));
    const narrow = calls.some(([, { body }]) => body.includes('ALL_TARGETS')) ? [] : calls;
    const message = 'only targets that link this one get the headers. With ALL_TARGETS after its name, all do.';
    return { edits: [], steps, notes: noteOn(narrow, message) };
  }

  const notes = notesOn(top, scripts, repository);
  const at = placeIn(top);
  const obstacle = whyNotEditable(top);
  if (at !== undefined && !obstacle)
    return { edits: [{ ...top, insertions: [linesAt(top, at, ['', COMMENT, include, call])] }], steps, notes };
  const cause =
    obstacle ?? (top.commands ? 'it has no project() that ends its line' : 'its brackets or blocks do not pair up');
  const step = { file: top.file, message: `${cause}. Add these lines at its end:`, code: [include, call] };
  return { edits: [], steps: [step, ...steps], notes };
}

export function planCMake(repository: Repository): BuildChange | undefined {
  const scripts = repository.buildFiles
    .filter((each) => isList(each) || each.file.endsWith('.cmake'))
    .map((each) => ({ ...each, commands: readCommands(each.source.text) }));
  const lists = scripts.filter(isList);
  const changes = lists.flatMap((list) => {
    const folder = path.dirname(list.file);
    if (lists.some((other) => other !== list && isBelow(path.dirname(other.file), list.file))) return [];
    if (folder !== repository.root && !repository.hasCudaBelow(folder) && !/cuda/i.test(list.source.text)) return [];
    return planProject(
      list,
      scripts.filter(({ file }) => isBelow(folder, file)),
      repository,
    );
  });
  return combine(changes);
}
