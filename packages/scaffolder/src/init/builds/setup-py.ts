// Each extension in a setup.py gets the include folder, by an absolute path, since PyTorch compiles from another folder.
import path from 'node:path';
import { type Insertion, lineEndOf } from '@cuguard/core';
import { readIfText } from '../../read-if-text.ts';
import {
  type Advice,
  type BuildChange,
  type BuildFile,
  CUDA_LIBRARY,
  type Repository,
  adviceAt,
  combine,
  linesAt,
  oldStandards,
  seenFrom,
  whyNotEditable,
} from './change.ts';
import { type Span, blankComments, codeOf, itemsIn, outlineOf, preambleOf } from './python-syntax.ts';

const VARIABLE = 'CUGUARD_INCLUDE';
const CLASSES = '(?:CUDA|Cpp|Pybind11)?Extension';
const ALIAS = new RegExp(String.raw`\b(\w+) *= *(?:\w+\.)*${CLASSES}\b(?! *[(.])|\b${CLASSES} +as +(\w+)`, 'g');
const LINKS_CUDA = new RegExp(String.raw`\blibraries\s*=\s*\[[^\]]*["']${CUDA_LIBRARY}["']|["']-l${CUDA_LIBRARY}["']`);

/** The offset of the opening bracket of each call that makes an extension. */
function callsIn(code: string): number[] {
  const names = [CLASSES, ...[...code.matchAll(ALIAS)].map(([, assigned, imported]) => assigned ?? imported)];
  const call = new RegExp(String.raw`(?<!\b(?:class|def) +)\b(?:${names.join('|')}) *\(`, 'g');
  return [...code.matchAll(call)].map(({ 0: text, index }) => index + text.length - 1);
}

/** Adds an item after `last`, on a line of its own if `last` has one and ends it with a comma. */
function after(last: Span, item: string, code: string, text: string): Insertion {
  const indent = /\n([ \t]*)$/.exec(code.slice(0, last.start))?.[1];
  const rest = /^,[ \t\r]*\n/.exec(code.slice(last.end))?.[0];
  if (indent === undefined || !rest) return { at: last.end, text: `, ${item}` };
  return { at: last.end + rest.length, text: `${indent}${item},${lineEndOf(text)}` };
}

/** What gives the call at `open` our folder. Undefined unless that is sure to work. */
function insertionsFor(open: number, code: string, text: string): Insertion[] | undefined {
  const items = (itemsIn(code, open)?.items ?? []).map((item) => ({ ...item, code: code.slice(item.start, item.end) }));
  const given = items.find((item) => /^include_dirs\s*=/.test(item.code));
  if (!given) {
    const last = items.at(-1);
    const positional = items.filter((item) => !/^\w+\s*=/.test(item.code));
    const mayHaveIt = positional.length > 2 || positional.some((item) => item.code.startsWith('*'));
    return !last || mayHaveIt ? undefined : [after(last, `include_dirs=[${VARIABLE}]`, code, text)];
  }
  const value = given.code.replace(/^include_dirs\s*=\s*/, '');
  const start = given.end - value.length;
  const outline = outlineOf(value);
  if (outline === '[]' && !/\bfor\b/.test(outlineOf(value.slice(1, -1)))) {
    const last = itemsIn(code, start)?.items.at(-1);
    return [last ? after(last, VARIABLE, code, text) : { at: start + 1, text: VARIABLE }];
  }
  if (/\b(?:if|or|and|None)\b|^\(/.test(outline)) return undefined;
  return [
    { at: start, text: '[*' },
    { at: given.end, text: `, ${VARIABLE}]` },
  ];
}

function notesOn(script: BuildFile, uncommented: string, repository: Repository): Advice[] {
  const notes: Advice[] = [];
  const nvcc = uncommented.search(/\bnvcc\b/);
  if (nvcc >= 0 && !uncommented.includes('CUDAExtension'))
    notes.push(
      adviceAt(script, nvcc, `if this runs nvcc without an extension's include_dirs, pass it -I with ${VARIABLE}.`),
    );
  const manifest = path.join(path.dirname(script.file), 'MANIFEST.in');
  const folder = seenFrom(script, repository, repository.out, repository.prefix);
  if (readIfText(manifest)?.includes(folder) === false)
    notes.push({
      file: manifest,
      message: 'a source distribution needs all of the headers:',
      code: [`graft ${folder.replace(/\s/g, '?')}`],
    });
  return notes;
}

function planScript(script: BuildFile, repository: Repository): BuildChange[] {
  const { text } = script.source;
  const [uncommented, code] = [blankComments(text), codeOf(text)];
  const calls = callsIn(code ?? uncommented);
  if (calls.length === 0 || !(/cuda|nvcc/i.test(uncommented) || repository.hasCudaBelow(path.dirname(script.file))))
    return [];

  const steps = oldStandards(script, uncommented);
  const link = uncommented.search(LINKS_CUDA);
  if (link >= 0 && !/cudart|CUDAExtension/.test(uncommented))
    steps.push(adviceAt(script, link, `add "cudart" to the extension's libraries.`));
  const folder = JSON.stringify(seenFrom(script, repository, repository.out));
  const start = `${VARIABLE} = os.path.join(os.path.dirname(os.path.abspath(__file__)), `;
  const definition = `${start}${folder})`;
  if (text.includes(VARIABLE)) {
    // The lines are the user's now, but they may name a folder that the settings no longer do.
    const at = uncommented.indexOf(start);
    if (at >= 0 && !uncommented.replaceAll("'", '"').includes(definition.replaceAll("'", '"')))
      steps.push(adviceAt(script, at, 'the settings put the headers elsewhere. Use this line:', [definition]));
    return [{ edits: [], steps, notes: [] }];
  }

  const notes = notesOn(script, uncommented, repository);
  const preamble = preambleOf(code ?? '');
  const lines = /^import os(?:\.path)?\s*$/m.test(preamble) ? [definition] : ['import os', '', definition];
  const obstacle =
    whyNotEditable(script) ?? (code && preamble.trim() ? undefined : 'its imports could not be followed');
  const found = calls.map((open) => ({
    open,
    insertions: obstacle ? undefined : insertionsFor(open, code ?? '', text),
  }));
  const byHand = found
    .filter(({ insertions }) => !insertions)
    .map(({ open }) => adviceAt(script, open, `add ${VARIABLE} to this extension's include_dirs.`));
  if (byHand.length === found.length) {
    const message = `${obstacle ?? "its extensions' include_dirs are not plain to see"}. Add after the imports:`;
    return [{ edits: [], steps: [{ file: script.file, message, code: lines }, ...byHand, ...steps], notes }];
  }
  const ours = linesAt(script, preamble.length, lines.length > 1 ? lines : ['', ...lines]);
  const insertions = [ours, ...found.flatMap((call) => call.insertions ?? [])];
  return [{ edits: [{ ...script, insertions }], steps: [...byHand, ...steps], notes }];
}

export function planSetupPy(repository: Repository): BuildChange | undefined {
  const scripts = repository.buildFiles.filter(({ file }) => path.basename(file) === 'setup.py');
  return combine(scripts.flatMap((script) => planScript(script, repository)));
}
