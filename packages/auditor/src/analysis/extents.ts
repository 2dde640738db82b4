// The size of a launch's grid or block along one axis.
import { isName } from '@cuguard/cuda-source';
import { assignmentsIn } from './assignments.ts';
import { type Value, argumentFor } from './kernel-launches.ts';
import { macrosAt } from './meanings.ts';

const LONGEST_CHAIN = 8;
const CAST = /^(?:static_cast|u?int\w*|unsigned|size_t)$/;

export const AXES = ['x', 'y', 'z'];

/** Without the parentheses and casts around it. */
function bare(value: Value): Value {
  const { tokens } = value.unit.body;
  const { from, to } = value;
  const opener = CAST.test(tokens.at(from)) ? tokens.argumentsOf(from) : from;
  if (tokens.at(opener) !== '(') return value;
  if (tokens.partner(opener) === to - 1) return bare({ ...value, ...tokens.inside(opener) });
  const isCast = opener === from && tokens.slice(tokens.inside(from)).every((word) => CAST.test(word));
  return isCast ? bare({ ...value, from: tokens.skip(from) }) : value;
}

/** What a variable was last set to, what a macro stands for, or what a helper's parameter was given. */
function sourceOf(value: Value): Value | undefined {
  const { unit, from, to } = value;
  const { tokens, outermost } = unit.body;
  if (to !== from + 1 || !isName(tokens.at(from))) return undefined;
  const last = outermost.family
    .flatMap(assignmentsIn)
    .findLast((each) => each.name === tokens.at(from) && each.value.to <= from && tokens.at(each.at + 1) !== '.');
  if (last) return last.adds ? undefined : { ...value, ...last.value };
  const [macro, other] = macrosAt(unit, from);
  const [definition] = macro && !other && !macro.takesArguments ? unit.project.unitsOf(macro) : [];
  return definition ? { unit: definition, from: definition.body.from, to: definition.body.to } : argumentFor(value);
}

/** An expression, and each earlier one that it is known to equal. */
export function equalsOf(value: Value): Value[] {
  const all: Value[] = [];
  for (let each: Value | undefined = value; each && all.length < LONGEST_CHAIN; each = sourceOf(bare(each)))
    all.push(bare(each));
  return all;
}

export const spell = (value: Value): string => value.unit.body.tokens.spell(value);

/** Undefined unless it is a constant. */
export function numberOf(value: Value): number | undefined {
  const digits = /^\d+(?=[uUlL]*$)/.exec(spell(equalsOf(value).at(-1) ?? value))?.[0];
  return digits === undefined ? undefined : Number(digits);
}

/** The expression for one axis of a grid or a block, or 1 if that axis is left out. Undefined if it cannot be seen. */
export function extentOf(shape: Value, axis: string): Value | 1 | undefined {
  const forms = equalsOf(shape);
  for (const form of forms) {
    const { tokens, outermost } = form.unit.body;
    const set = outermost.family
      .flatMap(assignmentsIn)
      .findLast(({ at, value }) => tokens.match(at, spell(form), '.', axis) && value.to <= form.from);
    if (set) return { ...form, ...set.value };
  }
  const last = forms.at(-1) ?? shape;
  const { tokens } = last.unit.body;
  const opener = last.from + (tokens.at(last.from) === 'dim3' ? 1 : 0);
  const isList = /^[({]$/.test(tokens.at(opener)) && tokens.partner(opener) === last.to - 1;
  const parts = tokens.split(isList ? tokens.inside(opener) : last);
  // A single name or call that was not written into a dim3 may be a dim3 itself.
  const mayBeShape =
    !isList && parts.length === 1 && tokens.at(last.from - 2) !== 'dim3' && tokens.at(last.from - 3) !== 'dim3';
  if (mayBeShape && axis !== 'x' && !/^\d|[-+*/](?!>)/.test(spell(last))) return undefined;
  const part = parts[AXES.indexOf(axis)];
  return part ? { ...last, ...part } : 1;
}
