// Finds a later test through which the program would see a site's failure, and go on.
import { type Guard, type Step, guardsOf, isName } from '@cuguard/cuda-source';
import { meaningsAt } from '../../analysis/meanings.ts';
import { type Call, type LaunchSite, sitesOf } from '../../analysis/sites.ts';
import { addTo, oncePer, remember } from '../../maps.ts';
import { type Project, type Unit, libraryOf } from '../../project/project.ts';
import type { Definition } from '../../project/summary.ts';
import { THRUST_VECTOR, kindOf, looksForGpu, readsLastError } from './call-kinds.ts';
import { outerDefinition, searchOfCallers, callersOf } from './callers.ts';
import { type Ending, endingOf, isInForgivingTry, mayThrow } from './endings.ts';
import { failurePathAt } from './handling.ts';
import { type Spot, namesLeadingTo, placeOf } from './names.ts';
import { isAnsweredByOutput } from './survivals.ts';

const DEEPEST_CALL = 100;

/** What becomes of a failure, from some point in a function on. */
interface Prospect {
  /** The place of a test that the program survives. */
  survivedAt?: string | undefined;
  /** The place of a call whose status the function returns. */
  returnedAt?: string | undefined;
  /** The place of a test that ends the program. */
  endedAt?: string | undefined;
  /** The place of one that may do so by an exception. */
  thrownAt?: string | undefined;
  /** Whether some path leaves the function without a test. */
  returns: boolean;
}

const UNTESTED: Prospect = { returns: true };

function prospectOfEnding(ending: Ending, spot: Spot): Prospect {
  const place = placeOf(spot);
  if (ending === 'survives') return { survivedAt: place, returns: true };
  if (ending === 'ends')
    return { endedAt: place, thrownAt: mayThrow(spot.unit, spot.index) ? place : undefined, returns: false };
  return ending === 'returned' ? { returnedAt: place, returns: true } : UNTESTED;
}

function prospectOfCall(unit: Unit, call: Call): Prospect {
  const ending = endingOf(unit, call);
  // What follows another call's failure belongs to that.
  if (ending !== 'ends' && failurePathAt(unit.body, call.step, false)) return UNTESTED;
  // So does a clear under any test of a status.
  const testsStatus = ({ condition }: Guard) => /cuda|success|err|status/i.test(unit.body.tokens.spell(condition));
  const isClear = call.target === 'cudaGetLastError' && !guardsOf(call.step).some(testsStatus);
  const isCaught = ending === 'ends' && isInForgivingTry(unit, call.from); // a check may throw
  const survives =
    ending === 'survives' || isCaught || (ending === 'ignored' && (isClear || isAnsweredByOutput(unit, call)));
  return prospectOfEnding(survives ? 'survives' : ending, { unit, index: call.from });
}

