// A makefile gets a variable that holds our -I flag, and uses it wherever CUDA code is compiled.
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isBelow } from '../../sources.ts';
import {
  type Advice,
  type BuildChange,
  type BuildFile,
  type Repository,
  adviceAt,
  combine,
  linesAt,
  seenFrom,
  whyNotEditable,
} from './change.ts';
import { type Place, placesIn } from './make-compiles.ts';
import { LINKS_CUDA, missingRuntime } from './make-links.ts';
import { oldStandardsIn } from './make-standards.ts';
import { type Line, type Makefile, readMakefile } from './makefile.ts';

export const MAKEFILE = /^(?:GNUmakefile|[Mm]akefile|.*\.mk)$/;

const VARIABLE = 'CUGUARD_INCLUDE';
const COMMENT = "# cuguard's headers";
const HERE = '$(dir $(lastword $(MAKEFILE_LIST)))';
const LEAVES_FOLDER = /^[^#\n]*(?:\bcd\s|\$[({]MAKE[)}]|\bmake\s+-C)/m;
const USES_CUDA = new RegExp(String.raw`nvcc|\.cu\b|cudart|cuda\S*/include|${LINKS_CUDA.source}`, 'i');
const LEADING_COMMENTS = /^\uFEFF?(?:(?:#(?:[^\n\\]|\\\r\n|\\[^\r])*\n)+[ \t]*\r?\n|#!.*\r?\n)?/;

const isMakefile = ({ file, source }: BuildFile) =>
  MAKEFILE.test(path.basename(file)) && !source.text.startsWith('# CMAKE generated file');

const folderFor = (part: BuildFile, repository: Repository) =>
  seenFrom(part, repository, repository.out)
    .replace(/["$`#]/g, '\\$&')
    .replaceAll('$', '$$$$');

/** A relative path works wherever the repository is, but not after a `cd`, nor in flags that a sub-make inherits. */
function definitionFor(part: BuildFile, repository: Repository): string {
  const folder = folderFor(part, repository);
  if (repository.buildFiles.some((each) => isMakefile(each) && LEAVES_FOLDER.test(each.source.text)))
    return `${VARIABLE} := -I"$(abspath ${HERE})/${folder}"`;
  return `${VARIABLE} := -I${HERE}${/^[\w./-]+$/.test(folder) ? folder : `"${folder}"`}`;
}

function usesCuda({ main, lines }: Makefile, { hasCudaBelow }: Repository): boolean {
  const found = lines.filter(({ code }) => USES_CUDA.test(code));
  return found.some(({ part }) => part === main) || (found.length > 0 && hasCudaBelow(path.dirname(main.file)));
}

/** The line that cuguard 0.1.0 wrote. */
const exportsCpath = ({ code }: Line) => code.includes(`CPATH := $(abspath ${HERE})/`);

/** Once a file has our variable, or our comment over a flag of its own, it is the user's. */
function isServed({ file, source: { text } }: BuildFile, { lines }: Makefile): boolean {
  const hasOldLine = lines.some((line) => line.part.file === file && exportsCpath(line));
  return text.includes(VARIABLE) || (text.includes(COMMENT) && !hasOldLine);
}

function stepsFor(makefile: Makefile, repository: Repository): Advice[] {
  const isStale = ({ part, code }: Line) =>
    code.startsWith(`${VARIABLE} := -I`) &&
    code.includes(HERE) &&
    !['', '/'].some((slash) =>
      code.replaceAll('"', '').includes(`)${slash}${folderFor(part, repository).replaceAll('"', '')}`),
    );
  const cpath = `delete this line and its comment. CPATH lets ${repository.out} hide the system's headers from every compiler.`;
  return [
    ...makefile.lines.filter(exportsCpath).map(({ part, start }) => adviceAt(part, start, cpath)),
    ...oldStandardsIn(makefile),
    ...missingRuntime(makefile),
    ...makefile.lines
      .filter(isStale)
      .map(({ part, start }) =>
        adviceAt(part, start, 'the settings put the headers elsewhere. Use this line:', [
          definitionFor(part, repository),
        ]),
      ),
  ];
}

function byHand(part: BuildFile, cause: string, repository: Repository): Advice {
  const message = `${cause}. Wherever it compiles CUDA code, pass $(${VARIABLE}), and add at the top:`;
  return { file: part.file, message, code: [COMMENT, definitionFor(part, repository)] };
}

function whyNotChanged(part: BuildFile, { files, buildFiles }: Repository): string | undefined {
  if (buildFiles.some(({ file }) => file !== part.file && realpathSync(file) === part.file))
    return 'a link leads to it, so it may run from other folders';
  if (['.in', '.am'].some((ending) => existsSync(part.file + ending))) return 'it is generated';
  return files.includes(part.file) ? whyNotEditable(part) : "it is not among the repository's own files";
}

function addFlag(part: BuildFile, offsets: number[], repository: Repository): BuildChange {
  const obstacle = whyNotChanged(part, repository);
  if (obstacle) return { edits: [], steps: [byHand(part, obstacle, repository)], notes: [] };
  // Before any include, which would change the last name in MAKEFILE_LIST.
  const top = LEADING_COMMENTS.exec(part.source.text)?.[0].length ?? 0;
  const insertions = [
    linesAt(part, top, [COMMENT, definitionFor(part, repository), '']),
    ...[...new Set(offsets)].map((at) => ({ at, text: ` $(${VARIABLE})` })),
  ];
  return { edits: [{ ...part, insertions }], steps: [], notes: [] };
}

function planMakefile(makefile: Makefile, repository: Repository): { places: Place[]; steps: Advice[] } {
  const { main, parts } = makefile;
  const steps = stepsFor(makefile, repository);
  if (isServed(main, makefile)) return { places: [], steps };
  const hostSources = repository.cudaSources.filter(
    (file) => isBelow(path.dirname(main.file), file) && /\.c(?:c|pp|xx)?$/.test(file),
  );
  const { places, missesHost } = placesIn(makefile, hostSources);
  const isFragment = main.file.endsWith('.mk'); // the rules may be in the file that includes it
  if (places.length === 0 && !isFragment && !parts.some((part) => isServed(part, makefile)))
    steps.unshift(byHand(main, 'it mentions CUDA, but no such compile was found', repository));
  else if (missesHost && !isFragment)
    steps.unshift({
      file: main.file,
      message: `if a host compiler builds ${path.basename(hostSources[0] ?? '')}, which calls CUDA, give it $(${VARIABLE}) too.`,
    });
  return { places: places.filter(({ line }) => !isServed(line.part, makefile)), steps };
}

export function planMake(repository: Repository): BuildChange | undefined {
  const plans = repository.buildFiles
    .filter(isMakefile)
    .map(readMakefile)
    .filter((makefile) => usesCuda(makefile, repository))
    .map((makefile) => planMakefile(makefile, repository));
  if (plans.length === 0) return undefined;

  // Makefiles that include the same file find the same places and flags in it.
  const byFile = new Map<string, { part: BuildFile; offsets: number[] }>();
  for (const { line, at } of plans.flatMap(({ places }) => places))
    byFile.set(line.part.file, { part: line.part, offsets: [...(byFile.get(line.part.file)?.offsets ?? []), at] });
  const steps = new Map(plans.flatMap((plan) => plan.steps).map((step) => [JSON.stringify(step), step]));
  return combine([
    ...[...byFile.values()].map(({ part, offsets }) => addFlag(part, offsets, repository)),
    { edits: [], steps: [...steps.values()], notes: [] },
  ]);
}
