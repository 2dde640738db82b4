// A makefile gets a line that exports CPATH. GCC, Clang and nvcc all read that, so it reaches every recipe and sub-make,
// whichever variables they use and whatever the command line overrides.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { walkRepository } from '@cuguard/core';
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
import { LINKS_CUDA, missingRuntime } from './make-links.ts';
import { oldStandardsIn } from './make-standards.ts';
import { type Line, type Makefile, readMakefile } from './makefile.ts';

const COMMENT = "# cuguard's headers, for every compiler that this build runs";
const HERE = '$(abspath $(dir $(lastword $(MAKEFILE_LIST))))';
const USES_CUDA = new RegExp(String.raw`nvcc|\.cu\b|cudart|cuda\S*/include|${LINKS_CUDA.source}`, 'i');
const LEADING_COMMENTS = /^\uFEFF?(?:(?:#(?:[^\n\\]|\\\r\n|\\[^\r])*\n)+[ \t]*\r?\n|#!.*\r?\n)?/;

const folderFor = (part: BuildFile, repository: Repository) =>
  seenFrom(part, repository, repository.out).replaceAll('$', '$$$$').replaceAll('#', '\\#');

const exportLine = (part: BuildFile, repository: Repository) =>
  `export CPATH := ${HERE}/${folderFor(part, repository)}$(if $(CPATH),:$(CPATH))`;

function usesCuda({ main, lines }: Makefile, { hasCudaBelow }: Repository): boolean {
  const found = lines.filter(({ code }) => USES_CUDA.test(code));
  return found.some(({ part }) => part === main) || (found.length > 0 && hasCudaBelow(path.dirname(main.file)));
}

function whyNotExport({ main, lines }: Makefile): string | undefined {
  if (lines.some(({ code }) => /\bCPATH\s*[:?]*=|\bunexport\b.*\bCPATH\b/.test(code))) return 'it sets CPATH itself';
  const isGenerated = ['.in', '.am'].some((ending) => existsSync(`${main.file}${ending}`));
  return isGenerated ? 'it is generated' : undefined;
}

function stepsFor(makefile: Makefile, repository: Repository): Advice[] {
  const isStale = ({ part, code }: Line) =>
    code.includes(`CPATH := ${HERE}/`) && !code.includes(`${HERE}/${folderFor(part, repository)}`);
  return [
    ...oldStandardsIn(makefile),
    ...missingRuntime(makefile),
    ...makefile.lines
      .filter(isStale)
      .map(({ part, start }) =>
        adviceAt(part, start, 'the settings put the headers elsewhere. Use this line:', [exportLine(part, repository)]),
      ),
  ];
}

/** Once a makefile has our comment or our line, in any form, it is the user's. */
const isServed = ({ parts, lines }: Makefile) =>
  parts.some(({ source }) => source.text.includes("# cuguard's headers")) ||
  lines.some(({ code }) => code.includes(`CPATH := ${HERE}/`));

/** The fewest files whose edit reaches all these makefiles: one that several include stands in for them. */
function filesToEdit(makefiles: Makefile[], { root }: Repository): BuildFile[] {
  const tracked = new Set(makefiles.length > 1 ? walkRepository(root, /./).files : []);
  const usersOf = ({ file }: BuildFile) =>
    makefiles.filter(({ parts }) => parts.some((part) => part.file === file)).length;
  const chosen = makefiles.flatMap(({ parts }) =>
    parts
      .filter((part, index) => index === 0 || (tracked.has(part.file) && !whyNotEditable(part)))
      .toSorted((left, right) => usersOf(right) - usersOf(left))
      .slice(0, 1),
  );
  return [...new Map(chosen.map((part) => [part.file, part])).values()];
}

function addExport(part: BuildFile, repository: Repository): BuildChange {
  const lines = [COMMENT, exportLine(part, repository)];
  const obstacle = whyNotEditable(part);
  if (obstacle)
    return { edits: [], steps: [{ file: part.file, message: `${obstacle}. Add at its top:`, code: lines }], notes: [] };
  // Before any include, which would change the last name in MAKEFILE_LIST.
  const at = LEADING_COMMENTS.exec(part.source.text)?.[0].length ?? 0;
  return { edits: [{ ...part, insertions: [linesAt(part, at, [...lines, ''])] }], steps: [], notes: [] };
}

export function planMake(repository: Repository): BuildChange | undefined {
  const makefiles = repository.buildFiles
    .filter(({ file, source }) => /makefile$/i.test(file) && !source.text.startsWith('# CMAKE generated file'))
    .map(readMakefile)
    .filter((makefile) => usesCuda(makefile, repository));
  if (makefiles.length === 0) return undefined;

  const waiting = makefiles.filter((makefile) => !isServed(makefile));
  const byHand = waiting.flatMap((makefile): Advice[] => {
    const [cause, { main }] = [whyNotExport(makefile), makefile];
    if (!cause) return [];
    const flag = `-I${seenFrom(main, repository, repository.out)}`;
    return [
      {
        file: main.file,
        message: `${cause}. Give every compile ${flag}, and mark the place with this comment:`,
        code: [COMMENT],
      },
    ];
  });
  // Makefiles that include the same file find the same flags in it.
  const steps = [...byHand, ...makefiles.flatMap((makefile) => stepsFor(makefile, repository))];
  const distinct = [...new Map(steps.map((step) => [JSON.stringify(step), step])).values()];
  const parts = filesToEdit(
    waiting.filter((makefile) => !whyNotExport(makefile)),
    repository,
  );
  return combine([...parts.map((part) => addExport(part, repository)), { edits: [], steps: distinct, notes: [] }]);
}
