// Registers the variables that live in device memory, so that a reset restores them and the memory check knows them.
// translated.h has already turned __constant__ into __device__.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, functionAround, namespacesAround, readShape } from './functions.ts';
import { afterName, declarationAround, namesIn } from './names.ts';
import { HELPERS, type Source } from './source.ts';
import { endsCondition, skipGroup, skipQualifiedName } from './syntax.ts';

const NOT_IN_DEVICE_MEMORY = ['__shared__', 'typedef', 'operator', 'constexpr'];
/** The ABI tag that __managed__ expands to. The host may use such a variable. */
const MANAGED = '"managed"';

export interface DeviceVariable {
  /** Where its name is declared. */
  at: number;
  /** Where its `__device__` is. */
  keyword: number;
  isTemplate: boolean;
}

interface Declared {
  declaration: Span;
  keyword: number;
  names: [Span, ...Span[]];
  isGlobal: boolean;
  isManaged: boolean;
  isTemplate: boolean;
}

function isCalled(tokens: Tokens, name: number): boolean {
  const next = afterName(tokens, { from: name, to: name + 1 });
  return tokens.at(name + 1) === '<' || (tokens.at(next) === '(' && !endsCondition(tokens, next - 1));
}

/** Whether `name(...)` initialises a variable. `name(x)` may also declare a function, but that would be called. */
function isInitialised(source: Source, { from, to }: Span): boolean {
  const { tokens } = source;
  const first = afterName(tokens, { from, to }) + 1;
  if (/^(?:[-+&'"]|\.?\d|true$|false$|nullptr$|sizeof$)/.test(tokens.at(first))) return true;
  if (!isName(tokens.at(first)) || isName(tokens.at(first + 1)) || to > from + 1) return false;
  const uses = source.find(tokens.at(from)).filter((index) => index !== from);
  return uses.length > 0 && !uses.some((index) => isCalled(tokens, index));
}

/** The names of the variables that a declaration declares. It has none if it declares a function. */
function variablesOf(source: Source, declaration: Span, keyword: number): Span[] {
  const { tokens } = source;
  if (readShape(tokens, declaration.from).body >= 0 || tokens.at(declaration.to) !== ';') return [];
  const words = tokens.outermost(declaration).map((index) => tokens.at(index));
  if (NOT_IN_DEVICE_MEMORY.some((word) => words.includes(word))) return [];
  const start = tokens.at(declaration.from) === 'template' ? skipGroup(tokens, declaration.from + 1) : declaration.from;
  return (
    namesIn(tokens, { from: start, to: declaration.to })
      // A keyword that follows the name belongs to a lambda in the initialiser.
      .filter((from) => from > keyword && isName(tokens.at(from)))
      .map((from) => ({ from, to: skipQualifiedName(tokens, from) }))
      .filter((name) => tokens.at(afterName(tokens, name)) !== '(' || isInitialised(source, name))
  );
}

function isDefinition(tokens: Tokens, declaration: Span): boolean {
  const words = tokens.outermost(declaration).map((index) => tokens.at(index));
  return !words.includes('extern') || words.includes('=');
}

function registration(tokens: Tokens, { keyword, names }: Declared): string {
  const calls = names.map((span) => {
    const name = tokens.slice(span).join('');
    // A using-directive could make the plain name of a global ambiguous.
    const scope = tokens.enclosing(keyword) < 0 ? '::' : '';
    return `${HELPERS}::add_variable(${scope}${name}, "${name}")`;
  });
  return calls.join(' && ');
}

function register(source: Source, declared: Declared): void {
  const { declaration, names, isGlobal } = declared;
  const calls = registration(source.tokens, declared);
  const own = `__cuguard_add_${isGlobal ? declaration.to : source.tokens.at(names[0].from)}`;
  source.append(
    declaration.to,
    isGlobal
      ? ` __attribute__((unused)) static const bool ${own} = ${calls};`
      : ` struct ${own} { static bool run() { return ${calls}; } }; (void)&${HELPERS}::at_start<${own}>;`,
  );
}

/** The instances of a template are found in the symbol table, by the name of an inline namespace around it. */
function markTemplate(source: Source, { declaration, names: [name], isManaged }: Declared): void {
  if (name.to > name.from + 1) return; // a specialisation, or the definition of a template that has been declared
  const marker = `__cuguard_${isManaged ? 'managed' : 'device'}_${source.tokens.at(name.from)}`;
  source.prepend(declaration.from, `inline namespace ${marker} { `);
  source.append(declaration.to, ' }');
}

/**
 * AddressSanitizer puts no red zone after a variable that several files may define. The memory check spreads those out
 * as it does shared variables.
 */
function spreadOut(source: Source, { declaration, keyword, names, isGlobal, isTemplate }: Declared): void {
  const words = source.tokens.slice({ from: declaration.from, to: names[0].from });
  if (isGlobal ? isTemplate || words.includes('inline') : !words.includes('const'))
    source.prepend(keyword, '__attribute__((aligned(65536))) ');
}

/** The first token of `__attribute__((abi_tag("managed")))`, or any other keyword itself. */
function startOfKeyword(tokens: Tokens, index: number): number {
  return tokens.at(index) === MANAGED && tokens.at(index - 2) === 'abi_tag' ? index - 5 : index;
}

function declaredVariables(source: Source, functions: MarkedFunction[]): Declared[] {
  const { tokens } = source;
  const byEnd = new Map<number, Declared>();
  for (const index of source.find('__device__', MANAGED, 'static')) {
    const keyword = startOfKeyword(tokens, index);
    if (tokens.at(keyword) === MANAGED) continue;
    const isGlobal = namespacesAround(tokens, keyword) !== undefined;
    if (isGlobal === (tokens.at(keyword) === 'static')) continue;
    // A static variable of device code is in device memory without saying so.
    if (!isGlobal && !isInDeviceStatement(tokens, functions, keyword)) continue;
    const declaration = declarationAround(tokens, keyword);
    const [first, ...more] = variablesOf(source, declaration, keyword);
    if (!first) continue;
    const isManaged = tokens.slice({ from: declaration.from, to: first.from }).includes(MANAGED);
    const isTemplate = tokens.at(declaration.from) === 'template';
    byEnd.set(declaration.to, { declaration, keyword, names: [first, ...more], isGlobal, isManaged, isTemplate });
  }
  return [...byEnd.values()];
}

/** Returns the variables at namespace scope that the host may not use. */
export function translateVariables(
  source: Source,
  functions: MarkedFunction[],
  checksMemory: boolean,
): DeviceVariable[] {
  const all = declaredVariables(source, functions);
  for (const each of all) {
    if (checksMemory) spreadOut(source, each);
    if (each.isTemplate) markTemplate(source, each);
    else if (!each.isManaged && isDefinition(source.tokens, each.declaration)) register(source, each);
  }
  if (all.some(({ isTemplate, isManaged }) => isTemplate && !isManaged)) {
    const call = `__attribute__((unused)) static const bool __cuguard_add = ${HELPERS}::add_instances_of_module();`;
    source.append(source.program.from - 1, call);
  }
  return all
    .filter(({ isGlobal, isManaged }) => isGlobal && !isManaged)
    .flatMap(({ names, keyword, isTemplate }) => names.map(({ to }) => ({ at: to - 1, keyword, isTemplate })))
    .filter(({ at }) => isName(source.tokens.at(at)));
}

function isInDeviceStatement(tokens: Tokens, functions: MarkedFunction[], index: number): boolean {
  const around = functionAround(functions, index);
  return !!around && !around.runsOnHost && index > around.body && [';', '{', '}'].includes(tokens.at(index - 1));
}
