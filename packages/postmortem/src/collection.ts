// Folders, and several files at once. Reports are compared and dumps listed. Without any, files are searched as logs.
import { readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { InputError, asCuguardError, describeFile, readText } from '@cuguard/core';
import type { Explanation } from './explanation.ts';
import { explainFault } from './fault.ts';
import { type Input, type Text, fromFile, fromText } from './inputs.ts';
import { LARGEST_REPORT_MEBIBYTES, MOST_FILES } from './limits.ts';
import { explainMessages } from './message/explain.ts';
import { compareProcesses } from './report/compare.ts';
import { type Process, digest } from './report/digest.ts';
import { parseReport } from './report/parse.ts';
import { loadStatuses } from './status/table.ts';
import { excerpt, firstLines, paragraphs, section } from './wording.ts';

function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => /\.(json|nvcudmp)$/i.test(entry.name) && !entry.isDirectory())
    .map(({ name }) => name);
  if (names.length > MOST_FILES)
    throw new InputError(`${describeFile(folder)} has more than ${MOST_FILES} JSON files and dumps`);
  return names.sort().map((name) => path.join(folder, name));
}

/** Another program's JSON is passed over in silence, but not a file that may have been a report. */
function reportInFolder(file: string): Input | undefined {
  const input = fromText({ source: describeFile(file), text: readText(file, LARGEST_REPORT_MEBIBYTES) });
  if (input.kind !== 'message') return input;
  const { text } = input;
  if (text.trim() === '') throw new InputError(`${describeFile(file)} is empty`);
  if (!/^\s*[[{/]/.test(text) || path.basename(file).startsWith('cuguard-')) {
    throw new InputError(`${describeFile(file)} is not a cuguard report`);
  }
  return undefined;
}

function* logsIn(files: string[]): Generator<Text> {
  for (const file of files) {
    const input = fromFile(file);
    if (input.kind === 'message') yield input;
  }
}

export async function explainCollection({
  folders,
  files,
}: Record<'folders' | 'files', string[]>): Promise<Explanation> {
  const processes: Process[] = [];
  const logs: string[] = [];
  const faults: string[] = [];
  const warnings: string[] = [];
  const seen = new Set<string>();

  const add = (file: string, read: (file: string) => Input | undefined) => {
    try {
      const real = realpathSync(file);
      if (seen.has(real)) return;
      seen.add(real);
      const input = read(file);
      if (input?.kind === 'report') {
        const parsed = parseReport(input.source, input.text);
        processes.push(digest(input.source, parsed.report));
        warnings.push(...parsed.warnings);
      } else if (input?.kind === 'dump' || input?.kind === 'run') {
        const fault = explainFault(input);
        faults.push(`From ${describeFile(file)}:\n${fault.text}`);
        warnings.push(...fault.warnings);
      } else if (input) {
        logs.push(file);
      }
    } catch (error) {
      const known = asCuguardError(error);
      if (!known) throw error;
      warnings.push(`${known.message}. It is left out.`);
    }
  };
  for (const file of files) add(file, fromFile);
  for (const file of folders.flatMap(filesIn)) add(file, /\.json$/i.test(file) ? reportInFolder : fromFile);

  if (processes.length + faults.length > 0) {
    const compared = processes.length > 0 ? compareProcesses(processes) : { text: '', warnings: [] };
    const unused = logs.map((file) => `${describeFile(file)} is not a cuguard report. It is left out.`);
    return { text: paragraphs(compared.text, ...faults), warnings: [...compared.warnings, ...warnings, ...unused] };
  }
  if (logs.length > 0) {
    const unused = folders.map((folder) => `${describeFile(folder)} holds no cuguard report`);
    return { text: explainMessages(logsIn(logs), await loadStatuses()), warnings: [...warnings, ...unused] };
  }
  const where = excerpt([...folders, ...files].map(describeFile).join(', '), 500);
  throw new InputError(
    warnings.length > 0
      ? section(
          `no readable report in ${where}:`,
          firstLines(warnings, 10, (warning) => excerpt(warning, 1000)),
        )
      : `no reports in ${where}. A program that uses cuguard writes one when it fails with CUGUARD_REPORT=DIR set. ` +
          'Subfolders are not searched.',
  );
}
