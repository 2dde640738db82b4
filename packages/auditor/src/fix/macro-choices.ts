// Reads what --macro names.
import { LIBRARY_NAMES } from '@cuguard/catalog';
import { InputError } from '@cuguard/core';
import type { Project } from '../project/project.ts';
import { TORCH_CHECKS } from './outside-checks.ts';
import { type OwnCheck, meantBy, whyWrongLibrary } from './own-check.ts';

/** The check for each library and, under "launch", one without arguments that follows a launch. */
export type OwnMacros = Map<string, OwnCheck>;

const CHOICE = /^(?:(\w+)=)?((?:::)?(?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)(?:@([\w./+-]+))?$/;

export interface Choice extends OwnCheck {
  role: string | undefined;
}

/** Each is [LIBRARY=]NAME[@HEADER]. A NAME may be qualified. */
export function parseMacros(choices: readonly string[]): Choice[] {
  return choices.map((choice) => {
    const [, role, spelled, header] = CHOICE.exec(choice) ?? [];
    if (!spelled)
      throw new InputError(
        `--macro takes NAME or LIBRARY=NAME, with @HEADER or without, and ${JSON.stringify(choice)} is neither`,
      );
    const roles = [...LIBRARY_NAMES, 'launch'];
    if (role !== undefined && !roles.includes(role))
      throw new InputError(`--macro names the library ${role}. These are known: ${roles.join(', ')}`);
    const parts = spelled.split('::').filter(Boolean);
    return { role, spelled, qualifiers: parts.slice(0, -1), name: parts.at(-1) ?? '', header };
  });
}

/** By its definitions or, for one from outside the repository, by its uses. */
function takesNoStatus(project: Project, check: OwnCheck): boolean {
  const definitions = meantBy(project, check, project.named(check.name));
  if (definitions.length === 0) {
    const call = new RegExp(String.raw`\b${check.name}\s*\(\s*\)`);
    return project.mentioners(check.name).some(({ file }) => call.test(project.source(file).code.text));
  }
  const units = definitions.flatMap((each) => project.unitsOf(each));
  return (
    definitions.every(({ forwards }) => forwards?.calls !== false) &&
    units.every(({ body: { tokens, parameters = [] } }) =>
      parameters.every((each) => /^void$|=/.test(tokens.spell(each))),
    )
  );
}

function requireUsable(project: Project, check: OwnCheck, role: string): void {
  const { name, spelled, header } = check;
  const definitions = meantBy(project, check, project.named(name));
  const torch = project.isDefined(name) ? undefined : TORCH_CHECKS.get(name);
  const isFromOutside = !project.isDefined(name) && Boolean(header ?? torch ?? project.mentioners(name)[0]);
  if (definitions.length === 0 && !isFromOutside)
    throw new InputError(
      `--macro names ${spelled}, which the repository neither defines nor uses. ` +
        `If a header from outside defines it, give ${spelled}@HEADER`,
    );
  if (torch && !role.startsWith(torch.role)) throw new InputError(`${name} is not for ${role}. Use --macro ${name}`);
  if (role !== 'launch') {
    const mismatch = whyWrongLibrary(project, check, definitions, role);
    if (mismatch) throw new InputError(mismatch);
  } else if (definitions.length > 0) {
    if (!takesNoStatus(project, check))
      throw new InputError(`${spelled} needs an argument, so it cannot follow a launch`);
    const readers = project.leadingTo(['cudaGetLastError', 'cudaPeekAtLastError', 'C10_CUDA_KERNEL_LAUNCH_CHECK']);
    if (!readers.has(name)) throw new InputError(`${spelled} takes no status, and does not read the last error`);
  }
}

/** Gives each check its role. Throws an InputError for one that could serve no site. */
export function assignMacros(project: Project, choices: Choice[]): OwnMacros {
  return new Map(
    choices.map((choice) => {
      const known = project.isDefined(choice.name) ? undefined : TORCH_CHECKS.get(choice.name)?.role;
      const role = choice.role ?? known ?? (takesNoStatus(project, choice) ? 'launch' : 'runtime');
      requireUsable(project, choice, role);
      return [role, choice];
    }),
  );
}
