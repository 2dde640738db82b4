// broken-check for a macro that is given a function by name and drops its status, as in WRAP(cub::DeviceScan::InclusiveSum, in, out).
import { positionAmong } from '../analysis/expression.ts';
import { bestOf } from '../analysis/fate.ts';
import { macrosAt } from '../analysis/meanings.ts';
import { statusFunctionAt } from '../analysis/sites.ts';
import { Trail } from '../analysis/status.ts';
import { brokenCheck, expansionsOf } from '../analysis/wrappers.ts';
import { lastErrorAfter } from '../analysis/after-call.ts';
import type { Finding } from '../finding.ts';
import { startOfName } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';

/** Whether a macro calls one of its parameters somewhere, and does nothing with the result. */
function dropsResult(macro: Unit, position: number): boolean {
  const { tokens, flow } = macro.body;
  return expansionsOf(macro, position).some((from) => {
    const [opener, step] = [tokens.argumentsOf(from), flow.stepAt(from)];
    if (opener < 0 || !step || lastErrorAfter(macro, step) === 'check') return false;
    return bestOf(new Trail(macro, tokens.offset(from)).ofValue({ from, to: tokens.skip(opener) })).kind === 'lost';
  });
}

export function passedFunctions(unit: Unit): Finding[] {
  const { project, body } = unit;
  const { tokens } = body;
  const findings: Finding[] = [];
  body.forEachToken((_, index) => {
    const opener = tokens.enclosing(index);
    const next = tokens.at(index + 1);
    const name = (next === ',' || next === ')') && tokens.at(opener) === '(' && statusFunctionAt(unit, index);
    if (!name) return;
    const position = positionAmong(tokens, opener, startOfName(tokens, index));
    const macros = macrosAt(unit, opener - 1).flatMap((each) => (each.takesArguments ? project.unitsOf(each) : []));
    if (macros.every((macro) => dropsResult(macro, position)))
      findings.push(
        ...macros.map((macro) =>
          brokenCheck(macro, `drops the status of the function that it is given, such as ${name}`),
        ),
      );
  });
  return findings;
}
