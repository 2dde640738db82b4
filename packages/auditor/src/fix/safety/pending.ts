// A repository's own check of a launch reads the last error, and CUB returns it. Both would report an earlier failure
// that the program has handled and not cleared.
import { opensChevrons } from '@cuguard/cuda-source';
import { ownCallsIn, ownStatusFunctionsIn } from '../../analysis/own-calls.ts';
import { type Call, type LaunchSite, sitesOf } from '../../analysis/sites.ts';
import { oncePer } from '../../maps.ts';
import { type Project, type Unit, libraryOf } from '../../project/project.ts';
import { CHEVRONS, type Definition } from '../../project/summary.ts';
import { findingOf } from '../../rules/rule.ts';
import { uncheckedCall } from '../../rules/unchecked-call.ts';
import { kindOf, looksForGpu, readsLastError } from './call-kinds.ts';
import { outerDefinition, searchOfCallers, callersOf } from './callers.ts';
import { doubtAboutForm, whyMayBeHandled } from '../doubts.ts';
import { endingOf } from './endings.ts';
import { findFatalLastErrorTest } from './later-tests.ts';
import { placeOf } from './names.ts';

interface Leftover {
  place: string;
  file: string;
  /** Whether it fails only through a mistake or in a lost context, and so is not looked for beyond its file. */
  isRare: boolean;
  programs: string[];
}

const searchMains = searchOfCallers((project, definition) => {
  const { calls, addresses } = callersOf(project, definition);
  const found = definition.name === 'main' ? definition.file : undefined;
  return { found, next: [...calls, ...addresses].map(({ unit }) => outerDefinition(unit)) };
});

/** The files with a main() that leads to this code. None for that of a library. */
function programsOf(unit: Unit): string[] {
  const { project, source } = unit;
  const isProgram = project.named('main').some(({ file }) => file === source.path);
  return isProgram ? [source.path] : [...searchMains(project, outerDefinition(unit))];
}

/** Whether the program goes on after this call has failed, even once --fix has done its work. */
function goesOnAfter(unit: Unit, call: Call): boolean {
  const ending = endingOf(unit, call);
  if (ending !== 'ignored') return ending === 'survives';
  const { suppressed } = findingOf(uncheckedCall, unit.source.problem(unit.body, call, ''));
  return suppressed || (doubtAboutForm(unit, call) ?? whyMayBeHandled(unit, call)) !== undefined;
}

/** Whether its function takes the last error, itself or through a helper, before it launches anything. */
function isClearedAfter({ project, source, body }: Unit, call: Call): boolean {
  const takes = (name: string) => name === 'cudaGetLastError' || name === 'C10_CUDA_CLEAR_ERROR';
  for (let index = call.to; index < body.to && !opensChevrons(body.tokens, index); index++) {
    const word = body.tokens.at(index);
    const mentions = project.resolve(word, source.path).flatMap((each) => each.mentions);
    if (mentions.includes(CHEVRONS)) return false;
    if (takes(word) || mentions.some(takes)) return true;
  }
  return false;
}

function leftoversOf(unit: Unit): Leftover[] {
  // No launch follows where there is no GPU, and "not ready" is never left pending.
  const mayStay = (call: Call) =>
    call.isInLastError && !readsLastError(call.target) && !looksForGpu(call.target) && !call.target.endsWith('Query');
  return [...sitesOf(unit).calls, ...ownCallsIn(unit)]
    .filter((call) => mayStay(call) && !isClearedAfter(unit, call) && goesOnAfter(unit, call))
    .map((call) => ({
      place: placeOf({ unit, index: call.from }),
      file: unit.source.path,
      isRare: /^(?:release|control|read)$/.test(kindOf(call.target) ?? '') && call.target !== 'cudaSetDevice',
      programs: programsOf(unit),
    }));
}

const leftoversIn = oncePer(
  (project: Project) => project,
  (project) => {
    const callsRuntime = ({ mentions, isKernel }: Definition) =>
      !isKernel && mentions.some((name) => libraryOf(name) === 'runtime' || ownStatusFunctionsIn(project).has(name));
    return [...project.summaries.values()]
      .flatMap(({ definitions }) => definitions.filter(callsRuntime))
      .flatMap((definition) => project.unitsOf(definition))
      .flatMap((unit) => unit.body.family.flatMap((body) => leftoversOf({ ...unit, body })));
  },
);

export function whyBlamedForEarlier(unit: Unit, site: Call | LaunchSite): string | undefined {
  const leftovers = leftoversIn(unit.project);
  const mayPrecede = ({ isRare, programs }: Leftover) =>
    !isRare && (programs.length === 0 || programsOf(unit).some((each) => programs.includes(each)));
  // Where a central check follows a launch, another file's leftover error already ends the program.
  const isFatalAnyway = () => 'chevrons' in site && findFatalLastErrorTest({ unit, index: site.from }) !== undefined;
  const distant = leftovers.find(mayPrecede);
  const leftover =
    leftovers.find(({ file }) => file === unit.source.path) ?? (distant && !isFatalAnyway() ? distant : undefined);
  return (
    leftover &&
    `a failure at ${leftover.place} stays in the last error, and the check would report it here; ` +
      'check that call, or clear its error with cudaGetLastError()'
  );
}
