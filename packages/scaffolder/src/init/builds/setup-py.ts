// Each extension in a setup.py gets the include folder, by an absolute path, since PyTorch compiles from another folder.
import path from 'node:path';
import { type Insertion, lineEndOf } from '@cuguard/core';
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

/** The offset of the opening bracket of each call that makes an extension which may use CUDA. */
function callsIn(code: string, text: string): number[] {
  const aliases = [...code.matchAll(ALIAS)].flatMap(([, assigned, imported]) => assigned ?? imported ?? []);
  const call = new RegExp(String.raw`(?<!\b(?:class|def) +)\b(${[CLASSES, ...aliases].join('|')}) *\(`, 'g');
  return [...code.matchAll(call)].flatMap(({ 0: head, 1: name = '', index }) => {
    const open = index + head.length - 1;
    // Beside a CUDAExtension, an extension of another class is for the CPU, unless it speaks of CUDA.
    const isForCpu = /\bCUDAExtension\b/.test(code) && !/cuda/i.test(text.slice(index, itemsIn(code, open)?.close));
    return isForCpu && !aliases.includes(name) ? [] : open;
  });
}

/** Adds an item after `last`, on a line of its own if `last` has one and ends it with a comma. */
function after(last: Span, item: string, code: string, text: string): Insertion {
  const indent = /\n([ \t]*)$/.exec(code.slice(0, last.start))?.[1];
  const rest = /^,[ \t\r]*\n/.exec(code.slice(last.end))?.[0];
  if (indent === undefined || !rest) return { at: last.end, text: `, ${item}` };
  return { at: last.end + rest.length, text: `${indent}${item},${lineEndOf(text)}` };
}

/** Adds an item before `first`, on a line of its own if `first` starts one. */
function before(first: Span, item: string, code: string, text: string): Insertion {
  const indent = /\n([ \t]*)$/.exec(code.slice(0, first.start))?.[1];
  return { at: first.start, text: `${item},${indent === undefined ? ' ' : lineEndOf(text) + indent}` };
}

/**
 * What gives the call at `open` our folder. That goes first, since another may hold a dependency's copy of the headers.
 * Undefined unless it is sure to work.
 */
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
    const first = itemsIn(code, start)?.items[0];
    return [first ? before(first, VARIABLE, code, text) : { at: start + 1, text: VARIABLE }];
  }
  // The extension must go on sharing a list that the script adds to afterwards, which a copy would not.
  const grows = new RegExp(String.raw`(?<![\w.])${value}(?:\.(?:append|extend|insert)\b| *\+=)`);
  if (/^[\w.]+$/.test(value) && grows.test(code.slice(given.end))) return undefined;
  if (value === 'None') return [{ at: given.end, text: ` or [${VARIABLE}]` }];
  // Only what starts with a bracket and makes no choice is sure not to be None. It may be a tuple, so it is unpacked.
  const isChoice = /\b(?:if|or|and)\b/.test(outline);
  const isSequence =
    !isChoice && (outline.startsWith('[') || (outline === '()' && outlineOf(value.slice(1, -1)).includes(',')));
  const [opening, closing] = isSequence ? ['', ''] : isChoice ? ['((', ') or [])'] : ['(', ' or [])'];
  return [
    { at: start, text: `[${VARIABLE}, *${opening}` },
    { at: given.end, text: `${closing}]` },
  ];
}

