// The central checks that cuguard.json declares, for calls that the audit cannot follow.
import path from 'node:path';
import { CONFIG_FILE, InputError, type Settings, matcherOf } from '@cuguard/core';
import { effectOf } from './analysis/effects.ts';
import type { Project } from './project/project.ts';

/** Throws an InputError unless it exists and has a check, so that a declaration cannot outlive what it describes. */
function requireCheck(project: Project, spelled: string): void {
  const qualifiers = spelled.split('::');
  const name = qualifiers.pop() ?? '';
  const definitions = project.named(name).filter(({ scopes }) => qualifiers.every((each) => scopes.includes(each)));
  const refuse = (reason: string) =>
    new InputError(`"centralChecks" in ${CONFIG_FILE} names ${spelled}, which ${reason}`);
  if (definitions.length === 0) throw refuse('the repository does not define');
  const effects = definitions.map((each) => effectOf(project, each));
  if (!effects.some(({ reads, flaws }) => reads && reads !== 'clear' && flaws.length === 0))
    throw refuse('does not test the last error');
}

/** Tells whether a file's launches are declared to be checked. `folder` is that of the settings. */
export function declaredCoverage(
  project: Project,
  { centralChecks = [] }: Settings,
  folder: string,
): (file: string) => boolean {
  for (const each of centralChecks) requireCheck(project, each.function);
  const matchers = centralChecks.map(({ covers }) => matcherOf(covers));
  return (file) => matchers.some((matches) => matches(path.relative(folder, file)));
}
