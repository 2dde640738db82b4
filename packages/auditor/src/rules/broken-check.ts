// Most broken checks are met while a call or a launch is judged. The two kinds that are not have their own search here.
import { lastErrorAfter } from '../analysis/after-call.ts';
import { expansionsOf, flawIn } from '../analysis/definitions.ts';
import { calleesAround, positionAmong } from '../analysis/expression.ts';
import { macrosAt } from '../analysis/meanings.ts';
import { evaluationIn } from '../analysis/repeats.ts';
import { type Call, statusFunctionAt } from '../analysis/sites.ts';
import { Trail } from '../analysis/status.ts';
import { fatesGivenTo } from '../analysis/wrappers.ts';
import { bestOf } from '../fate.ts';
import type { Finding, Problem } from '../finding.ts';
import { parameterNames, startOfName } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';
import { type Rule, findingOf } from './rule.ts';

export const brokenCheck: Rule = {
  id: 'broken-check',
  level: 'error',
  summary: 'A check drops the status, repeats the call, or is only in debug builds.',
  checkBody: (unit) => [...unusedCheck(unit), ...passedFunctions(unit)],
};

export const asBrokenChecks = (flaws: Problem[]): Finding[] => flaws.map((flaw) => findingOf(brokenCheck, flaw));

/** The flaws of a macro or function, were it given a call. `setsLastError` is whether that call does. */
export function flawsOf(project: Unit['project'], definitions: Definition[], setsLastError: boolean): Problem[] {
  const fates = fatesGivenTo(project, definitions, 0).map((fate) =>
    fate.kind === 'lastError' && !setsLastError ? fate.otherwise : fate,
  );
  return [
    ...fates.flatMap((fate) => (fate.kind === 'broken' ? fate.flaws : [])),
    ...definitions.flatMap((definition) => evaluationIn(project, definition, 0).flaws),
  ];
}

/** A macro that nothing here uses, as in a library's header, if it is plainly meant for a status. */
function unusedCheck({ project, source, body }: Unit): Problem[] {
  if (body.kind !== 'macro' || project.mentioners(body.name).length > 0) return [];
  const [parameter = '', ...others] = parameterNames(body);
  const spelled = body.tokens.spell(body).replaceAll(`(${parameter})`, ` ${parameter} `);
  const name = parameter.replace(/\W/g, '\\$&');
  const meetsSuccess = new RegExp(
    String.raw`\b${name} ?[!=]=cudaSuccess|cudaSuccess[!=]= ?${name}\b|cudaError(?:_t)? \w+= ?${name}\b`,
  );
  const isForCall =
    /check|safe/i.test(body.name) && /^(?:call|expr|stmt|func|fn|ans)/.test(parameter) && /cu|gpu/i.test(body.name);
  const isForStatus = parameter && others.length === 0 && (isForCall || meetsSuccess.test(spelled));
  return isForStatus && !/^(?:e|err\w*|status|code|res\w*)$/.test(parameter)
    ? flawsOf(project, project.visible(body.name, source.path), true)
    : [];
}

/** Whether a macro calls one of its parameters somewhere, and does nothing with the result. */
function dropsResult(macro: Unit, position: number): boolean {
  const { tokens, flow } = macro.body;
  return expansionsOf(macro, position).some((from) => {
    const [opener, step] = [tokens.argumentsOf(from), flow.stepAt(from)];
    if (opener < 0 || !step || lastErrorAfter(macro, step) === 'check') return false;
    return bestOf(new Trail(macro, tokens.offset(from)).ofValue({ from, to: tokens.skip(opener) })).kind === 'lost';
  });
}

/** A macro that is given a function by name and drops its status, as in WRAP(cub::DeviceScan::InclusiveSum, in, out). */
function passedFunctions(unit: Unit): Problem[] {
  const { project, body } = unit;
  const { tokens } = body;
  const flaws: Problem[] = [];
  body.forEachToken((_, index) => {
    const opener = tokens.enclosing(index);
    const next = tokens.at(index + 1);
    const name = (next === ',' || next === ')') && tokens.at(opener) === '(' && statusFunctionAt(unit, index);
    if (!name) return;
    const position = positionAmong(tokens, opener, startOfName(tokens, index));
    const macros = macrosAt(unit, opener - 1).flatMap((each) => (each.takesArguments ? project.unitsOf(each) : []));
    if (macros.every((macro) => dropsResult(macro, position)))
      flaws.push(
        ...macros.map((macro) => flawIn(macro, `drops the status of the function that it is given, such as ${name}`)),
      );
  });
  return flaws;
}

/** The problem with a call whose status is tested by the token `at`, which a release build leaves out. */
export function debugOnlyCheck({ source, body }: Unit, call: Call, at: number, by: 'assert' | '#if'): Problem {
  const name = body.tokens.at(at);
  const holdsCall = calleesAround(body.tokens, call.from, call.step).includes(at);
  const message =
    by === '#if'
      ? `the status of ${call.name} is tested only in debug builds`
      : holdsCall
        ? `${name} vanishes under NDEBUG, and the call of ${call.name} with it`
        : `the status of ${call.name} is tested only by ${name}, which vanishes under NDEBUG`;
  const to = by === 'assert' ? body.tokens.skip(at + 1) : at + 1;
  return source.problem(body, { from: at, to }, message);
}
