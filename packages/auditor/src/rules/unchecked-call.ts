import { lastErrorAfter } from '../analysis/after-call.ts';
import { overwrittenEachPass } from '../analysis/loops.ts';
import { evaluationAt } from '../analysis/repeats.ts';
import type { Call } from '../analysis/sites.ts';
import { fateOf } from '../analysis/status.ts';
import { type Fate, setsLastError } from '../fate.ts';
import type { Finding } from '../finding.ts';
import type { Unit } from '../project/project.ts';
import { asBrokenChecks, debugOnlyCheck } from './broken-check.ts';
import { type Rule, type Verdict, findingOf } from './rule.ts';

export const uncheckedCall: Rule = {
  id: 'unchecked-call',
  level: 'error',
  summary: 'The status of a CUDA call is lost.',
};

/** A test after a loop sees only the status of its last pass. */
function fateInLoop(unit: Unit, call: Call): Fate {
  const fate = fateOf(unit, call);
  const variable = fate.kind === 'checked' || fate.kind === 'returned' ? overwrittenEachPass(unit, call) : undefined;
  return variable
    ? { kind: 'lost', how: `is stored in ${variable}, which the loop's next pass overwrites before any test` }
    : fate;
}

export function judgeCall(unit: Unit, call: Call): Verdict {
  const { source, body } = unit;
  const fate = fateInLoop(unit, call);
  // Peeking twice changes nothing.
  const repeats = call.target === 'cudaPeekAtLastError' ? [] : evaluationAt(unit, call.from).flaws;
  const verdict = (findings: Finding[], more?: Partial<Verdict>) => ({
    site: call,
    findings: [...findings, ...asBrokenChecks(repeats)],
    ...more,
  });
  if (fate.kind === 'broken') return verdict(asBrokenChecks(fate.flaws));
  if (fate.kind === 'debug') return verdict(asBrokenChecks([debugOnlyCheck(unit, call, fate.at, fate.by)]));
  if (fate.kind !== 'lost') return verdict([], { isUnclear: fate.kind === 'unclear' });

  const after = call.library === 'runtime' ? lastErrorAfter(unit, call.step) : undefined;
  const isDeliberateClear = call.target === 'cudaGetLastError' && !fate.how;
  const onlyDescribes = /^cuGetError(?:Name|String)$/.test(call.target); // a failure that is being reported
  if (isDeliberateClear || onlyDescribes || (after === 'check' && setsLastError(call))) return verdict([]);
  const problem = source.problem(body, call, `the status of ${call.name} ${fate.how ?? 'is discarded'}`);
  const doubt = after === 'clear' ? 'the last error is cleared after it, so it may be meant to fail' : undefined;
  return verdict([findingOf(uncheckedCall, problem)], { doubt });
}

export function judgeOwnCall(unit: Unit, call: Call): Verdict {
  const doubt = `${call.name} is the repository's own, so its failure may be one that the program expects`;
  return { ...judgeCall(unit, call), doubt };
}
