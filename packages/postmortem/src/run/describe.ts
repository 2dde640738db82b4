import { count, printable } from '@cuguard/core';
import { describeStops } from '../dump/describe.ts';
import { shortName, stemOf } from '../dump/names.ts';
import { describeDamage } from '../fence/describe.ts';
import { summariseFence } from '../fence/summary.ts';
import { placeLines, processLines } from '../host/describe.ts';
import { firstLines, grouped, labelled, paragraphs, section, shapeOf } from '../wording.ts';
import type { DumpedProcess, FailedCall, RunReport } from './format.ts';

const MOST_GROUPS = 8;
const MOST_FAILURES = 20;

/** `alike` all failed in the same way, and the first speaks for them. */
function describeAlike([first, ...alike]: DumpedProcess[]): string {
  if (!first) return '';
  const lines = processLines([first, ...alike]);
  const { guard, problem, stops } = first;
  if (!guard)
    return problem ? section('cuguard: the GPU was stopped', [...lines, problem]) : describeStops(stops, lines);
  // A guard ends its kernel with a failed assertion. A program that was built with cuguard 0.1 ends it with a trap.
  const others = stops.filter(({ kind }) => kind !== 'assertion' && kind !== 'trap');
  return paragraphs(section(guard.message, lines), others.length > 0 && describeStops(others));
}

function groupsOf(processes: DumpedProcess[]): DumpedProcess[][] {
  const groups = new Map<string, DumpedProcess[]>();
  for (const each of processes) {
    const places = each.stops.map(({ kind, symbol, frames, launches }) => [
      kind,
      symbol,
      frames,
      launches.map(({ file, line }) => [file, line]),
    ]);
    const key = JSON.stringify([places, each.problem, each.guard?.facts.file, each.guard?.facts.line]);
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()];
}

function headlineOf({ call, kernel }: FailedCall): string {
  if (call === 'cuGraphLaunch') return 'the launch of a graph was refused';
  if (call === 'cuLibraryGetKernel') return `kernel ${shortName(kernel ?? '')} could not be loaded`;
  if (call.startsWith('cuLaunch'))
    return `the launch of ${kernel ? `kernel ${shortName(kernel)}` : 'a kernel'} was refused`;
  return `${call.startsWith('cuMemcpy') ? 'a copy' : call.startsWith('cuMemset') ? 'a memset' : 'a free'} failed`;
}

function describeFailure(failure: FailedCall): string {
  const { grid_shape: grid, block_shape: block, shared_bytes: shared, cause, advice } = failure;
  const lines = [
    cause && labelled('cause', cause),
    ...placeLines('at', failure.place),
    grid &&
      block &&
      labelled(
        'with',
        `grid ${shapeOf(grid)}`,
        `block ${shapeOf(block)}`,
        shared !== 0 && `${shared} bytes of shared memory`,
      ),
    failure.arguments && labelled('with', failure.arguments),
    labelled('status', `${failure.call} returned ${failure.status} (${failure.code})`),
    ...processLines(failure.processes),
    !cause && advice,
  ];
  const times = failure.count > 1 ? `, ${grouped(failure.count)} times` : '';
  return section(
    `cuguard: ${headlineOf(failure)}${times}`,
    lines.filter((line) => typeof line === 'string'),
  );
}

function failureParagraphs({ failures, exit_code: exitCode }: RunReport): string[] {
  const counted = failures.filter(({ tolerated }) => !tolerated);
  const [first] = counted;
  const hint =
    first &&
    exitCode === 0 &&
    `If the program handles that, name its kernel, call or status, as in --tolerate ${first.kernel ? stemOf(first.kernel) : first.call}`;
  return [...firstLines(counted, MOST_FAILURES, describeFailure), ...(hint ? [hint] : [])];
}

function timeoutLine({ timeout_seconds: limit, processes, sanitizer }: RunReport): string | false {
  const idle = processes.length === 0 && !sanitizer ? ' None of its processes gave a GPU dump.' : '';
  return limit !== null && `cuguard: the command was stopped after ${count(limit, 'second')}.${idle}`;
}

/** Empty if there is nothing to say of the run. It is safe to print on a terminal. */
export function describeRun(run: RunReport): string {
  const groups = firstLines(groupsOf(run.processes), MOST_GROUPS, describeAlike);
  const { fence, processes } = run;
  const damage = fence ? firstLines(fence.damage, MOST_FAILURES, (each) => describeDamage(each, fence.mode)) : [];
  const isMisaligned = processes.some(({ stops }) => stops.some(({ kind }) => kind === 'misaligned_address'));
  const findings = [...failureParagraphs(run), ...damage, ...groups];
  const summary = fence !== null && summariseFence(fence, isMisaligned);
  return printable(paragraphs(timeoutLine(run), run.sanitizer?.log.trim(), ...findings, summary));
}
