// Which of threadIdx and blockIdx a kernel's values come from. The order of the text stands in for that of time.
import { type Body, type Span, isWord, lastUpTo } from '@cuguard/cuda-source';
import { addTo, oncePer } from '../maps.ts';
import { isMember } from '../project/declarations.ts';
import { assignmentsIn } from './assignments.ts';

// These give all threads of a block one answer, or may, whatever each passes.
const UNIFORM = /^(?:__syncthreads_\w+|sizeof)$|[bB]lock_?(?:[rR]educe|[sS]can|[sS]um|[mM]ax)|[bB]roadcast/;

const ARITHMETIC = /^(?:__u?mul24|static_cast|u?int\w*|unsigned|size_t)$/;

export interface Origin {
  thread: boolean;
  block: boolean;
  /** Whether it went through memory or a function, or was brought into a range. */
  indirect: boolean;
  /** The variables of either origin that it is made of. */
  parts: string[];
}

const NOWHERE: Origin = { thread: false, block: false, indirect: false, parts: [] };
const MOST_PARTS = 50;

function join(left: Origin, right: Origin): Origin {
  if (!right.thread && !right.block) return left;
  return {
    thread: left.thread || right.thread,
    block: left.block || right.block,
    indirect: left.indirect || right.indirect,
    parts: [...new Set([...left.parts, ...right.parts])].slice(0, MOST_PARTS),
  };
}

function sharedNames({ tokens, flow }: Body): Set<string> {
  const isShared = ({ from }: Span) => tokens.slice({ from, to: from + 4 }).includes('__shared__');
  return new Set(flow.steps.filter(isShared).flatMap((step) => tokens.slice(step)));
}

/** Gives a function for the origin of any expression in a body. */
export const originsIn = oncePer(
  (body: Body) => body,
  (body) => {
    const { tokens } = body;
    const history = new Map<string, { after: number; origin: Origin }[]>();
    const ofName = (index: number): Origin => {
      const name = tokens.at(index);
      if (name === 'threadIdx' || name === 'blockIdx')
        return {
          thread: name === 'threadIdx',
          block: name === 'blockIdx',
          indirect: false,
          parts: [`${name}.${tokens.at(index + 2)}`],
        };
      const values = isMember(tokens, index) ? [] : (history.get(name) ?? []);
      return values[lastUpTo(values, index, ({ after }) => after)]?.origin ?? NOWHERE;
    };
    const of = ({ from, to }: Span): Origin => {
      let [origin, indirect] = [NOWHERE, false];
      for (let index = from; index < to; index++) {
        const word = tokens.at(index);
        const opener = isWord(word) ? tokens.argumentsOf(index) : -1;
        if (opener > 0 && UNIFORM.test(word)) index = tokens.partner(opener);
        else if (opener > 0 && tokens.at(index + 1) === '(') indirect ||= !ARITHMETIC.test(word);
        else if (isWord(word)) origin = join(origin, ofName(index));
        else indirect ||= word === '[' || word === '%' || word === '&' || word === '?';
      }
      return indirect && origin !== NOWHERE ? { ...origin, indirect } : origin;
    };
    const shared = sharedNames(body);
    for (const { name, at, value, adds } of assignmentsIn(body).filter((each) => !shared.has(each.name))) {
      const origin = join(adds ? ofName(at) : NOWHERE, of(value));
      const indirect = origin.indirect || /^[%&]=$/.test(tokens.at(value.from - 1));
      addTo(history, name, { after: value.to, origin: join({ ...NOWHERE, indirect, parts: [name] }, origin) });
    }
    return of;
  },
);
