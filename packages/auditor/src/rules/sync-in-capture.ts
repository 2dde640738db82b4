import { guardsOf } from '@cuguard/cuda-source';
import { type Call, sitesOf } from '../analysis/sites.ts';
import type { Problem } from '../finding.ts';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import type { Rule } from './rule.ts';

export const syncInCapture: Rule = {
  id: 'sync-in-capture',
  level: 'warning',
  summary: 'A call that a stream capture forbids is made during one.',
  checkBody,
};

const WAITS_FOR_ALL = /^(?:cuda(?:Device|Thread)|cuCtx)Synchronize$/;
const WAITS_FOR_STREAM = /^cu(?:da)?Stream(?:Synchronize|Query)$/;
const NEEDS_RELAXED_MODE = /^cuda(?:Malloc(?:Host|Managed|Pitch)?|HostAlloc|Free(?:Host)?)$|^cuMem(?:Alloc|Free)$/;

/** Whether a file may have streams that the default stream does not wait for. */
const mayBeApart = oncePer(
  (source: Source) => source,
  ({ code }) => /NonBlocking|NON_BLOCKING|PER_THREAD/.test(code.text),
);

/** Completes "CALL ...", if it is certain to fail in the capture that `begin` starts. */
function offence({ source, body: { tokens } }: Unit, begin: Call, call: Call): string | undefined {
  const spelled = (of: Call, position: number) => tokens.spell(of.arguments.at(position) ?? { from: 0, to: 0 });
  if (WAITS_FOR_ALL.test(call.target)) return 'waits for the whole device';
  if (WAITS_FOR_STREAM.test(call.target) && spelled(call, 0) === spelled(begin, 0))
    return 'waits for the captured stream';
  const isStrict = /(?:global|thread_?local)$/i.test(spelled(begin, -1));
  if (!isStrict) return undefined;
  if (NEEDS_RELAXED_MODE.test(call.target)) return 'is not allowed, unless the mode is relaxed,';
  return call.target === 'cudaMemcpy' && !mayBeApart(source) ? 'waits on the default stream' : undefined;
}

function checkBody(unit: Unit): Problem[] {
  const { source, body } = unit;
  const problems: Problem[] = [];
  let open: { begin: Call; problems: Problem[] } | undefined;
  for (const call of sitesOf(unit).calls) {
    if (/StreamBeginCapture/.test(call.target)) open = { begin: call, problems: [] };
    else if (/ExchangeStreamCaptureMode/.test(call.target)) open = undefined;
    else if (/StreamEndCapture/.test(call.target)) {
      problems.push(...(open?.problems ?? []));
      open = undefined;
    } else if (open) {
      const { begin } = open;
      // If the capture is optional, the call must be under the same condition.
      const around = guardsOf(call.step);
      const isCertain = guardsOf(begin.step).every((guard) => around.includes(guard));
      const words = isCertain ? offence(unit, begin, call) : undefined;
      if (!words) continue;
      const message = `${call.name} ${words} during the capture that begins on line ${source.lineOf(body, begin.from)}, and so invalidates it`;
      open.problems.push(source.problem(body, call, message));
    }
  }
  return problems;
}
