// Wraps sites in the repository's own check.
import path from 'node:path';
import { type Insertion, describeFile, lineEndOf } from '@cuguard/core';
import { stepAfter } from '../analysis/after-call.ts';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { setsLastError } from '../fate.ts';
import { localNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { flawsOf } from '../rules/broken-check.ts';
import { isCompiledAsC, isOnlyForCpp, signOfCpp } from './languages.ts';
import { companionsOf, renamesForPort, whyPublic } from './other-builds.ts';
import { headerOfOutside } from './outside-checks.ts';
import { type OwnCheck, meantBy, spellingAt, whyWrongLibrary } from './own-check.ts';
import type { Repair } from './repair.ts';
import type { FixSettings } from './settings.ts';

interface Located {
  /** Those that the site would get. None for a check from outside the repository. */
  definitions: Definition[];
  /** The file to include for that. */
  header?: string;
  /** The same from outside the repository, as its #include names it. */
  outsideHeader?: string | undefined;
}

function locate(unit: Unit, check: OwnCheck, offset: number): Located | string {
  const { project, source } = unit;
  const { name, spelled } = check;
  if (!project.isDefined(name)) {
    const outside = headerOfOutside(unit, check, offset);
    return typeof outside === 'string' ? outside : { definitions: [], outsideHeader: outside.header };
  }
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
  if (!header || other || !/^[ !#-[\]-~]+\.(?:cuh|hu|h|hh|hpp|hxx)$/.test(pathFrom(source.path, header)))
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
  takesStatus: boolean,
): string | undefined {
  const [flaw] = !takesStatus ? [] : flawsOf(project, definitions, !('chevrons' in site) && setsLastError(site));
  if (flaw) return `${flaw.message} (${describeFile(flaw.file)}:${flaw.line})`;
  const wrapped = 'chevrons' in site ? [] : body.tokens.slice(site);
  for (const { body: check } of definitions.flatMap((each) => project.unitsOf(each))) {
    const required = check.parameters?.filter(
      (each) => !check.tokens.slice(each).some((word) => word === '=' || word === '...'),
    );
    if (takesStatus && ((required?.length ?? 0) > 1 || check.parameters?.length === 0))
      return `${name} does not take one argument`;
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

function whyNotAfterLaunch(unit: Unit, launch: LaunchSite, name: string, takesStatus: boolean): string | undefined {
  const next = stepAfter(launch.step);
  if (!takesStatus && next && unit.body.tokens.slice(next).includes(name))
    return `${name} follows it already, but the audit does not know that as a check`;
  const renamed = companionsOf(unit).flatMap(
    (file) => unit.project.summaries.get(file)?.definitions.filter(renamesForPort) ?? [],
  );
  if (takesStatus && renamed.length > 0 && !renamed.some((each) => each.name === 'cudaGetLastError'))
    return `${describeFile(renamed[0]?.file ?? '')} renames CUDA's functions for another GPU, but not cudaGetLastError`;
  return undefined;
}

export function wrapInOwn(unit: Unit, site: Call | LaunchSite, { ownMacros, layout }: FixSettings): Repair {
  const library = 'chevrons' in site ? 'runtime' : site.library;
  const launchCheck = 'chevrons' in site ? ownMacros.get('launch') : undefined;
  const check = launchCheck ?? ownMacros.get(library);
  if (!check) return `no macro was given for it, as in --macro ${library}=NAME`;
  const { from, to } = unit.body.tokens.offsets(site);
  const end = unit.body.tokens.offset(site.to) + 1;
  const found = locate(unit, check, from);
  if (typeof found === 'string') return found;
  const { definitions, header, outsideHeader } = found;
  const included = header ? `"${pathFrom(unit.source.path, header)}"` : outsideHeader && `<${outsideHeader}>`;
  const publicity = header && whyPublic(unit, layout);
  if (publicity) return `this header is public, since ${publicity}, and its users may lack ${included}`;
  const spelling = spellingAt(unit, check, definitions);
  if (typeof spelling === 'string') return spelling;
  const name = spelling.spelled;
  const unfit =
    whyNotInC(unit, name, found, from) ??
    whyUnfit(unit, site, name, definitions, !launchCheck) ??
    (launchCheck ? undefined : whyWrongLibrary(unit.project, check, definitions, library)) ??
    ('chevrons' in site ? whyNotAfterLaunch(unit, site, check.name, !launchCheck) : undefined);
  if (unfit) return unfit;

  // Without braces, a second statement or a macro that is a block or an "if" would change what an "else" belongs to.
  const { unbraced } = site.step;
  const isBare = definitions.length > 0 && definitions.every(({ takesArguments }) => !takesArguments);
  const test = launchCheck ? `${name}${isBare ? '' : '()'};` : `${name}(cudaGetLastError());`;
  const insertions =
    'chevrons' in site
      ? [unbraced ? { at: end, text: ` ${test}` } : statementAfter(unit, from, end, test)]
      : [
          { at: from, text: `${name}(` },
          { at: to, text: ')' },
        ];
  return {
    insertions: unbraced ? [{ at: from, text: '{ ' }, ...insertions, { at: end, text: ' }' }] : insertions,
    headers: included ? [{ spelled: included, alternatives: [], words: () => new Set(), needs: /^$/ }] : [],
  };
}
