// A failure that the program survives may fail the calls after it too, since it can mean a null pointer, a lost context
// or no GPU at all. A check there would end the program before it had dealt with the first failure.
import { type Step, guardsOf } from '@cuguard/cuda-source';
import type { Call, LaunchSite } from '../../analysis/sites.ts';
import type { Unit } from '../../project/project.ts';
import { kindOf } from './call-kinds.ts';
import { callersOf, outerDefinition, searchOfCallers } from './callers.ts';
import { comesWithWork, guardsUsingGpu, hasPath } from './gpu-use.ts';
import type { Spot } from './names.ts';
import { type Survival, survivalsIn } from './survivals.ts';

/** The token itself, and then each lambda around it. */
function spotsAround(spot: Spot): Spot[] {
  const { parent, head } = spot.unit.body;
  return parent ? [spot, ...spotsAround({ unit: { ...spot.unit, body: parent }, index: head.from })] : [spot];
}

/**
 * Makes a search for an earlier survived failure that `affects` a site. It looks in the site's function, and then at
 * each call of that function, and so on upwards. It goes no higher than a call at which `stopsAt` holds.
 */
function searchFor(affects: (survival: Survival, spot: Spot) => boolean, stopsAt: (spot: Spot) => boolean) {
  const placeFor = (spot: Spot) => {
    for (const each of spotsAround(spot)) {
      const found = survivalsIn(each.unit).find((survival) => survival.to <= each.index && affects(survival, each));
      if (found || stopsAt(each)) return { found: found?.place, next: [] };
    }
    return { found: undefined, next: [outerDefinition(spot.unit)] };
  };
  const searchCallers = searchOfCallers((project, definition) => {
    const leads = callersOf(project, definition).calls.map(placeFor);
    return { found: leads.find(({ found }) => found)?.found, next: leads.flatMap(({ next }) => next) };
  });
  return (site: Spot): string | undefined => {
    const { found, next } = placeFor(site);
    return found ?? searchCallers(site.unit.project, next[0]).next().value;
  };
}

/** Whether a token is in a branch that uses the GPU, and that `since` is not in. The failure may have decided that. */
function isInBranchForGpu({ unit, index }: Spot, since?: Step): boolean {
  const step = unit.body.flow.stepAt(index);
  const shared = since ? guardsOf(since) : [];
  const guards = step ? guardsOf(step).filter((guard) => guard.kind !== 'loop' && !shared.includes(guard)) : [];
  return guards.some((guard) => guardsUsingGpu(unit).has(guard));
}

const followsReturn = ({ unit, index }: Spot, since: number) =>
  unit.body.flow.steps.some(({ kind, from, to }) => kind === 'return' && from > since && to < index);

/** Whether a token can be reached after a survived failure. */
function isReachedAfter({ step, leaves }: Survival, { unit, index }: Spot): boolean {
  const goal = unit.body.flow.stepAt(index);
  return !leaves && (!step || hasPath(step, (each) => each === goal));
}

const runsDespite = (survival: Survival, spot: Spot) =>
  isReachedAfter(survival, spot) && !isInBranchForGpu(spot, survival.step);

// e = cudaMalloc(&p, n); HERE; if (e) on_cpu();
const findUntested = searchFor(
  ({ testedAt }, { index }) => index < testedAt,
  () => false,
);

// if (cudaMalloc(&p, n)) has_failed = true; HERE;
const findFlagged = searchFor(
  (survival, spot) => survival.isFlagged && runsDespite(survival, spot) && !followsReturn(spot, survival.from),
  (spot) => isInBranchForGpu(spot) || followsReturn(spot, 0),
);

// if (cudaGetLastError()) warn(); cudaFree(HERE);
const findCleanedUp = searchFor(runsDespite, (spot) => isInBranchForGpu(spot) || comesWithWork(spot));

// if (has_gpu()) on_gpu(); else on_cpu(); HERE;
const findFallback = searchFor(
  (survival, spot) => isReachedAfter(survival, spot) && !comesWithWork(spot, survival.from),
  comesWithWork,
);

export function whyFollowsFailure(unit: Unit, site: Call | LaunchSite): string | undefined {
  const spot = { unit, index: site.from };
  const pending = findUntested(spot) ?? findFlagged(spot);
  if (pending) return `the program deals with a failure at ${pending} only later, and this would fail too`;
  if ('chevrons' in site) return undefined;
  const place = findFallback(spot) ?? (kindOf(site.target) === 'release' ? findCleanedUp(spot) : undefined);
  return place && `the program goes on if the call at ${place} fails, so this one may also run without a GPU`;
}
