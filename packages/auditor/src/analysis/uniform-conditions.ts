// Conditions on threadIdx that the size of the block makes the same for all its threads.
import type { Span } from '@cuguard/cuda-source';
import { parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { equalsOf, extentOf, numberOf, spell } from './extents.ts';
import type { KernelLaunch, Value } from './kernel-launches.ts';
import { originsIn } from './origins.ts';

const MIRRORED: Record<string, string> = { '<': '>', '>': '<', '<=': '>=', '>=': '<=' };

const axisOf = (value: Value) => /^threadIdx\.(\w)$/.exec(spell(equalsOf(value).at(-1) ?? value))?.[1];

/** Whether every thread's index along an axis is below `limit`, or at most that if it `includesLimit`. */
function staysBelow(launch: KernelLaunch, axis: string, limit: Value, includesLimit: boolean): boolean {
  const size = extentOf(launch.block, axis);
  const last = equalsOf(limit).at(-1) ?? limit;
  if (spell(last) === `blockDim.${axis}`) return true;
  if (size === undefined || size === 1) return size === 1;
  const parameters = parameterNames(limit.unit.body);
  const given = launch.arguments[parameters.indexOf(spell(last))];
  const [threads, bound] = [numberOf(size), numberOf(given ?? limit)];
  if (threads !== undefined && bound !== undefined) return threads <= bound + (includesLimit ? 1 : 0);
  const sizes = equalsOf(size).map(spell);
  if (equalsOf(given ?? limit).some((each) => sizes.includes(spell(each)))) return true;
  // A limit that the kernel works out from its parameters, and a block that is sized at run time, are most likely the same.
  const isWorkedOut = !given && last.unit.body.tokens.slice(last).some((word) => parameters.includes(word));
  return threads === undefined && isWorkedOut;
}

function isUniformTerm(unit: Unit, term: Span, launch: KernelLaunch): boolean {
  const { tokens } = unit.body;
  const { thread, parts } = originsIn(unit.body)(term);
  const hasOneThread = (part: string) => {
    const size = extentOf(launch.block, part.slice(-1));
    return size === 1 || (size !== undefined && numberOf(size) === 1);
  };
  if (!thread || parts.filter((part) => part.startsWith('threadIdx.')).every(hasOneThread)) return true;
  const at = tokens.outermost(term).find((index) => Object.hasOwn(MIRRORED, tokens.at(index)));
  if (at === undefined) return false;
  const [left, right] = [
    { unit, from: term.from, to: at },
    { unit, from: at + 1, to: term.to },
  ];
  const [index, limit, operator] = axisOf(left) ? [left, right, tokens.at(at)] : [right, left, MIRRORED[tokens.at(at)]];
  const axis = axisOf(index);
  const isLimitShared = !originsIn(unit.body)(limit).thread;
  return axis !== undefined && isLimitShared && staysBelow(launch, axis, limit, operator === '<=' || operator === '>');
}

/** Whether all threads of a block of this launch take the same branch. */
export function isUniform(unit: Unit, condition: Span, launch: KernelLaunch): boolean {
  const { tokens } = unit.body;
  if (tokens.at(condition.from) === '(' && tokens.partner(condition.from) === condition.to - 1)
    return isUniform(unit, tokens.inside(condition.from), launch);
  const terms = tokens.split(condition, '||').flatMap((each) => tokens.split(each, '&&'));
  return terms.length > 1
    ? terms.every((term) => isUniform(unit, term, launch))
    : isUniformTerm(unit, condition, launch);
}
