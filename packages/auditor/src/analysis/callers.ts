// Whether a launch that its own function leaves unchecked is checked further up, on every way that leads to it.
import type { Span } from '@cuguard/cuda-source';
import type { Problem } from '../finding.ts';
import { oncePer, remember } from '../maps.ts';
import { type Project, type Unit, isShared } from '../project/project.ts';
import { type Carrier, type Gap, type Leads, leadsAfter, leadsOf } from './leads.ts';
import { isMethod } from './meanings.ts';

/** `way` leads from the launch to where the search failed. */
export type CentralCheck = { isChecked: true; flaws: Problem[] } | { isChecked: false; way: Gap[] };

const memoryOf = oncePer(
  (project: Project) => project,
  () => new Map<string, Leads>(),
);

function keyOf(carrier: Carrier): string {
  return carrier.kind === 'variable'
    ? carrier.name
    : `${carrier.kind} ${carrier.definition.offset} ${carrier.definition.file}`;
}

/** Whether only its own file could call it. Even a static method may be called by a template from outside. */
function isPrivate(project: Project, carrier: Carrier): boolean {
  return (
    carrier.kind !== 'variable' &&
    carrier.kind !== 'result' &&
    !isShared(carrier.definition) &&
    !isMethod(project, carrier.definition)
  );
}

/** It visits each function once, so neither the depth of the calls nor a recursion limits it. */
export function centralCheckOf(unit: Unit, launch: Span): CentralCheck {
  const { project } = unit;
  if (project.hasDeclaredCheck(unit.source.path)) return { isChecked: true, flaws: [] };
  const cameFrom = new Map<Leads, { leads: Leads; via: Gap } | undefined>([[leadsAfter(unit, launch), undefined]]);
  const unchecked = (last: Leads, gap: Gap): CentralCheck => {
    const way = [gap];
    for (let link = cameFrom.get(last); link; link = cameFrom.get(link.leads)) way.unshift(link.via);
    return { isChecked: false, way: way[0]?.kind === 'call' ? way.slice(1) : way }; // without the launch itself
  };
  for (const leads of cameFrom.keys()) {
    if (leads.gap) return unchecked(leads, leads.gap);
    for (const { carrier, via } of leads.next) {
      const further = remember(memoryOf(project), keyOf(carrier), () => leadsOf(project, carrier));
      const isUsed =
        further.gap ?? (further.meetsCheck || further.next.some((each) => keyOf(each.carrier) !== keyOf(carrier)));
      if (!isUsed && !isPrivate(project, carrier)) return unchecked(leads, via);
      if (!cameFrom.has(further)) cameFrom.set(further, { leads, via });
    }
  }
  const all = [...cameFrom.keys()];
  if (!all.some(({ meetsCheck }) => meetsCheck)) return { isChecked: false, way: [] };
  return { isChecked: true, flaws: all.flatMap(({ flaws }) => flaws) };
}
