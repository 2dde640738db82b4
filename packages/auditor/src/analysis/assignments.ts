import { type Body, type Span, isName } from '@cuguard/cuda-source';
import { oncePer } from '../maps.ts';
import { followsType, isMember } from '../project/declarations.ts';

const LONGEST_VALUE = 200;

export interface Assignment {
  name: string;
  at: number;
  value: Span;
  /** Whether the old value is part of the new, as with "+=" or when only a member is set. */
  adds: boolean;
}

const ASSIGNMENTS = new Set('= += -= *= /= %= &= |= ^= <<= >>='.split(' '));

export const isAssignment = (operator: string): boolean => ASSIGNMENTS.has(operator);

function assignmentAt({ tokens, to }: Body, at: number): Assignment | undefined {
  const name = tokens.at(at);
  if (!isName(name)) return undefined;
  const operator = tokens.at(at + 1) === '.' ? at + 3 : at + 1;
  const isOperator = isAssignment(tokens.at(operator));
  const isConstructed = (tokens.at(at + 1) === '(' || tokens.at(at + 1) === '{') && followsType(tokens, at);
  if (!(isOperator || isConstructed) || isMember(tokens, at)) return undefined;
  if (isConstructed) return { name, at, value: tokens.inside(at + 1), adds: false };
  const isThroughPointer = tokens.at(at - 1) === '*' && /^[;{})]$/.test(tokens.at(at - 2));
  let end = operator + 1;
  while (end < Math.min(to, at + LONGEST_VALUE) && !/^[,;)\]}]$/.test(tokens.at(end))) end = tokens.skip(end);
  const adds = operator > at + 1 || tokens.at(operator) !== '=';
  return isThroughPointer
    ? undefined
    : { name, at, value: { from: operator + 1, to: Math.min(end, at + LONGEST_VALUE) }, adds };
}

/** The assignments to plain variables and their initialisations, in the order of the text. */
export const assignmentsIn = oncePer(
  (body: Body) => body,
  (body) => {
    const assignments: Assignment[] = [];
    body.forEachToken((_, index) => {
      const assignment = assignmentAt(body, index);
      if (assignment) assignments.push(assignment);
    });
    return assignments;
  },
);
