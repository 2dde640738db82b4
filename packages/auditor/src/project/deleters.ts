// The deleters of smart pointers, which a destructor calls.
import { type Body, type Span, type Tokens, isName } from '@cuguard/cuda-source';
import { parameterNames } from './declarations.ts';

const SMART_POINTER = /^(?:unique|shared)_ptr$/;
const LONGEST_DELETER = 500;

export const namesARelease = (name: string): boolean =>
  /free|destroy|release|delete|dealloc|unregister|unmap|unbind|unload|close|DeviceReset/i.test(name);

export const isCallOperator = ({ tokens, head }: Body): boolean => tokens.spell(head).includes('operator()(');

/** The name of the innermost call in a body that has this token among its arguments, other than a cast. */
function receiverOf({ tokens, from }: Body, index: number): string | undefined {
  for (let opener = tokens.enclosing(index); opener >= from; opener = tokens.enclosing(opener)) {
    const callee = tokens.at(tokens.calleeOf(opener));
    if (tokens.at(opener) === '(' && isName(callee)) return callee;
  }
  return undefined;
}

/** Whether it takes one thing, releases that, and at most waits for it first. */
function onlyReleases(body: Body): boolean {
  const [parameter, other] = parameterNames(body);
  if (!parameter || other !== undefined || body.to - body.from > LONGEST_DELETER) return false;
  const receivers = body.tokens
    .slice(body)
    .flatMap((word, index) => (word === parameter ? (receiverOf(body, body.from + index) ?? []) : []));
  return (
    receivers.some(namesARelease) && receivers.every((name) => namesARelease(name) || name.endsWith('Synchronize'))
  );
}

/** Whether a bracket holds the arguments of "shared_ptr<T>", "shared_ptr<T> name" or "name.reset". */
function makesSmartPointer(tokens: Tokens, opener: number): boolean {
  if (tokens.match(opener - 1, 'reset', '(')) return true;
  const typeBefore = (index: number) => SMART_POINTER.test(tokens.at(tokens.calleeOf(index)));
  return typeBefore(opener) || (isName(tokens.at(opener - 1)) && typeBefore(opener - 1));
}

/** Whether its place or its form shows it. For one that is known by its name, see `deletersNamedIn`. */
export function isDeleter(body: Body): boolean {
  const { tokens, head, kind } = body;
  if (kind === 'function') return body.name === '' && isCallOperator(body) && onlyReleases(body);
  if (kind !== 'lambda' || tokens.at(head.from - 1) !== ',') return false;
  const opener = tokens.enclosing(head.from);
  if (makesSmartPointer(tokens, opener)) return true;
  // The pointer may be a member, or have a type of another name.
  return onlyReleases(body) && tokens.split({ from: opener + 1, to: head.from + 1 }).length === 2;
}

/** What follows the first argument, if it is no more than a name, its address, its type or an object of it. */
function deleterAmong(tokens: Tokens, list: Span): string[] {
  const spelled = tokens.spell(tokens.split(list).slice(1).at(-1) ?? { from: 0, to: 0 });
  const [, name] = /^(?:decltype\()?&?(?:\w*::)*(\w+)(?:<.*>)?(?:\(\)|\{\}|\)\*?)?$/.exec(spelled) ?? [];
  return name && isName(name) ? [name] : [];
}

/** The classes, functions and lambdas that are given to a smart pointer by name. */
export function deletersNamedIn(tokens: Tokens): string[] {
  const names: string[] = [];
  tokens.words.forEach((word, index) => {
    if (word !== 'reset' && word !== 'unique_ptr' && word !== 'shared_ptr') return;
    const closer = tokens.at(index + 1) === '<' ? tokens.anglePartner(index + 1) : index;
    if (closer < 0) return;
    names.push(...deleterAmong(tokens, { from: index + 2, to: closer }));
    const opener = closer + (isName(tokens.at(closer + 1)) ? 2 : 1);
    if (/^[({]$/.test(tokens.at(opener))) names.push(...deleterAmong(tokens, tokens.inside(opener)));
  });
  return names;
}
