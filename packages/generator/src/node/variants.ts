// The ways in which JavaScript can call each kernel that has a launcher.
import type { Parameter } from '@cuguard/cuda-source';
import { isPack, typeOf } from '../cpp.ts';
import type { PlacedLauncher, Warning } from '../kernels/index.ts';
import { pathOf } from '../kernels/resolver.ts';
import { type Passing, passingOf } from './types.ts';

export interface Variant {
  /** With its namespaces. */
  kernel: string;
  /** What the two halves of the bindings know it by. */
  signature: string;
  /** The launcher's header below kernels/, and its name in C++. */
  header: string;
  launcher: string;
  parameters: (Passing & { name: string; type: string; madeFrom?: string })[];
}

/** Equal for variants that a call's arguments cannot tell apart. */
const keyOf = ({ kernel, parameters }: Variant) =>
  [kernel, ...parameters.map(({ form, array }) => (form === 'number' ? form : form + array))].join();

/** The variant with every parameter, or why there is none. */
function variantOf(
  { launcher, header, fileNamespace, spellOut }: PlacedLauncher,
  { templateArguments, parameters: types }: { templateArguments: string; parameters: Parameter[] },
  prefix: string,
): Omit<Variant, 'signature'> | string {
  if (launcher.parameters.some(isPack)) return 'it takes a parameter pack';
  if (launcher.name === 'then') return 'JavaScript would take an object with that function for a promise';
  const parameters: Variant['parameters'] = [];
  for (const [index, each] of types.entries()) {
    const name = launcher.parameters[index]?.name ?? each.name;
    const passing = passingOf(spellOut(typeOf(each)), prefix);
    if (typeof passing === 'string')
      return `${name} is of type ${typeOf(each).replace(/(?<![\w>])::/g, '')}, and ${passing}`;
    parameters.push({ ...passing, name, type: typeOf(each).replace(/ ?\[\d*\]$/, '*') });
  }
  const kernel = [...pathOf(launcher.namespaces), launcher.name].join('::');
  return {
    kernel,
    header,
    launcher: `::${prefix}::kernels::${fileNamespace}::${kernel}${templateArguments}`,
    parameters,
  };
}

const signatureOf = (kernel: string, parameters: Variant['parameters']) =>
  `${kernel}(${parameters.map(({ form, array, isResult }) => `${isResult ? 'written ' : ''}${array.replace('Array', '')} ${form}`).join(', ')})`;

export function planVariants(
  launchers: PlacedLauncher[],
  prefix: string,
): { variants: Variant[]; warnings: Warning[] } {
  const variants = new Map<string, Variant>();
  const warnings: Warning[] = [];
  for (const placed of launchers) {
    const { launcher, file, line } = placed;
    const { templateParameters, instantiations, parameters: declared } = launcher;
    const required = declared.filter(({ defaultValue }) => defaultValue === undefined).length;
    for (const instance of templateParameters ? instantiations : [{ templateArguments: '', parameters: declared }]) {
      const warn = (why: string) =>
        warnings.push({
          file,
          line,
          message: `kernel ${launcher.name}${instance.templateArguments} has no binding for Node: ${why}`,
        });
      const whole = variantOf(placed, instance, prefix);
      if (typeof whole === 'string') {
        warn(whole);
        continue;
      }
      const all = Array.from({ length: declared.length - required + 1 }, (_, more) => {
        const parameters = whole.parameters.slice(0, required + more);
        return { ...whole, parameters, signature: signatureOf(whole.kernel, parameters) };
      });
      const free = all.filter((each) => !variants.has(keyOf(each)));
      if (free.at(-1) !== all.at(-1)) warn('JavaScript could not tell it from an earlier kernel of that name');
      else for (const each of free) variants.set(keyOf(each), each);
    }
  }
  return { variants: [...variants.values()], warnings };
}
