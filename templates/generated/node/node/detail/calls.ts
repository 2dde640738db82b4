// Makes a function of each kernel.
import { fileURLToPath } from 'node:url';
import { type Parameter, copyOf, whyWrongType } from './arguments.js';
import type { CudaError, Report, SourceLocation } from './cuda-error.js';
import { numbersOf } from './launch.js';

/** One way to call a kernel. It has several if it is overloaded, a template, or has default arguments. */
export interface Variant {
  kernel: string;
  signature: string;
  parameters: Parameter[];
}

interface Addon {
  launch(signature: string, file: string, numbers: ArrayBuffer, buffers: ArrayBuffer[]): Promise<Report | undefined>;
}

type Call = (launch: unknown, ...values: unknown[]) => Promise<object>;

/** Read from the text of the stack, which is what source maps apply to. */
function callerOf(callee: Call): SourceLocation {
  const holder: { stack?: unknown } = {};
  Error.captureStackTrace(holder, callee);
  const [, file = 'JavaScript', line = '0'] =
    /^ +at (?:async )?(?:[^(/\n]*\()?(.+):(\d+):\d+\)?$/m.exec(String(holder.stack)) ?? [];
  return { file: file.startsWith('file:///') ? fileURLToPath(file) : file, line: Number(line) };
}

function choose(kernel: string, variants: Variant[], values: unknown[]): Variant {
  const problems = new Set<string>();
  for (const variant of variants.filter(({ parameters }) => parameters.length === values.length)) {
    const [problem] = variant.parameters.flatMap((each, index) => {
      const why = whyWrongType(each, values[index]);
      return why === undefined ? [] : [`${each.name} of kernel ${kernel} ${why}`];
    });
    if (problem === undefined) return variant;
    problems.add(problem);
  }
  if (problems.size > 0) throw new TypeError([...problems].join('; or '));
  const lists = new Set(variants.map(({ parameters }) => ['launch', ...parameters.map(({ name }) => name)].join(', ')));
  throw new TypeError(`kernel ${kernel} takes (${[...lists].join(') or (')}), not ${values.length + 1} arguments`);
}

export function functionsFor(addon: unknown, variants: Variant[], errorFor: (report: Report) => CudaError): unknown {
  if (typeof (addon as Partial<Addon> | undefined)?.launch !== 'function') {
    throw new TypeError('bindKernels takes the addon, as require() gives it for the .node file');
  }
  const bind = (kernel: string): Call => {
    const own = variants.filter((each) => each.kernel === kernel);
    return async function call(launch, ...given) {
      const values = given.slice(0, given.findLastIndex((value) => value !== undefined) + 1); // as for a default
      const { file, line } = callerOf(call);
      const shape = numbersOf(kernel, launch);
      const { signature, parameters } = choose(kernel, own, values);
      const copies = parameters.map((each, index) => ({ ...each, ...copyOf(kernel, each, values[index]) }));
      const numbers = BigInt64Array.from([line, ...shape, ...copies.flatMap(({ extents }) => extents)], BigInt);
      const buffers = copies.map(({ buffer }) => buffer);
      const report = await (addon as Addon).launch(signature, file, numbers.buffer, buffers);
      if (report) throw errorFor(report);
      return Object.fromEntries(copies.filter(({ isResult }) => isResult).map(({ name, value }) => [name, value]));
    };
  };
  return Object.fromEntries([...new Set(variants.map(({ kernel }) => kernel))].map((kernel) => [kernel, bind(kernel)]));
}
