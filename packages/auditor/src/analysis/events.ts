// What the steps of a body do to CUDA's last error, directly or through the repository's own code.
import { type Step, isName } from '@cuguard/cuda-source';
import type { Finding } from '../finding.ts';
import { addTo, oncePer, remember } from '../maps.ts';
import { followsType } from '../project/declarations.ts';
import { type Project, type Unit, libraryOf } from '../project/project.ts';
import { CHEVRONS, type Definition } from '../project/summary.ts';
import { type Call, sitesOf } from './sites.ts';
import { fateOf } from './status.ts';
import { brokenCheck } from './wrappers.ts';

const DEEPEST_CALL = 30;
const READERS = ['cudaGetLastError', 'cudaPeekAtLastError'];
const WAITS = /Synchronize$|^cudaMemcpy(?!.*Async)/;
// For a name whose definition is not in the repository, such as PyTorch's C10_CUDA_KERNEL_LAUNCH_CHECK.
const NAMES_A_CHECK =
  /last_?(?:cuda|gpu)?_?err|(?:launch|kernel)_?check|check_?(?:cuda_?|gpu_?)?(?:launch|kernel|last)/i;
const MAY_NAME_A_CHECK = /(?=.*(?:cuda|cut|gpu))(?=.*(?:check|chk))|^check_?errors?$/i;

export interface Event {
  kind: 'launch' | 'wait' | 'check' | 'clear';
  /** The token that names it. */
  at: number;
  /** The token after it, by which events are in the order that they happen. */
  end: number;
  /** About a check that is only in debug builds. */
  findings?: Finding[];
}

interface Effect {
  launches: boolean;
  checks: boolean;
  findings: Finding[];
}

const NONE: Effect = { launches: false, checks: false, findings: [] };

const memoryOf = oncePer(
  (project: Project) => project,
  (project) => {
    const outside = [...project.summaries.values()]
      .flatMap(({ definitions }) => definitions.flatMap(({ mentions }) => mentions))
      .filter((name) => NAMES_A_CHECK.test(name));
    return {
      depth: 0,
      effects: new Map<Definition, Effect>(),
      mayMatter: project.leadingTo([...READERS, CHEVRONS, ...outside]),
    };
  },
);

function effectOf(project: Project, definition: Definition): Effect {
  const memory = memoryOf(project);
  if (memory.depth > DEEPEST_CALL || !definition.mentions.some((name) => memory.mayMatter.has(name))) return NONE;
  return remember(memory.effects, definition, () => {
    memory.effects.set(definition, NONE); // for one that comes back to itself
    memory.depth++;
    const events = project.unitsOf(definition).flatMap((unit) => {
      const isInDebug = (index: number) => unit.source.isDebugOnly(unit.body.tokens.offset(index));
      const flaw = (event: Event) =>
        event.kind === 'check' && isInDebug(event.at) && !isInDebug(unit.body.nameAt)
          ? { findings: [brokenCheck(unit, 'reads the last error only in debug builds')] }
          : {};
      return findEvents(unit).map((event) => ({ ...event, ...flaw(event) }));
    });
    memory.depth--;
    const checks = events.filter(({ kind }) => kind === 'check');
    const isSound = checks.some(({ findings = [] }) => findings.length === 0);
    return {
      launches: events.some(({ kind }) => kind === 'launch'),
      checks: checks.length > 0,
      findings: isSound ? [] : (checks[0]?.findings ?? []),
    };
  });
}

function effectOfName({ project, source, body: { tokens } }: Unit, index: number): Effect {
  const name = tokens.at(index);
  const isRelevant = memoryOf(project).mayMatter.has(name);
  if (!isRelevant && (name.length < 7 || project.isDefined(name) || !/check|chk/i.test(name))) return NONE;
  const definitions = project.resolve(name, source.path);
  const isCalled = tokens.argumentsOf(index) > 0;
  if (definitions.length === 0) {
    const takesNoStatus = isCalled && /^(?:[)"]|__)/.test(tokens.at(index + 2));
    const standsAlone = /^[;{})]$/.test(tokens.at(index - 1)) && tokens.at(index + 1) === ';';
    const checks = NAMES_A_CHECK.test(name)
      ? isCalled || standsAlone
      : MAY_NAME_A_CHECK.test(name) && (takesNoStatus || standsAlone);
    return { ...NONE, checks };
  }
  // A kernel has a last error of its own.
  const used = definitions.filter(({ takesArguments, isKernel }) => !isKernel && (isCalled || !takesArguments));
  const effects = isRelevant ? used.map((definition) => ({ definition, ...effectOf(project, definition) })) : [];
  const checking = effects.filter(({ checks }) => checks);
  const vanishes =
    checking.length < effects.length &&
    checking.length > 0 &&
    checking.every(({ definition }) => definition.isDebugOnly);
  const empty = vanishes
    ? effects.filter(({ checks }) => !checks).flatMap(({ definition }) => project.unitsOf(definition))
    : [];
  return {
    launches: effects.some(({ launches }) => launches),
    checks: checking.length > 0,
    findings: [
      ...empty.map((unit) =>
        brokenCheck(unit, 'reads the last error only in debug builds: this is the definition that the others get'),
      ),
      ...(checking.every(({ findings }) => findings.length > 0) ? checking.flatMap(({ findings }) => findings) : []),
    ],
  };
}

function eventOf(unit: Unit, call: Call): Event['kind'] | undefined {
  if (WAITS.test(call.target)) return 'wait';
  if (!READERS.includes(call.target)) return undefined;
  if (!/^(?:lost|waived)$/.test(fateOf(unit, call).kind)) return 'check';
  return call.target === 'cudaGetLastError' ? 'clear' : undefined;
}

/** Those of its lambdas too, which are taken to run where they stand. */
function findEvents(outer: Unit): Event[] {
  const events: Event[] = [];
  for (const body of outer.body.family) {
    const unit = { ...outer, body };
    const { tokens } = body;
    const { calls, launches } = sitesOf(unit);
    for (const { from, to } of launches) events.push({ kind: 'launch', at: from, end: to });
    for (const call of calls) {
      const kind = eventOf(unit, call);
      if (kind) events.push({ kind, at: call.from, end: call.to });
    }
    const direct = new Set(calls.map(({ name }) => name));
    body.forEachToken((word, at) => {
      if (!isName(word) || direct.has(word) || libraryOf(word)) return;
      const { launches: isLaunch, checks, findings } = effectOfName(unit, at);
      if ((!isLaunch && !checks) || (followsType(tokens, at) && body.flow.stepAt(at)?.from !== at)) return;
      const end = tokens.skip(Math.max(at, tokens.argumentsOf(at)));
      if (isLaunch) events.push({ kind: 'launch', at, end });
      if (checks) events.push({ kind: 'check', at, end, findings });
    });
  }
  return events.sort((left, right) => left.end - right.end);
}

export const eventsOf = oncePer(
  ({ body }: Unit) => body,
  (unit) => {
    const byStep = new Map<Step | undefined, Event[]>();
    const all = findEvents(unit);
    for (const event of all) addTo(byStep, unit.body.flow.stepAt(event.at), event);
    return { byStep, readsLastError: all.some(({ kind }) => kind === 'check' || kind === 'clear') };
  },
);
