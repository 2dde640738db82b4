// What one of the repository's own macros or functions does with a status that it is given.
import { CHECKED, type Fate, bestOf } from '../fate.ts';
import { oncePer, remember } from '../maps.ts';
import { parameterNames } from '../project/declarations.ts';
import { type Project, type Unit, isStatusType } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { lastErrorAfter } from './after-call.ts';
import { flawIn, expansionsOf, meaningsOfCallee } from './definitions.ts';
import { whenChosen } from './optional.ts';
import { Trail } from './status.ts';

const DEEPEST_WRAPPER = 20;
const NAMES_A_CHECK = /check|chk|safe|assert|verify|err|call|try|ensure|handle|cuda|gpu/i;
const NAMES_A_WAIVER = /ignore|unused|discard|nocheck|no_check|unchecked|void/i;

function followParameter(unit: Unit, position: number): Fate[] {
  const { tokens, kind, nameAt, parameters = [], head } = unit.body;
  const trail = new Trail(unit, tokens.offset(nameAt));
  if (kind === 'macro') return expansionsOf(unit, position).flatMap((from) => trail.ofValue({ from, to: from + 1 }));
  const parameter = parameters[position];
  if (!parameter || tokens.slice(head).includes('...')) return [CHECKED];
  const name = parameterNames(unit.body)[position] ?? '';
  const initialisesMember = tokens.slice({ from: parameter.to, to: head.to }).includes(name);
  return initialisesMember ? [CHECKED] : trail.ofVariable(name, -1);
}

/** Whether a macro runs an argument as a statement of its own, and then tests the last error. */
function testsLastErrorAfter(unit: Unit, position: number): boolean {
  const { tokens, flow, kind } = unit.body;
  const isFollowed = (index: number) => {
    const step = flow.stepAt(index);
    const isAlone = step && tokens.slice(step).filter((word) => !/^(?:[()]|void)$/.test(word)).length === 1;
    return isAlone && lastErrorAfter(unit, step) === 'check';
  };
  const expansions = kind === 'macro' ? expansionsOf(unit, position) : [];
  return expansions.length > 0 && expansions.every(isFollowed);
}

interface Verdict {
  fates: Fate[];
  definition: Definition;
}

function judge(units: [Unit, ...Unit[]], position: number): Fate[] {
  const [unit] = units;
  const { body } = unit;
  const all = units.flatMap((each) => followParameter(each, position));
  const returned = all.filter(({ kind }) => kind === 'returned').slice(0, 1);
  let fate = bestOf(all.filter(({ kind }) => kind !== 'returned'));
  const words = body.tokens.slice({ from: body.head.from, to: body.to });
  const knowsCuda = words.some((word) => isStatusType(word) || /^cu(?:da|[A-Z_])|^CU|gpu/i.test(word));
  const broken = (flaw: string): Fate => ({ kind: 'broken', flaws: [flawIn(unit, flaw)] });

  if (fate.kind === 'unclear') fate = CHECKED;
  else if (NAMES_A_WAIVER.test(body.name) && fate.kind !== 'checked') fate = { kind: 'waived' };
  else if (fate.kind === 'debug' && (knowsCuda || !/assert/i.test(body.name))) {
    fate = broken(
      fate.by === 'assert'
        ? 'tests the status with assert, so it checks nothing under NDEBUG'
        : 'tests the status only in debug builds',
    );
  } else if ((fate.kind === 'lost' || fate.kind === 'waived') && testsLastErrorAfter(unit, position)) {
    const flaw = "tests only the last error, which misses the status of another library's call or of cudaGetLastError";
    fate = { kind: 'lastError', otherwise: broken(flaw) };
  } else if (fate.kind === 'lost' || fate.kind === 'waived') {
    const isCheck =
      NAMES_A_CHECK.test(body.name) || words.some((word) => isStatusType(word) || /Success|SUCCESS/.test(word));
    const passesOn = returned.length > 0 && (body.kind !== 'macro' || !/check|chk|safe|assert|verify/i.test(body.name));
    if (isCheck && !passesOn)
      fate = broken(all.length === 0 ? 'never evaluates its argument' : 'drops the status that it is given');
    else if (fate.kind === 'lost')
      fate = { kind: 'lost', ...(returned.length === 0 && { how: `is dropped by ${body.name}` }) };
  }
  return [fate, ...returned];
}

const memoryOf = oncePer(
  (project: Project) => project,
  () => ({ depth: 0, verdicts: new Map<Definition, Map<number, Verdict | undefined>>() }),
);

/** Undefined if nothing is known against it. */
function verdictOn(project: Project, definition: Definition, position: number): Verdict | undefined {
  const memory = memoryOf(project);
  const verdicts = remember(memory.verdicts, definition, () => new Map<number, Verdict | undefined>());
  if (verdicts.has(position) || memory.depth > DEEPEST_WRAPPER) return verdicts.get(position);
  verdicts.set(position, undefined); // for a wrapper that comes back to itself
  const [first, ...others] = project.unitsOf(definition);
  memory.depth++;
  verdicts.set(position, first && { fates: judge([first, ...others], position), definition });
  memory.depth--;
  return verdicts.get(position);
}

/** What becomes of an argument, if any of these definitions may be the one that a build uses. */
export function fatesGivenTo(project: Project, definitions: Definition[], position: number): Fate[] {
  const found = definitions.map((each) => (each.takesArguments ? verdictOn(project, each, position) : undefined));
  const verdicts = found.filter((verdict) => verdict !== undefined);
  if (verdicts.length === 0 || verdicts.length < found.length) return [CHECKED];
  const works = ({ fates }: Verdict) => fates.some(({ kind }) => kind === 'checked' || kind === 'lastError');
  const release = verdicts.filter(({ definition }) => !whenChosen(definition, definitions));
  if (!verdicts.some(works)) return verdicts.flatMap(({ fates }) => fates);
  const working = (release.length === 0 ? verdicts : release).filter(works);
  if (working.length > 0) return [bestOf(working.flatMap(({ fates }) => fates))];
  const [when] = verdicts.filter(works).map(({ definition }) => whenChosen(definition, definitions));
  const flaw = `checks the status only ${when}: this is the definition that other builds get`;
  const units = release.flatMap(({ definition }) => project.unitsOf(definition).slice(0, 1));
  return [{ kind: 'broken', flaws: units.map((unit) => flawIn(unit, flaw)) }];
}

/** `callee` is the wrapper's name in a call. A 'returned' among the fates means that the call gives the status back. */
export function fatesInWrapper(unit: Unit, callee: number, position: number): Fate[] {
  const { project, body } = unit;
  const name = body.tokens.at(callee);
  if (body.kind === 'macro' && parameterNames(body).includes(name)) return [CHECKED];
  if (/^cudaGetError(?:Name|String)$/.test(name)) return [{ kind: 'returned' }];
  const definitions = meaningsOfCallee(unit, callee);
  const fates = fatesGivenTo(project, definitions, position);
  // An assertion that is meant for any condition is sound. The mistake is to use it for a status.
  const isAssertion = definitions.length > 0 && /assert|dcheck/i.test(name) && !/cu|gpu|nccl/i.test(name);
  return fates.map((fate) =>
    fate.kind === 'debug' || (fate.kind === 'broken' && isAssertion)
      ? { kind: 'debug', at: callee, by: 'assert' }
      : fate,
  );
}