/** Whether the call's include_dirs start with our folder, written as in a project that `cuguard new` made. */
function hasFolder(open: number, code: string, uncommented: string, folder: string): boolean {
  const given = itemsIn(code, open)?.items.map(({ start, end }) => uncommented.slice(start, end)) ?? [];
  return (
    /^ROOT = Path\(__file__\)\.resolve\(\)\.parent\s*$/m.test(uncommented) &&
    given.some((item) => item.replace(/\[\s+/, '[').startsWith(`include_dirs=[str(ROOT / ${folder})`))
  );
}

/** A source distribution has only the headers that MANIFEST.in names, and pip builds from one. */
function planManifest(script: BuildFile, repository: Repository): BuildChange {
  const file = path.join(path.dirname(script.file), 'MANIFEST.in');
  const manifest = repository.buildFiles.find((each) => each.file === file);
  const folder = seenFrom(script, repository, repository.out, repository.prefix).replace(/\s/g, '?');
  const lines = [`graft ${folder}`];
  const grafted = manifest?.source.text.match(/(?<=^graft +)\S+/gm) ?? [];
  if (manifest?.source.text.includes(folder) || grafted.some((each) => folder.startsWith(`${each}/`)))
    return { edits: [], steps: [], notes: [] };
  if (manifest && !whyNotEditable(manifest) && !folder.startsWith('../')) {
    const insertions = [linesAt(manifest, manifest.source.text.length, lines)];
    return { edits: [{ ...manifest, insertions }], steps: [], notes: [] };
  }
  return {
    edits: [],
    steps: [],
    notes: [{ file, message: 'a source distribution needs this line, for the headers:', code: lines }],
  };
}

function notesOn(script: BuildFile, uncommented: string): Advice[] {
  const nvcc = uncommented.search(/\bnvcc\b/);
  if (nvcc < 0 || uncommented.includes('CUDAExtension')) return [];
  return [
    adviceAt(script, nvcc, `if this runs nvcc without an extension's include_dirs, pass it -I with ${VARIABLE}.`),
  ];
}

/** How the line after the preamble can name the module `os`, without changing what the script means by that name. */
function importOfOs(code: string, preamble: string): { name: string; lines: string[] } {
  const mentions = preamble.split(/\n|;/).filter((line) => /(?<!\.|from +)\bos\b(?!\.\w+ +as\b)/.test(line));
  const isModule = (line: string) => /^\uFEFF?import\s/.test(line) && !/\bas +os\b|\bos +as\b/.test(line);
  if (mentions.length > 0 && mentions.every(isModule)) return { name: 'os', lines: [] };
  if (!/(?<!\.)\bos\b/.test(code)) return { name: 'os', lines: ['import os'] };
  return { name: 'cuguard_os', lines: ['import os as cuguard_os'] };
}

const definitionWith = (os: string, folder: string) =>
  `${VARIABLE} = ${os}.path.join(${os}.path.dirname(${os}.path.abspath(__file__)), ${folder})`;

function planScript(script: BuildFile, repository: Repository): BuildChange[] {
  const { text } = script.source;
  const [uncommented, code] = [blankComments(text), codeOf(text)];
  const calls = callsIn(code ?? uncommented, uncommented);
  if (calls.length === 0 || !(/cuda|nvcc/i.test(uncommented) || repository.hasCudaBelow(path.dirname(script.file))))
    return [];

  const steps = oldStandards(script, uncommented);
  const link = uncommented.search(LINKS_CUDA);
  if (link >= 0 && !/cudart|CUDAExtension/.test(uncommented))
    steps.push(adviceAt(script, link, `add "cudart" to the extension's libraries.`));
  const folder = JSON.stringify(seenFrom(script, repository, repository.out));
  if (text.includes(VARIABLE)) {
    // The lines are the user's now, but they may name a folder that the settings no longer do.
    const stored = new RegExp(String.raw`${VARIABLE} = (\w+)\.path\.join\(.*__file__\)\), (.*)\)`).exec(uncommented);
    if (stored && stored[2]?.replaceAll("'", '"') !== folder.replaceAll("'", '"')) {
      const line = definitionWith(stored[1] ?? 'os', folder);
      steps.push(adviceAt(script, stored.index, 'the settings put the headers elsewhere. Use this line:', [line]));
    }
    return [{ edits: [], steps, notes: [] }];
  }

  const [notes, manifest] = [notesOn(script, uncommented), planManifest(script, repository)];
  const lacking = calls.filter((open) => !hasFolder(open, code ?? '', uncommented, folder));
  if (lacking.length === 0) return [{ edits: [], steps, notes: [] }, manifest];
  const preamble = preambleOf(code ?? '');
  const os = importOfOs(code ?? uncommented, preamble);
  const lines = [...os.lines, '', definitionWith(os.name, folder)];
  const obstacle =
    whyNotEditable(script) ?? (code && preamble.trim() ? undefined : 'its imports could not be followed');
  const found = lacking.map((open) => ({
    open,
    insertions: obstacle ? undefined : insertionsFor(open, code ?? '', text),
  }));
  const byHand = found
    .filter(({ insertions }) => !insertions)
    .map(({ open }) => adviceAt(script, open, `add ${VARIABLE} to this extension's include_dirs.`));
  if (byHand.length === found.length) {
    const message = `${obstacle ?? "its extensions' include_dirs are not plain to see"}. Add after the imports:`;
    return [
      { edits: [], steps: [{ file: script.file, message, code: lines.filter(Boolean) }, ...byHand, ...steps], notes },
      manifest,
    ];
  }
  const ours = linesAt(script, preamble.length, lines);
  const insertions = [ours, ...found.flatMap((call) => call.insertions ?? [])];
  return [{ edits: [{ ...script, insertions }], steps: [...byHand, ...steps], notes }, manifest];
}

export function planSetupPy(repository: Repository): BuildChange | undefined {
  const scripts = repository.buildFiles.filter(({ file }) => path.basename(file) === 'setup.py');
  return combine(scripts.flatMap((script) => planScript(script, repository)));
}
