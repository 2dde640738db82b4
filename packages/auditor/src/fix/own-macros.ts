// Wraps sites in the repository's own check.
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { InputError, type Insertion, describeFile, lineEndOf } from '@cuguard/core';
import { setsLastError } from '../analysis/fate.ts';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { localNames } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { flawsOf } from '../rules/unused-checks.ts';
import { isCompiledAsC, isOnlyForCpp, signOfCpp } from './languages.ts';
import { type OwnCheck, meantBy, spellingAt, whyWrongLibrary } from './own-check.ts';
import type { Repair } from './repair.ts';

/** The macro for each library. */
export type OwnMacros = Map<string, OwnCheck>;

/** Each choice is NAME, for the runtime, or LIBRARY=NAME. A NAME may be qualified. */
export function parseMacros(choices: string[]): OwnMacros {
  return new Map(
    choices.map((choice) => {
      const [, library = 'runtime', spelled] =
        /^(?:(\w+)=)?((?:::)?(?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)$/.exec(choice) ?? [];
      if (!spelled)
        throw new InputError(`--macro takes NAME or LIBRARY=NAME, and ${JSON.stringify(choice)} is neither`);
      if (!LIBRARY_NAMES.includes(library))
        throw new InputError(`--macro names the library ${library}. These are known: ${LIBRARY_NAMES.join(', ')}`);
      const parts = spelled.split('::').filter(Boolean);
      return [library, { spelled, qualifiers: parts.slice(0, -1), name: parts.at(-1) ?? '' }];
    }),
  );
}

/** Throws an InputError for a check that could serve no site. */
export function requireUsable(project: Project, macros: OwnMacros): void {
  for (const [library, check] of macros) {
    const definitions = meantBy(project, check, project.named(check.name));
    const isFromOutside = !project.isDefined(check.name) && project.mentioners(check.name).length > 0;
    if (definitions.length === 0 && !isFromOutside)
      throw new InputError(`--macro names ${check.spelled}, which the repository neither defines nor uses`);
    const mismatch = whyWrongLibrary(project, check, definitions, library);
    if (mismatch) throw new InputError(mismatch);
  }
}

interface Located {
  /** Those that the site would get. None for a check from outside the repository. */
  definitions: Definition[];
  /** The file to include for that. */
  header?: string;
}

function locate({ project, source }: Unit, check: OwnCheck, offset: number): Located | string {
  const { name, spelled } = check;
  const visible = meantBy(project, check, project.visible(name, source.path));
  const own = visible.filter(({ file }) => file === source.path);
  if (own.length > 0 && own.every((each) => each.offset > offset)) return `${spelled} is defined after it`;
  if (visible.length > 0) return { definitions: visible };
  const resolved = project.resolve(name, source.path);
  const likeliest = meantBy(project, check, resolved);
  const isUsed = project.summaries.get(source.path)?.definitions.some(({ mentions }) => mentions.includes(name));
  if (isUsed && likeliest.length === resolved.length) return { definitions: likeliest };
  const definitions = likeliest.length > 0 ? likeliest : meantBy(project, check, project.named(name));
  const [header, other] = new Set(definitions.map((each) => each.file));
  if (!header || other || !/^[ !#-[\]-~]+\.(?:cuh|h|hh|hpp|hxx)$/.test(pathFrom(source.path, header)))
    return `${spelled} is not defined here, nor in one header that could be included`;
  return { definitions, header };
}

const pathFrom = (includer: string, header: string) => path.relative(path.dirname(includer), header);

function whyNotInC(
  { project, source }: Unit,
  spelled: string,
  { definitions, header }: Located,
  offset: number,
): string | undefined {
  if (!isCompiledAsC(project, source.path) || isOnlyForCpp(source, offset)) return undefined;
  const sign = header && signOfCpp(project, header);
  if (sign) return `this is compiled as C, and ${describeFile(header)} is C++: it ${sign}`;
  const isHidden =
    definitions.length > 0 && definitions.every((each) => isOnlyForCpp(project.source(each.file), each.offset));
  return isHidden || spelled.includes('::') ? `this is compiled as C, and ${spelled} is only for C++` : undefined;
}

function whyUnfit(
  { project, body }: Unit,
  site: Call | LaunchSite,
  name: string,
  definitions: Definition[],
): string | undefined {
  const [flaw] = flawsOf(project, definitions, !('chevrons' in site) && setsLastError(site));
  if (flaw) return `${flaw.message} (${describeFile(flaw.file)}:${flaw.line})`;
  const wrapped = 'chevrons' in site ? [] : body.tokens.slice(site);
  for (const { body: check } of definitions.flatMap((each) => project.unitsOf(each))) {
    const required = check.parameters?.filter(
      (each) => !check.tokens.slice(each).some((word) => word === '=' || word === '...'),
    );
    if ((required?.length ?? 0) > 1 || check.parameters?.length === 0) return `${name} does not take one argument`;
    if (check.name === body.outermost.name) return `it is in ${name} itself`;
    if (check.kind !== 'macro') continue;
    if (check.tokens.slice(check).some((word) => word === 'return' || word === 'goto'))
      return `${name} leaves the function, in a way that may not suit this one`;
    const hidden = [...localNames(check)].find((each) => wrapped.includes(each));
    if (hidden) return `${name} declares ${hidden}, which would hide the ${hidden} in this call`;
  }
  const hasBareComma = !('chevrons' in site) && body.tokens.split(site).length > 1;
  return hasBareComma ? `a comma in its template arguments would split the argument of ${name}` : undefined;
}

/** On a line of its own if the launch has one. `end` is after the semicolon. */
function statementAfter({ source: { code } }: Unit, start: number, end: number, statement: string): Insertion {
  const indent = code.text.slice(code.line(code.lineAt(start)).from, start);
  const rest = /^[ \t]*(?:\/\/.*(?<![\\ \t])[ \t]*)?(?=[\r\n])/.exec(
    code.text.slice(end, code.line(code.lineAt(end)).to),
  )?.[0];
  if (rest === undefined || /\S/.test(indent)) return { at: end, text: ` ${statement}` };
  return { at: end + rest.length, text: lineEndOf(code.text) + indent + statement };
}

export function wrapInOwn(unit: Unit, site: Call | LaunchSite, macros: OwnMacros): Repair {
  const library = 'chevrons' in site ? 'runtime' : site.library;
  const check = macros.get(library);
  if (!check) return `no macro was given for it, as in --macro ${library}=NAME`;
  const { from, to } = unit.body.tokens.offsets(site);
  const end = unit.body.tokens.offset(site.to) + 1;
  const found = locate(unit, check, from);
  if (typeof found === 'string') return found;
  const { definitions, header } = found;
  const spelling = spellingAt(unit, check, definitions);
  if (typeof spelling === 'string') return spelling;
  const name = spelling.spelled;
  const unfit =
    whyNotInC(unit, name, found, from) ??
    whyUnfit(unit, site, name, definitions) ??
    whyWrongLibrary(unit.project, check, definitions, library);
  if (unfit) return unfit;

  // Without braces, a second statement or a macro that is a block or an "if" would change what an "else" belongs to.
  const { unbraced } = site.step;
  const test = `${name}(cudaGetLastError());`;
  const insertions =
    'chevrons' in site
      ? [unbraced ? { at: end, text: ` ${test}` } : statementAfter(unit, from, end, test)]
      : [
          { at: from, text: `${name}(` },
          { at: to, text: ')' },
        ];
  return {
    insertions: unbraced ? [{ at: from, text: '{ ' }, ...insertions, { at: end, text: ' }' }] : insertions,
    headers: header
      ? [{ spelled: `"${pathFrom(unit.source.path, header)}"`, alternatives: [], words: () => new Set(), needs: /^$/ }]
      : [],
  };
}
