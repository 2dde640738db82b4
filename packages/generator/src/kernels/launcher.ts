// Decides whether and how a launcher can reach a kernel.
import path from 'node:path';
import type { Namespace, Parameter } from '@cuguard/cuda-source';
import { withNames } from '../cpp.ts';
import { type Declared, type Kernel, withoutOwnQualifiers } from './gather.ts';
import { type Context, type Needs, type Resolver, Unwrappable, noNeeds, pathOf } from './resolver.ts';
import type { Source } from './sources.ts';
import type { Unit } from './unit.ts';

export interface Launcher {
  name: string;
  namespaces: Namespace[];
  templateParameters: Parameter[] | undefined;
  parameters: Parameter[];
  gridConstant: boolean[];
  /** "own-file" if only the kernel's own file can take its address. */
  linkage: 'c' | 'c++' | 'own-file';
  instantiations: { templateArguments: string; parameters: Parameter[] }[];
  needs: Needs;
}

/** Keeps the defaults that can be rewritten, as far back from the end as there is no gap. */
function resolveDefaults(
  parameters: Parameter[],
  defaultsOf: (index: number) => string[],
  warn: (problem: string) => void,
): Parameter[] {
  const result = parameters.map(({ type, name }): Parameter => ({ type, name }));
  for (const [index, parameter] of [...result.entries()].reverse()) {
    try {
      const [value, ...others] = new Set(defaultsOf(index));
      if (others.length > 0) throw new Unwrappable('its declarations give different ones');
      if (value !== undefined) parameter.defaultValue = value;
    } catch (error) {
      if (!(error instanceof Unwrappable)) throw error;
      warn(`has a launcher with no default for ${parameter.name} or the parameters before it: ${error.message}`);
      break;
    }
  }
  return result;
}

export interface Surroundings {
  unit: Unit;
  resolver: Resolver;
  /** Where the kernel's file includes the header that hands over addresses, and how it should spell that. */
  handOver: { source: Source; line: number; branches: number[] } | undefined;
  handOverInclude: string;
  warn: (at: Declared, problem: string) => void;
}

function requireReachable(at: Declared, what: string, { handOver, handOverInclude }: Surroundings): void {
  if (!handOver || (handOver.source === at.source && handOver.line < at.line)) {
    throw new Unwrappable(
      `only its own file can name ${what}. Put this line at the end of ${path.basename(at.source.path)}: ${handOverInclude}`,
    );
  }
  const around = handOver.source === at.source ? handOver.branches : [];
  if (at.scope.branches.some((branch, index) => around[index] !== branch)) {
    throw new Unwrappable(`it is ${what} under an #if, so it may not exist where the file has ${handOverInclude}`);
  }
}

export function planLauncher({ main, declarations, instantiations }: Kernel, surroundings: Surroundings): Launcher {
  const { unit, resolver, warn } = surroundings;
  const macro = [main.bareName, ...main.namespaces.map(({ name }) => name)].find(
    (name) => unit.macros.named(name, main.position).length > 0,
  );
  if (macro) throw new Unwrappable(`${macro} is a macro whose meaning depends on the preprocessor`);
  if (!/^\w+$/.test(main.bareName + pathOf(main.namespaces).join(''))) throw new Unwrappable('its name is not ASCII');
  const templateParameters = main.templateParameters && withNames(main.templateParameters, 'Parameter');
  const context: Context = {
    namespaces: main.namespaces,
    position: main.position,
    bound: templateParameters?.map(({ name }) => name) ?? [],
    needs: noNeeds(),
  };
  const resolve = (text: string) => resolver.resolve(text, context);
  const resolveTypes = (parameters: Parameter[], within = context) =>
    parameters.map(({ name, type }) => ({ name, type: withoutOwnQualifiers(resolver.resolve(type, within)) }));

  const named = main.parameters.map((each, index) => ({
    ...each,
    name: each.name || (declarations.find(({ parameters }) => parameters[index]?.name)?.parameters[index]?.name ?? ''),
  }));
  const types = resolveTypes(withNames(named, 'argument'));
  const templateTypes = templateParameters?.map((each) =>
    /\b(class|typename)\b[^:]*@$/.test(each.type) ? each : { ...each, type: resolve(each.type) },
  );

  const isInternal = declarations.some(({ isStatic, namespaces }) => isStatic || namespaces.some(({ name }) => !name));
  const usable: Launcher['instantiations'] = [];
  if (templateParameters) {
    if (instantiations.length === 0) {
      throw new Unwrappable(
        `it is a template, and the file has no explicit instantiation of it. Add one for each set of arguments, as in: template __global__ void ${main.bareName}<...>(...);`,
      );
    }
    const problems = instantiations.flatMap((each) => {
      try {
        requireReachable(each, 'an instance of a template', surroundings);
        const there = { ...context, namespaces: each.scope.namespaces, position: each.position, bound: [] };
        const templateArguments = resolver.resolve(/<.*/.exec(each.name)?.[0] ?? '', there);
        usable.push({ templateArguments, parameters: resolveTypes(each.parameters, there) });
        return [];
      } catch (error) {
        if (!(error instanceof Unwrappable)) throw error;
        return [{ each, error }];
      }
    });
    if (usable.length === 0 && problems[0]) throw problems[0].error;
    for (const { each, error } of problems) warn(each, `has no launcher for this instance: ${error.message}`);
  } else if (isInternal) {
    requireReachable(main, 'a kernel that is static, inline or in an unnamed namespace', surroundings);
  }

  // A default means what it does in the declaration that gives it.
  const withDefaults = (parameters: Parameter[], list: 'parameters' | 'templateParameters') =>
    resolveDefaults(
      parameters,
      (index) =>
        declarations.flatMap((each) => {
          const value = each[list]?.[index]?.defaultValue?.replace(/\s*\n\s*/g, ' ');
          return value === undefined ? [] : [resolver.resolve(value, { ...context, position: each.position })];
        }),
      (problem) => {
        warn(main, problem);
      },
    );
  return {
    name: main.bareName,
    namespaces: (declarations.find(({ name }) => !name.includes('::')) ?? main).namespaces.filter(({ name }) => name),
    templateParameters: templateTypes && withDefaults(templateTypes, 'templateParameters'),
    parameters: withDefaults(types, 'parameters'),
    gridConstant: main.gridConstant,
    linkage:
      templateParameters || isInternal ? 'own-file' : declarations.some(({ scope }) => scope.externC) ? 'c' : 'c++',
    instantiations: usable,
    needs: context.needs,
  };
}
