// Gives each kernel a first statement that launches it, when the host calls it.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, namespacesAround } from './functions.ts';
import { readNestedDeclarator } from './names.ts';
import { HELPERS, type Source } from './source.ts';
import {
  type Declarator,
  TYPE_KEYWORDS,
  closingAngle,
  readDeclarator,
  skipQualifiedName,
  skipSpecifiers,
  splitList,
  startOfDeclaration,
  startOfQualifiedName,
} from './syntax.ts';

interface Parameter extends Declarator {
  span: Span;
}

/** Whether this name is qualified, or is declared as a type anywhere in the file. */
function mayBeType(tokens: Tokens, name: number): boolean {
  const declaresType = (index: number) =>
    TYPE_KEYWORDS.includes(tokens.at(index - 1)) || tokens.at(startOfDeclaration(tokens, index)) === 'typedef';
  if (skipQualifiedName(tokens, name) > name + 1) return true;
  return tokens.words.some((word, index) => word === tokens.at(name) && declaresType(index));
}

/** `float(x)` is a float named `x`. If `x` is a type, it is instead an unnamed parameter of function type. */
function readParameter(tokens: Tokens, span: Span): Parameter {
  const declarator = { from: skipSpecifiers(tokens, span), to: span.to };
  const [outer, inner] = [readDeclarator(tokens, declarator), readNestedDeclarator(tokens, declarator)];
  return { span, ...(inner.at > outer.at && mayBeType(tokens, inner.at) ? outer : inner) };
}

function readTemplateParameter(tokens: Tokens, span: Span): Parameter {
  const keyword = tokens.at(span.from) === 'template' ? closingAngle(tokens, span.from + 1) + 1 : span.from;
  // In `typename traits<T>::type N`, the keyword starts the type of a value.
  const startsName = isName(tokens.at(keyword + 1)) || tokens.at(keyword + 1) === '::';
  const isValue = startsName && skipQualifiedName(tokens, keyword + 1) > keyword + 2;
  const isType = ['class', 'typename'].includes(tokens.at(keyword)) && !isValue;
  return isType ? { span, ...readDeclarator(tokens, { from: keyword + 1, to: span.to }) } : readParameter(tokens, span);
}

interface Kernel {
  /** Its name as the declaration spells it, with any scope and template arguments. */
  name: Span;
  /** Undefined unless it is a template. An explicit specialisation is none. */
  templateParameters?: Parameter[];
  parameters: Parameter[];
  /** The arguments of its __launch_bounds__. */
  bounds?: string;
}

function readKernel(source: Source, { marker, parameters, body, end }: MarkedFunction): Kernel {
  const { tokens } = source;
  const start = startOfDeclaration(tokens, marker);
  const list = tokens.inside(parameters);
  const kernel: Kernel = {
    name: { from: startOfQualifiedName(tokens, parameters - 1), to: parameters },
    parameters: tokens.spell(list) === 'void' ? [] : splitList(tokens, list).map((span) => readParameter(tokens, span)),
  };
  for (const index of tokens.outermost({ from: start, to: body < 0 ? end : body })) {
    if (tokens.at(index) === '__launch_bounds__')
      kernel.bounds = source.spell(tokens.inside(index + 1), { asWritten: true });
    if (!tokens.match(index, 'template', '<') || tokens.at(index + 2) === '>' || kernel.templateParameters) continue;
    const close = closingAngle(tokens, index + 1);
    if (close < 0 || close > marker)
      throw source.error(index, "cannot read this kernel's template parameters. Put each comparison in parentheses.");
    kernel.templateParameters = splitList(tokens, { from: index + 2, to: close }).map((span) =>
      readTemplateParameter(tokens, span),
    );
  }
  return kernel;
}

/** Returns a parameter's name, after giving it one if it has none. */
function nameOf(source: Source, { at, isNamed }: Parameter, fresh: string): string {
  if (isNamed) return source.tokens.at(at);
  source.prepend(at, ` ${fresh} `);
  return fresh;
}

/** An expression for the kernel in its own body. With the kernel's type, it picks one overload. */
function selfOf(source: Source, kernel: Kernel, names: string[]): string {
  const { tokens } = source;
  const isHidden = names.includes(tokens.at(kernel.name.from));
  const scope = isHidden ? ['', ...(namespacesAround(tokens, kernel.name.from) ?? []), ''].join('::') : '';
  const name = scope + source.spell(kernel.name);
  if (!kernel.templateParameters) return name;
  // No argument can be written after a pack. The rest are deduced from the kernel's type, or have defaults.
  const pack = kernel.templateParameters.findIndex(({ isPack }) => isPack);
  const written = pack < 0 ? kernel.templateParameters : kernel.templateParameters.slice(0, pack + 1);
  const spell = (parameter: Parameter, index: number) =>
    nameOf(source, parameter, `__cuguard_template_${index}`) + (parameter.isPack ? '...' : '');
  return `${name}<${written.map(spell).join(', ')}>`;
}

/** The same for a kernel's declaration and its definition, whatever they call their parameters. */
function signatureOf(tokens: Tokens, { name, parameters }: Kernel): string {
  const types = parameters.map(({ span, at }) => tokens.spell({ from: span.from, to: at }).replace(/[\s(]+$/, ''));
  return `${[...(namespacesAround(tokens, name.from) ?? []), tokens.spell(name)].join('::')}(${types.join()})`;
}

export function translateKernels(source: Source, functions: MarkedFunction[]): void {
  const declaredBounds = new Map<string, string>();
  for (const found of functions) {
    if (!found.isKernel || found.parameters < 0) continue;
    const kernel = readKernel(source, found);
    const signature = signatureOf(source.tokens, kernel);
    if (found.body < 0) {
      if (kernel.bounds) declaredBounds.set(signature, kernel.bounds);
      continue;
    }
    const names = kernel.parameters.map((each, index) => nameOf(source, each, `__cuguard_parameter_${index}`));
    const expand = (index: number) => (kernel.parameters[index]?.isPack ? '...' : '');
    const type = `void(${names.map((name, index) => `decltype(${name})${expand(index)}`).join(', ')})`;
    const bound = `${HELPERS}::launch_bound(${kernel.bounds ?? declaredBounds.get(signature) ?? '0'})`;
    const values = ['__builtin_FILE()', '__builtin_LINE()', ...names.map((name, index) => name + expand(index))];
    source.append(
      found.body,
      ` if (__builtin_expect(!::cuda_on_cpu::is_in_kernel, 0)) { ${HELPERS}::kernel<${type}, ` +
        `${selfOf(source, kernel, names)}, ${bound}>::launch(${values.join(', ')}); ` +
        `return ${HELPERS}::keep_frame(); }`,
    );
  }
}
