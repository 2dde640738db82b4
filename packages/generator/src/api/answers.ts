// The statuses that a checked function returns to its caller, because they answer a question.
import type { Library } from '@cuguard/catalog';
import type { Parameter } from '@cuguard/cuda-source';

export interface Answer {
  status: string;
  /** A C++ condition on the arguments, as they are before the call. Without one, the status is always an answer. */
  onlyIf?: string;
}

const isSize = ({ type, name }: Parameter) => type === 'unsigned int* @' && /(count|size|length)$/i.test(name);
const isBuffer = (each: Parameter) => /^(?!const ).*\* @$/.test(each.type) && !isSize(each);

/** The condition under which a call only asks how large its buffer must be. Undefined if no call can ask that. */
function asksForSize(parameters: Parameter[], arrays: Record<string, string>): string | undefined {
  for (const { type, name } of parameters) {
    const member = arrays[type.replace('* @', '')];
    if (member) return `${name} && !${name}->${member}`;
  }
  const at = parameters.findIndex(isSize);
  const size = parameters[at];
  const buffer = [parameters[at + 1], parameters[at - 1]].find((each) => each && isBuffer(each));
  return size && buffer && `${size.name} && (!${buffer.name} || *${size.name} == 0)`;
}

export function answerOf({ routine, sizeQueries }: Library, name: string, parameters: Parameter[]): Answer | undefined {
  if (routine?.functions.test(name)) return { status: routine.status };
  const onlyIf = sizeQueries && asksForSize(parameters, sizeQueries.arrays);
  return onlyIf ? { status: sizeQueries.status, onlyIf } : undefined;
}
