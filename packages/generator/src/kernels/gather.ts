// Gathers the declarations of each kernel into one.
import type { KernelDeclaration, Namespace, Parameter } from '@cuguard/cuda-source';
import type { Part, Position } from './parts.ts';
import { pathOf } from './resolver.ts';
import type { Source } from './sources.ts';
import type { Unit } from './unit.ts';

export interface Declared extends KernelDeclaration {
  source: Source;
  position: Position;
  /** The name alone, and every namespace around it. */
  bareName: string;
  namespaces: Namespace[];
}

/** All that the files say of one kernel. */
export interface Kernel {
  /** The definition, if there is one. */
  main: Declared;
  declarations: Declared[];
  instantiations: Declared[];
}

export function qualifiedName({ namespaces, bareName }: Declared): string {
  return [...pathOf(namespaces), bareName].join('::');
}

/** Without the qualifiers of the parameter itself, which are no part of the kernel's type. */
export function withoutOwnQualifiers(type: string): string {
  const plain = type.replace(/(?:\b(?:const|volatile|__restrict(?:__)?) )+@/, '@');
  return /[*&([]/.test(plain.replace(/<.*>/, '')) ? plain : plain.replace(/^(?:(?:const|volatile) )+/, '');
}

/** Equal for most spellings of one list of types. */
export function typesKey({
  parameters,
  templateParameters = [],
}: {
  parameters: Parameter[];
  templateParameters?: Parameter[] | undefined;
}): string {
  const position = (word: string) => templateParameters.findIndex(({ name }) => name === word);
  const types = parameters.map(({ type }) =>
    withoutOwnQualifiers(type.replace(/ @\[[^\]]*\]$/, '* @'))
      .replace(/\b(struct|class|enum|typename) |(::)?std::|(?<=signed|short|long) int\b/g, '')
      .replace(/^([^*<]+) const\*/, 'const $1*')
      .replace(/\w+/g, (word) => (position(word) < 0 ? word : `#${position(word)}`))
      .replaceAll(' ', ''),
  );
  return `<${templateParameters.map(({ type }) => type.replace('class', 'typename')).join()}>${types.join()}`;
}

export function declaredIn({ source, position, namespaces, externC }: Part, kernel: KernelDeclaration): Declared {
  const parts = kernel.name.replace(/^::|\s|<.*/g, '').split('::');
  const scope = {
    ...kernel.scope,
    namespaces: [...namespaces, ...kernel.scope.namespaces],
    externC: externC || kernel.scope.externC,
  };
  const qualifiers = parts.slice(0, -1).map((name) => ({ name, inline: false }));
  return {
    ...kernel,
    source,
    scope,
    position: [...position, kernel.line],
    bareName: parts.at(-1) ?? '',
    namespaces: [...scope.namespaces, ...qualifiers],
  };
}

/** The kernels that the roots declare or instantiate. An included header only adds to what is known of those. */
export function gatherKernels({ roots, entries }: Unit, declared: Declared[]): Kernel[] {
  const classes = new Set(entries.filter(({ kind }) => kind === 'record').map(({ name }) => name));
  const byName = new Map<string, Declared[]>();
  for (const each of declared) {
    byName.set(qualifiedName(each), [...(byName.get(qualifiedName(each)) ?? []), each]);
  }
  return [...byName.values()].flatMap((all) => {
    const kernels: Kernel[] = [];
    const byTypes = new Map<string, Kernel>();
    const ofForm = (form: Declared['form']) => all.filter((each) => each.form === form);
    // Two spellings may be one type, so a prototype is matched by its length if its types match nothing.
    const alike = (each: Declared) =>
      kernels.filter(
        ({ main }) =>
          main.parameters.length === each.parameters.length &&
          !main.templateParameters === (!each.templateParameters && each.form !== 'instantiation'),
      );
    for (const each of [...ofForm('definition'), ...ofForm('prototype')]) {
      const [only, ...more] =
        each.form === 'prototype' ? alike(each).filter(({ main }) => main.form === 'definition') : [];
      const same = byTypes.get(typesKey(each));
      if (same) same.declarations.push(each);
      else if (only && more.length === 0 && !differsForCertain(only.main, each, classes)) only.declarations.push(each);
      else {
        const kernel = { main: each, declarations: [each], instantiations: [] };
        kernels.push(kernel);
        byTypes.set(typesKey(each), kernel);
      }
    }
    for (const each of ofForm('instantiation').filter(({ source }) => roots.includes(source))) {
      const templates = kernels.filter(({ main }) => main.templateParameters);
      for (const kernel of templates.length === 1 ? templates : alike(each)) kernel.instantiations.push(each);
    }
    return kernels.filter(({ declarations, instantiations }) =>
      [...declarations, ...instantiations].some(({ source }) => roots.includes(source)),
    );
  });
}

/** Types that are spelled with keywords and the names of classes alone cannot be aliases of each other. */
function differsForCertain(left: Declared, right: Declared, classes: Set<string>): boolean {
  const isPlain = ({ type }: Parameter) =>
    !type.includes('::') &&
    (type.match(/\w+/g) ?? []).every(
      (word) => classes.has(word) || /^(const|unsigned|char|short|int|long|float|double|bool|void)$/.test(word),
    );
  return left.parameters.some((one, index) => {
    const other = right.parameters[index] ?? one;
    return isPlain(one) && isPlain(other) && typesKey({ parameters: [one] }) !== typesKey({ parameters: [other] });
  });
}
