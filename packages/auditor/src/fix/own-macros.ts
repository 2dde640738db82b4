// Wraps sites in the repository's own check.
import path from 'node:path';
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { InputError, type Insertion, describeFile, lineEndOf } from '@cuguard/core';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { localNames } from '../project/declarations.ts';
import type { Project, Unit } from '../project/project.ts';
import { flawsOf } from '../rules/unused-checks.ts';
import type { Header, Repair } from './repair.ts';

/** The macro for each library. */
export type OwnMacros = Map<string, string>;

/** Each choice is NAME, for the runtime, or LIBRARY=NAME. */
export function parseMacros(choices: string[]): OwnMacros {
  return new Map(
    choices.map((choice) => {
      const [, library = 'runtime', name] = /^(?:(\w+)=)?([A-Za-z_]\w*)$/.exec(choice) ?? [];
      if (!name) throw new InputError(`--macro takes NAME or LIBRARY=NAME, and ${JSON.stringify(choice)} is neither`);
      if (!LIBRARY_NAMES.includes(library))
        throw new InputError(`--macro names the library ${library}. These are known: ${LIBRARY_NAMES.join(', ')}`);
      return [library, name];
    }),
  );
}

export function requireKnown(project: Project, macros: OwnMacros): void {
  const unknown = [...macros.values()].find(
    (name) => !project.isDefined(name) && project.mentioners(name).length === 0,
  );
  if (unknown) throw new InputError(`--macro names ${unknown}, which the repository neither defines nor uses`);
}

/** The file whose definition the site would get, and the header to include for that, if any. */
function locate({ project, source }: Unit, name: string, offset: number): { file: string; headers: Header[] } | string {
  const visible = project.visible(name, source.path);
  const own = visible.filter(({ file }) => file === source.path);
  if (own.length > 0 && own.every((each) => each.offset > offset)) return `${name} is defined after it`;
  const isUsed = project.summaries.get(source.path)?.definitions.some(({ mentions }) => mentions.includes(name));
  if (visible.length > 0 || isUsed) return { file: source.path, headers: [] };
  const [file, other] = new Set(project.resolve(name, source.path).map((each) => each.file));
  const relative = file && path.relative(path.dirname(source.path), file);
  if (!file || other || !/^[ !#-[\]-~]+\.(?:cuh|h|hh|hpp|hxx)$/.test(relative ?? ''))
    return `${name} is not defined here, nor in one header that could be included`;
  return { file, headers: [{ spelled: `"${relative}"`, alternatives: [], words: () => new Set(), needs: /^$/ }] };
}

function whyUnfit({ project, body }: Unit, site: Call | LaunchSite, name: string, file: string): string | undefined {
  const [flaw] = flawsOf(project, name, file);
  if (flaw) return `${flaw.message} (${describeFile(flaw.file)}:${flaw.line})`;
  const wrapped = 'chevrons' in site ? [] : body.tokens.slice(site);
  for (const { body: check } of project.visible(name, file).flatMap((each) => project.unitsOf(each))) {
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
  const name = macros.get(library);
  if (!name) return `no macro was given for it, as in --macro ${library}=NAME`;
  const { from, to } = unit.body.tokens.offsets(site);
  const end = unit.body.tokens.offset(site.to) + 1;
  const found = locate(unit, name, from);
  if (typeof found === 'string') return found;
  const unfit = whyUnfit(unit, site, name, found.file);
  if (unfit) return unfit;

  // Without braces, a second statement or a macro that is a block or an "if" would change what an "else" belongs to.
  const { unbraced } = site.step;
  const check = `${name}(cudaGetLastError());`;
  const insertions =
    'chevrons' in site
      ? [unbraced ? { at: end, text: ` ${check}` } : statementAfter(unit, from, end, check)]
      : [
          { at: from, text: `${name}(` },
          { at: to, text: ')' },
        ];
  return {
    insertions: unbraced ? [{ at: from, text: '{ ' }, ...insertions, { at: end, text: ' }' }] : insertions,
    headers: found.headers,
  };
}
