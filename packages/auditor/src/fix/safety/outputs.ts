// Whether a program can notice a failure in what the call should have written, as in "cudaMalloc(&p, n); if (!p) ...".
import { type Body, type Span, guardsOf, isName } from '@cuguard/cuda-source';
import { type Assignment, assignmentsIn } from '../../analysis/assignments.ts';
import { type Call, sitesOf } from '../../analysis/sites.ts';
import { occurrencesIn } from '../../analysis/variables.ts';
import { oncePer } from '../../maps.ts';
import type { Unit } from '../../project/project.ts';
import { kindOf, readOnlyParameters } from './call-kinds.ts';
import { endingOf } from './endings.ts';
import { placeOf } from './names.ts';
import { followVariable } from './sightings.ts';
import { declarationOf, pathAt } from './variables.ts';

const BLANK_VALUE = /^\{?(?:-1|[0.]*[fu]?|NULL|nullptr)\}?$/;

/** The first name in an argument that is in no cast. */
function variableIn({ tokens }: Body, { from, to }: Span): number | undefined {
  for (let index = from; index < to; index++) {
    const word = tokens.at(index);
    if (word.endsWith('_cast')) index = Math.max(index, tokens.anglePartner(index + 1));
    else if (word === '(' && /^[\w&(]/.test(tokens.at(tokens.skip(index))) && tokens.skip(index) < to)
      index = tokens.partner(index);
    else if (isName(word) || word === 'this') return /^(?:NULL|nullptr)$/.test(word) ? undefined : index;
  }
  return undefined;
}

interface Exposure {
  /** The output's name. */
  name: string;
  seenAt: string;
  isLocal?: boolean;
}

function exposureOfArgument(unit: Unit, call: Call, argument: Span, isHandle: boolean): Exposure | undefined {
  const { body } = unit;
  const index = variableIn(body, argument);
  if (index === undefined) return undefined;
  const path = pathAt(body.tokens, index);
  const name = body.tokens.at(path.last);
  const declaration = declarationOf(body, index);
  const isAddress = body.tokens.slice({ from: argument.from, to: index }).includes('&');
  const isCallers =
    kindOf(call.target) === 'read' && declaration?.isParameter && readOnlyParameters(call.target).length > 0;
  if (!isAddress && !declaration?.isArray)
    return isHandle || isCallers ? { name, seenAt: placeOf({ unit, index }), isLocal: true } : undefined;
  // A variable that had no value before holds nothing that a program could test.
  const isFirstWrite =
    occurrencesIn(body)
      .get(body.tokens.at(index))
      ?.filter((at) => at < call.from).length === 1;
  if (!isHandle && declaration?.isBlank && isFirstWrite) return undefined;
  const isDefault = (each: Assignment) =>
    each.name === name && each.at < call.from && !BLANK_VALUE.test(body.tokens.spell(each.value));
  const preset = kindOf(call.target) === 'read' ? assignmentsIn(body).find(isDefault) : undefined;
  if (preset) return { name, seenAt: placeOf({ unit, index: preset.at }) };
  const seen = followVariable({ unit, index }, { isHandle, subscripts: isAddress ? 0 : 1, depth: 0 });
  return seen && { name, ...seen, isLocal: declaration !== undefined && path.last === path.from };
}

function exposureOf(unit: Unit, call: Call): Exposure | undefined {
  const kind = kindOf(call.target);
  if (kind === undefined || kind === 'release' || /Memcpy|Memset/.test(call.target)) return undefined;
  if (call.name !== call.target && kind === 'create')
    return { name: 'its result', seenAt: placeOf({ unit, index: call.from }) };
  const readsBack = ({ from, target }: Call) => from > call.from && target === 'cudaGetDevice';
  const getter = call.target === 'cudaSetDevice' ? sitesOf(unit).calls.find(readsBack) : undefined;
  if (getter) return { name: 'cudaGetDevice', seenAt: placeOf({ unit, index: getter.from }) };
  const isReadOnly = readOnlyParameters(call.target);
  const first = isReadOnly.length > 0 ? isReadOnly.indexOf(false) : 0;
  return call.arguments
    .map((argument, position) => {
      const isHandle =
        position === first && (kind === 'create' || /Pointer|Address|^cuModule|Capture/.test(call.target));
      return isReadOnly[position] ? undefined : exposureOfArgument(unit, call, argument, isHandle);
    })
    .find(Boolean);
}

/** The calls in a body whose failure the program may notice in their outputs. */
const exposuresIn = oncePer(
  ({ body }: Unit) => body,
  (unit) => {
    const unchecked = sitesOf(unit).calls.filter((call) => endingOf(unit, call) === 'ignored');
    return unchecked.flatMap((call) => {
      const exposure = exposureOf(unit, call);
      return exposure ? [{ call, ...exposure }] : [];
    });
  },
);

/** Whether an `if` further on in the same function sees the failure. */
export function hasTestedOutput(unit: Unit, call: Call): boolean {
  const { tokens, flow } = unit.body;
  const name = exposuresIn(unit).find((each) => each.call === call)?.name ?? '';
  return flow.steps.some((step) => step.kind === 'if' && step.from > call.from && tokens.slice(step).includes(name));
}

/** The members and globals that a failed allocation in this file may leave null on purpose. */
const optionalIn = oncePer(
  ({ source }: Unit) => source,
  (unit) =>
    unit.source.bodies
      .flatMap((body) => exposuresIn({ ...unit, body }))
      .filter(({ call, isLocal }) => kindOf(call.target) === 'create' && !isLocal),
);

/** As in "cudaMalloc(&p, n); cudaMemset(p, 0, n); return p;". */
function optionalInput(unit: Unit, site: Call): Exposure | undefined {
  const { tokens } = unit.body;
  if (kindOf(site.target) === 'release') return undefined;
  const earlier = exposuresIn(unit).filter(({ call }) => call.from < site.from && kindOf(call.target) === 'create');
  const tested = guardsOf(site.step).flatMap(({ kind, condition }) => (kind === 'if' ? tokens.slice(condition) : []));
  const words = tokens.slice(site);
  return [...earlier, ...optionalIn(unit)].find(({ name }) => words.includes(name) && !tested.includes(name));
}

export function whyOutputIsTested(unit: Unit, site: Call): string | undefined {
  const own = exposuresIn(unit).find(({ call }) => site.from <= call.from && call.to <= site.to);
  if (own) return `${own.name} may show a failure to the program (see ${own.seenAt}), which may be meant to go on`;
  const input = optionalInput(unit, site);
  return input && `it uses ${input.name}, which an allocation may be meant to leave null (see ${input.seenAt})`;
}
