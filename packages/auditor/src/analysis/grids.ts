// How the numbers between a launch's chevrons were worked out.
import { type Body, type Span, isName, lastUpTo } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../maps.ts';
import { type Assignment, assignmentsIn } from './assignments.ts';

const MOST_FORMS = 20;
const ROUNDS_UP = /ceil|div_?(?:round_?)?up|round_?up|^cdiv$/i;

const assignmentsByName = oncePer(
  (body: Body) => body,
  (body) => {
    const byName = new Map<string, Assignment[]>();
    for (const each of assignmentsIn(body)) addTo(byName, each.name, each);
    return byName;
  },
);

/** An expression and, if it is a variable or a list of them, the values that those were last given. */
export function formsOf(body: Body, expression: Span): Span[] {
  const { tokens } = body;
  const forms = [expression];
  for (const form of forms) {
    const list = tokens.match(form.from, 'dim3', '(') ? tokens.inside(form.from + 1) : form;
    for (const { from, to } of forms.length < MOST_FORMS ? tokens.split(list) : []) {
      const all = (to === from + 1 && isName(tokens.at(from)) && assignmentsByName(body).get(tokens.at(from))) || [];
      const last = lastUpTo(all, from - 1, ({ value }) => value.to);
      // A dim3 may have been set an axis at a time.
      for (const { value } of all.slice(Math.max(0, last - (all[last]?.adds ? 2 : 0)), last + 1)) forms.push(value);
    }
  }
  return forms;
}

/** What an expression divides by, rounding up, as in "(n + size - 1) / size" and "ceil_div(n, size)". */
export function roundingDivisors(body: Body, expression: Span): string[] {
  const { tokens } = body;
  const divisors: string[] = [];
  for (const { from, to } of formsOf(body, expression)) {
    const hasCeiling = tokens.slice({ from, to }).some((word) => ROUNDS_UP.test(word));
    for (let index = from; index < to; index++) {
      const opener = ROUNDS_UP.test(tokens.at(index)) ? tokens.argumentsOf(index) : -1;
      const second = opener < 0 ? undefined : tokens.split(tokens.inside(opener))[1];
      if (second) divisors.push(tokens.spell(second));
      if (tokens.at(index) !== '/') continue;
      const end = tokens.at(index + 2) === '.' ? index + 4 : tokens.skip(index + 1);
      const isPadded =
        tokens.at(index - 1) === ')' && tokens.slice(tokens.inside(tokens.partner(index - 1))).includes('+');
      if (hasCeiling || isPadded || tokens.at(end) === '+')
        divisors.push(tokens.spell({ from: index + 1, to: end }).replace(/\.x$/, ''));
    }
  }
  return divisors;
}