/** Makes the search for tests of the functions that `isWatched` accepts. */
function searchFor(isWatched: (name: string) => boolean) {
  const memoryOf = oncePer(
    (project: Project) => project,
    (project) => ({ depth: 0, leads: namesLeadingTo(project, isWatched), prospects: new Map<Definition, Prospect>() }),
  );

  function prospectOfCallee(project: Project, callee: Definition): Prospect {
    const memory = memoryOf(project);
    if (callee.isKernel || memory.depth > DEEPEST_CALL) return UNTESTED;
    return remember(memory.prospects, callee, () => {
      memory.prospects.set(callee, UNTESTED); // for one that comes back to itself
      memory.depth++;
      const prospects = project.unitsOf(callee).map((unit) => prospectsIn(unit).from(unit.body.flow.entry));
      memory.depth--;
      return anyOf(prospects);
    });
  }

  /** For a name that may be one of the repository's functions or macros. */
  function prospectOfUse(unit: Unit, at: number): Prospect {
    const { project, body } = unit;
    const opener = body.tokens.argumentsOf(at);
    const callees = meaningsAt(unit, at).definitions.filter(({ takesArguments }) => opener > 0 || !takesArguments);
    if (callees.length === 0) return UNTESTED;
    const inside = anyOf(callees.map((each) => prospectOfCallee(project, each)));
    if (inside.thrownAt && isInForgivingTry(unit, at)) return { survivedAt: inside.thrownAt, returns: true };
    if (inside.survivedAt ?? !inside.returnedAt) return inside;
    const call = { from: at, to: body.tokens.skip(Math.max(at, opener)) };
    return prospectOfEnding(endingOf(unit, call), { unit, index: at });
  }

  /** What each token of a body does, in the order of the text. A lambda may run where it stands, or not. */
  function eventsIn(unit: Unit): (Prospect & { at: number })[] {
    const { project, body } = unit;
    const calls = new Map(sitesOf(unit).calls.map((call) => [call.from, call]));
    const events = body.children.map((child) => ({
      ...prospectsIn({ ...unit, body: child }).from(child.flow.entry),
      at: child.head.from,
      returns: true,
    }));
    body.forEachToken((word, at) => {
      const call = calls.get(at);
      if (call) {
        if (isWatched(call.target)) events.push({ ...prospectOfCall(unit, call), at });
      } else if (word === THRUST_VECTOR && isWatched(word)) {
        const place = placeOf({ unit, index: at });
        events.push({ [isInForgivingTry(unit, at) ? 'survivedAt' : 'thrownAt']: place, returns: true, at });
      } else if (memoryOf(project).leads.has(word) && isName(word) && !libraryOf(word)) {
        events.push({ ...prospectOfUse(unit, at), at });
      }
    });
    return events.sort((left, right) => left.at - right.at);
  }

  const prospectsIn = oncePer(
    ({ body }: Unit) => body,
    (unit): { from: (step: Step) => Prospect; after: (index: number) => Prospect } => {
      const { flow } = unit.body;
      const events = new Map<Step | undefined, (Prospect & { at: number })[]>();
      for (const event of eventsIn(unit)) addTo(events, flow.stepAt(event.at), event);
      const passes = (step: Step) => events.get(step)?.every(({ returns }) => returns) ?? true;

      const before = new Map<Step, Step[]>();
      const steps = new Set([flow.entry, ...flow.steps]);
      for (const step of steps) {
        for (const next of step.next) {
          steps.add(next);
          if (passes(step)) addTo(before, next, step);
        }
      }
      const returning = new Set([flow.exit]);
      for (const step of returning) for (const each of before.get(step) ?? []) returning.add(each);
      /** For each step, the nearest of these places that it leads to. */
      const spread = (key: Exclude<keyof Prospect, 'returns'>) => {
        const placeIn = (step: Step) => events.get(step)?.find((each) => each[key])?.[key];
        const places = new Map([...steps].filter(placeIn).map((step) => [step, placeIn(step)]));
        for (const [step, place] of places)
          for (const each of before.get(step) ?? []) if (!places.has(each)) places.set(each, place);
        return places;
      };
      const [survived, returned, ended] = [spread('survivedAt'), spread('returnedAt'), spread('endedAt')];
      const thrown = spread('thrownAt');

      const from = (step: Step) => ({
        survivedAt: survived.get(step),
        returnedAt: returned.get(step),
        endedAt: ended.get(step),
        thrownAt: thrown.get(step),
        returns: returning.has(step),
      });
      const after = (index: number) => {
        const step = flow.stepAt(index);
        if (!step) return UNTESTED;
        const beside = events.get(step)?.find(({ at, survivedAt }) => at !== index && survivedAt);
        return beside ?? anyOf(step.next.map(from));
      };
      return { from, after };
    },
  );

  /** Up to the end of the function, through the lambdas around the token. A returned status counts as survived. */
  function prospectAfter({ unit, index }: Spot): Prospect {
    const { parent, head } = unit.body;
    const { returnedAt, survivedAt = returnedAt, endedAt, returns } = prospectsIn(unit).after(index);
    const own = { survivedAt, endedAt, returns: returns && !parent };
    return returns && parent ? anyOf([own, prospectAfter({ unit: { ...unit, body: parent }, index: head.from })]) : own;
  }

  /** Makes a search for the nearest such test after a site, in its function or in what calls that. */
  return (key: 'survivedAt' | 'endedAt') => {
    const searchCallers = searchOfCallers((project, definition) => {
      const { calls, addresses } = callersOf(project, definition);
      const prospects = [...calls, ...addresses].map((spot) => ({ ...prospectAfter(spot), ...spot }));
      const next = prospects.filter(({ returns }) => returns).map(({ unit }) => outerDefinition(unit));
      return { found: anyOf(prospects)[key], next };
    });
    return (site: Spot): string | undefined => {
      const { [key]: place, returns } = prospectAfter(site);
      return place ?? (returns ? searchCallers(site.unit.project, outerDefinition(site.unit)).next().value : undefined);
    };
  };
}

/** For paths of which any may be taken. */
function anyOf(prospects: Prospect[]): Prospect {
  return {
    survivedAt: prospects.find(({ survivedAt }) => survivedAt)?.survivedAt,
    returnedAt: prospects.find(({ returnedAt }) => returnedAt)?.returnedAt,
    endedAt: prospects.find(({ endedAt }) => endedAt)?.endedAt,
    thrownAt: prospects.find(({ thrownAt }) => thrownAt)?.thrownAt,
    returns: prospects.some(({ returns }) => returns),
  };
}

// A failure of the runtime stays in the last error until that is read, whatever else is checked on the way.
const searchOfLastError = searchFor(readsLastError);
const findLastErrorTest = searchOfLastError('survivedAt');
export const findFatalLastErrorTest = searchOfLastError('endedAt');
// A missing GPU, a lost context or a null handle also fails the calls that follow, up to the first that is checked.
const findTestAfterCall = searchFor(
  (name) => kindOf(name) !== undefined || looksForGpu(name) || name === THRUST_VECTOR,
)('survivedAt');
// Programs look for a kernel's failure in a wait or a copy.
const findTestAfterLaunch = searchFor((name) => kindOf(name) === 'control')('survivedAt');

export function whyHandledLater(unit: Unit, site: Call | LaunchSite): string | undefined {
  const spot = { unit, index: site.from };
  const isLaunch = 'chevrons' in site;
  const reader = isLaunch || site.isInLastError ? findLastErrorTest(spot) : undefined;
  if (reader) return `${reader} reads the last error and goes on, so it may be meant to fail`;
  // A kernel with no arguments needs no memory, so it may warm CUDA up before the program has looked for a GPU.
  const mayWarmUp = isLaunch && unit.body.tokens.at(site.to - 2) === '(';
  const test =
    (isLaunch ? findTestAfterLaunch : findTestAfterCall)(spot) ?? (mayWarmUp ? findTestAfterCall(spot) : undefined);
  return test && `${test} tests a later call and goes on, so it may also handle this one's failure`;
}
