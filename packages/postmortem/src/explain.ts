import { existsSync } from 'node:fs';
import { InputError, asCuguardError, printable } from '@cuguard/core';
import { explainCollection } from './collection.ts';
import type { Explanation } from './explanation.ts';
import { explainFault } from './fault.ts';
import { type Input, fromPaths, fromText, fromWords } from './inputs.ts';
import { explainMessages } from './message/explain.ts';
import { describeProcess } from './report/describe.ts';
import { digest } from './report/digest.ts';
import { parseReport } from './report/parse.ts';
import { loadStatuses } from './status/table.ts';
import { excerpt, firstLines } from './wording.ts';

const MOST_WARNINGS = 20;

async function explainInput(input: Input): Promise<Explanation> {
  switch (input.kind) {
    case 'message':
      return { text: explainMessages([input], await loadStatuses()), warnings: [] };
    case 'report': {
      const { report, warnings } = parseReport(input.source, input.text);
      return { text: describeProcess(digest(input.source, report)), warnings };
    }
    case 'dump':
    case 'run':
      return explainFault(input);
    case 'collection':
      return explainCollection(input);
  }
}

async function explainWords(words: string[], readStandardInput: () => Promise<string>): Promise<Explanation> {
  const [word = ''] = words;
  if (words.length === 1 && word === '-') {
    return explainInput(fromText({ source: 'standard input', text: await readStandardInput() }));
  }
  if (words.length === 1 && existsSync(word) && (await loadStatuses()).has(word)) {
    const { text } = await explainInput({ kind: 'message', text: word });
    return { text, warnings: [`${word} was taken as a status. For the file or folder of that name, write ./${word}`] };
  }
  return explainInput(fromWords(words));
}

/** What comes out, errors included, is safe to print on a terminal. */
async function madePrintable(work: () => Promise<Explanation>): Promise<Explanation> {
  try {
    const { text, warnings } = await work();
    return {
      text: printable(text),
      warnings: firstLines(warnings, MOST_WARNINGS, (warning) => printable(excerpt(warning, 1000))),
    };
  } catch (error) {
    const known = asCuguardError(error);
    throw known instanceof InputError ? new InputError(printable(known.message)) : error;
  }
}

/** Explains the words of a command line: a status, a message, the paths of logs, reports, dumps and folders, or "-". */
export function explain(words: string[], readStandardInput: () => Promise<string>): Promise<Explanation> {
  return madePrintable(() => explainWords(words, readStandardInput));
}

/** For a caller that knows it has a status, a message or a report, which must never be taken for a path. */
export function explainText(text: string): Promise<Explanation> {
  return madePrintable(() => explainInput(fromText({ source: 'the text', text })));
}

export function explainPaths(paths: string[]): Promise<Explanation> {
  return madePrintable(() => explainInput(fromPaths(paths)));
}
