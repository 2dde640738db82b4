// The library calls and the assembly that read or write more than one element through an address.
import type { Span } from '@cuguard/cuda-source';
import { isMember } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import { valueAfter, variableAt } from './declared-variables.ts';
import { type Type, typeNamed } from './type-names.ts';
import { exceeds, fitsIn } from './type-sizes.ts';

const DEEPEST_CONSTANT = 4;
/** The third argument of each is a number of bytes. */
const COPIES = /^(?:(?:__builtin_)?mem(?:cpy|move|set)|cudaMem(?:cpy|set)(?:Async)?|__pipeline_memcpy_async)$/;
const MOVES_TILE = /^(?:(?:load|store)_matrix_sync|(?:Load|Store)Direct\w+)$/;

/** Whether the operand of a sizeof is, or may well be, wider than an element. */
function isWideOperand(unit: Unit, operand: Span, element: Type): boolean {
  const { tokens } = unit.body;
  const variable = variableAt(unit.body, operand.from);
  const isExpression = variable ? operand.to > operand.from + 1 : tokens.at(operand.from) === '*';
  if (isExpression || variable?.type.includes('auto')) return false;
  if (variable && tokens.at(variable.at + 1) === '[') return true;
  return !fitsIn(typeNamed(unit, operand.from, variable?.type ?? tokens.slice(operand)), element);
}

/** Whether a number of bytes is more than an element. One that is computed is taken to be. */
function isWideSize(unit: Unit, size: Span, element: Type, depth = 0): boolean {
  const { tokens } = unit.body;
  const { from, to } = size;
  const isWide = (inner: Span | undefined) =>
    !inner || depth > DEEPEST_CONSTANT || isWideSize(unit, inner, element, depth + 1);
  const factors = tokens.at(from + 1) === '*' && tokens.at(from) === 'sizeof' ? [size] : tokens.split(size, '*');
  if (factors.length > 1) {
    const [only, ...others] = factors.filter((each) => tokens.spell(each) !== '1');
    return others.length > 0 || isWide(only);
  }
  const opener = tokens.at(to - 1) === ')' ? tokens.partner(to - 1) : -1;
  if (tokens.at(from) === 'sizeof' && !tokens.outermost(size).some((index) => tokens.at(index) === '+'))
    return isWideOperand(unit, opener === from + 1 ? tokens.inside(opener) : { from: from + 1, to }, element);
  if (opener === from || tokens.at(tokens.calleeOf(opener)) === 'aligned_size_t') return isWide(tokens.inside(opener));
  if (to > from + 1) return true;
  const variable = variableAt(unit.body, from);
  if (variable) return isWide(valueAfter(tokens, variable.at));
  const bytes = parseInt(tokens.at(from));
  return Number.isNaN(bytes) || exceeds(bytes, element);
}

function usesCub({ project, source }: Unit): boolean {
  const included = [...project.includes.reachedFrom(source.path)].flatMap((file) => project.includes.from(file));
  return /\bcub::/.test(source.code.text) || included.some(({ path }) => path.startsWith('cub/'));
}

/** Whether a call of a library takes more than an element from the address that is its argument at `position`. */
export function isWideCall(unit: Unit, opener: number, position: number, element: Type): boolean {
  const { tokens } = unit.body;
  const callee = tokens.calleeOf(opener);
  const name = tokens.at(callee);
  if (MOVES_TILE.test(name)) return true;
  if (name === 'Load' || name === 'Store') return position === 0 && isMember(tokens, callee) && usesCub(unit);
  if (!COPIES.test(name) && name !== 'memcpy_async') return false;
  const all = tokens.split(tokens.inside(opener));
  // That of cooperative groups starts with a group. That of libcu++ may too, and it ends with a barrier.
  const hasGroup = name === 'memcpy_async' && (all.length > 4 || (position > 0 && tokens.at(callee - 2) !== 'cuda'));
  const size = all[hasGroup ? 3 : 2];
  return size !== undefined && isWideSize(unit, size, element);
}

/** The instruction in the parentheses of an asm statement, if it takes more than an element from an address. */
export function wideInstructionIn(unit: Unit, opener: number, element: Type): string | undefined {
  const { tokens } = unit.body;
  const parts = tokens.outermost(tokens.inside(opener));
  const operands = parts.filter((index) => tokens.at(index) === '(');
  const text = parts.map((index) => tokens.at(index).slice(1, -1)).join('');
  const [, instruction, size] = /\b(cp\.async|(?:ld|st)matrix)\.(?:[^;]*\],\s*(%?\d+))?/.exec(text) ?? [];
  if (size === undefined) return instruction;
  const operand = size.startsWith('%') ? operands[Number(size.slice(1))] : undefined;
  const isWide =
    operand === undefined ? exceeds(Number(size), element) : isWideSize(unit, tokens.inside(operand), element);
  return isWide ? instruction : undefined;
}
