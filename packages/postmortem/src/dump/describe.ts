import { count, describeFile } from '@cuguard/core';
import { bufferLines } from '../fence/describe.ts';
import { launchLines } from '../host/describe.ts';
import { isLaunchedByOwnCode, isLibraryName } from '../host/own-code.ts';
import { excerpt, firstLines, labelled, paragraphs, section, shapeOf, sourceLineOf } from '../wording.ts';
import { wordsFor } from './exceptions.ts';
import type { Frame, Stop, Triple } from './format.ts';
import { shortName } from './names.ts';

const MOST_FRAMES = 12;

const position = (at: Triple) => `(${at.join(',')})`;

function frameLines(frame: Frame, index: number, { frames, kernel }: Stop): string {
  const line = labelled(
    index === 0 ? 'at' : frames[index - 1]?.inlined ? 'inlined' : 'called',
    frame.file === null ? 'an unknown line' : `${describeFile(frame.file)}:${frame.line}`,
    frame.function && (frames.length > 1 || frame.function !== kernel) && `in ${shortName(frame.function)}`,
    frame.times > 1 && `${frame.times} times`,
  );
  return [line, ...sourceLineOf(frame.source)].join('\n  ');
}

/** An assertion's line is left out where a frame already has it. */
const assertionLines = ({ assertions, frames }: Stop) =>
  assertions.map(({ condition, file, line }) =>
    labelled(
      'failed',
      excerpt(condition, 400),
      !frames.some((frame) => frame.line === line) && `at ${describeFile(file)}:${line}`,
    ),
  );

function threadLine({ block, threads, warps }: Stop): string | undefined {
  if (!block) return undefined;
  const [first, last] = threads?.map(position) ?? [];
  return labelled(
    'thread',
    first === last ? first : `one of ${first} to ${last}`,
    `in block ${position(block)}`,
    warps > 1 && `and ${count(warps - 1, 'other warp')}`,
  );
}

/** Whether the user can compile the kernel again. Without its launch, only its name can tell. */
function mayBeOwnKernel({ kernel, launches }: Stop): boolean {
  const known = launches.filter(({ stack }) => stack.length > 0);
  return known.length > 0 ? known.some(({ stack }) => isLaunchedByOwnCode(stack)) : !isLibraryName(kernel ?? '');
}

function hintsFor(stop: Stop): (string | false | undefined)[] {
  const { kind, code, frames, block } = stop;
  const isRecursive = frames.some(({ times }) => times > 1);
  return [
    kind !== 'running' && wordsFor(kind, code).advice,
    kind === 'out_of_range_address' && isRecursive && 'In a recursion, suspect the stack: see cudaLimitStackSize.',
    frames.length === 0 && 'The dump does not say at which instruction. cuguard run --sanitize can.',
    frames[0]?.file === null &&
      mayBeOwnKernel(stop) &&
      "For the kernel's line, compile it with nvcc -lineinfo, which does not slow it.",
    frames.length > 0 && !block && 'The warp had already exited, so its block and thread are not known.',
  ];
}

function describeStop(stop: Stop, lines: string[]): string {
  const { kind, kernel, frames, grid_shape: grid, block_shape: block } = stop;
  const outermost = frames.at(-1)?.function;
  const subject = kernel ? `kernel ${shortName(kernel)}` : outermost && `device function ${shortName(outermost)}`;
  const headline =
    kind === 'running'
      ? `${subject ?? 'a kernel'} was running`
      : `${wordsFor(kind, stop.code).title} in ${subject ?? 'an unknown kernel'}`;
  const body = [
    ...firstLines([...frames.entries()], MOST_FRAMES, ([index, frame]) => frameLines(frame, index, stop)),
    ...assertionLines(stop),
    threadLine(stop),
    labelled(
      'device',
      `${stop.device}${stop.gpu && ` (${excerpt(stop.gpu)})`}`,
      grid && `grid ${shapeOf(grid)}`,
      block && `block ${shapeOf(block)}`,
    ),
    ...launchLines(stop.launches),
    ...bufferLines(stop.buffers),
    ...lines,
    ...hintsFor(stop),
  ];
  return section(
    `cuguard: ${headline}`,
    body.filter((line) => typeof line === 'string'),
  );
}

/** `lines` go into the first paragraph. */
export function describeStops(stops: Stop[], lines: string[] = []): string {
  if (stops.length === 0) return section('cuguard: the dump shows no fault, and no kernel was running', lines);
  return paragraphs(...stops.map((stop, index) => describeStop(stop, index === 0 ? lines : [])));
}
