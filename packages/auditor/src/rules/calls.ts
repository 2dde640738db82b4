// unchecked-call, and broken-check for whatever a call's status is given to.
import { calleesAround } from '../analysis/expression.ts';
import { lastErrorAfter } from '../analysis/after-call.ts';
import { type Fate, setsLastError } from '../analysis/fate.ts';
import { overwrittenEachPass } from '../analysis/loops.ts';
import { evaluationAt } from '../analysis/repeats.ts';
import type { Call } from '../analysis/sites.ts';
import { fateOf } from '../analysis/status.ts';
import type { Finding } from '../finding.ts';
import type { Unit } from '../project/project.ts';
import type { Verdict } from './verdict.ts';

function debugFinding({ source, body }: Unit, call: Call, at: number, by: 'assert' | '#if'): Finding {
  const name = body.tokens.at(at);
  const holdsCall = calleesAround(body.tokens, call.from, call.step).includes(at);
  const message =
    by === '#if'
      ? `the status of ${call.name} is tested only in debug builds`
      : holdsCall
        ? `${name} vanishes under NDEBUG, and the call of ${call.name} with it`
        : `the status of ${call.name} is tested only by ${name}, which vanishes under NDEBUG`;
  const to = by === 'assert' ? body.tokens.skip(at + 1) : at + 1;
  return source.finding('broken-check', body, { from: at, to }, message);
}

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
  const repeats = call.target === 'cudaPeekAtLastError' ? [] : evaluationAt(unit, call.from).findings;
  const verdict = (findings: Finding[], more?: Partial<Verdict>) => ({
    site: call,
    findings: [...findings, ...repeats],
    ...more,
  });
  if (fate.kind === 'broken') return verdict(fate.findings);
  if (fate.kind === 'debug') return verdict([debugFinding(unit, call, fate.at, fate.by)]);
  if (fate.kind !== 'lost') return verdict([], { isUnclear: fate.kind === 'unclear' });

  const after = call.library === 'runtime' ? lastErrorAfter(unit, call.step) : undefined;
  const isDeliberateClear = call.target === 'cudaGetLastError' && !fate.how;
  const onlyDescribes = /^cuGetError(?:Name|String)$/.test(call.target); // a failure that is being reported
  if (isDeliberateClear || onlyDescribes || (after === 'check' && setsLastError(call))) return verdict([]);
  const finding = source.finding(
    'unchecked-call',
    body,
    call,
    `the status of ${call.name} ${fate.how ?? 'is discarded'}`,
  );
  const doubt = after === 'clear' ? 'the last error is cleared after it, so it may be meant to fail' : undefined;
  return verdict([finding], { doubt });
}

export function judgeOwnCall(unit: Unit, call: Call): Verdict {
  const doubt = `${call.name} is the repository's own, so its failure may be one that the program expects`;
  return { ...judgeCall(unit, call), doubt };
}
