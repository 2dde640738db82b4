// Registers the variables that live in device memory, so that a reset restores them and the memory check knows them.
// translated.h has already turned __constant__ into __device__.
import { type Span, type Tokens, isName } from '@cuguard/cuda-source';
import { type MarkedFunction, functionAround, namespacesAround, readShape } from './functions.ts';
import { declarationAround, namesIn } from './names.ts';
import { HELPERS, type Source } from './source.ts';
import { skipQualifiedName } from './syntax.ts';

const NOT_IN_DEVICE_MEMORY = ['__shared__', 'template', 'typedef', 'operator', 'constexpr'];
/** What __managed__ expands to. The host may use such a variable. */
const MANAGED = '"managed"';

/** The names of the variables that a declaration declares. It has none if it declares a function. */
function variablesOf(tokens: Tokens, declaration: Span, keyword: number): Span[] {
  if (readShape(tokens, declaration.from).body >= 0 || tokens.at(declaration.to) !== ';') return [];
  const words = tokens.outermost(declaration).map((index) => tokens.at(index));
  if (NOT_IN_DEVICE_MEMORY.some((word) => words.includes(word))) return [];
  if (tokens.slice(declaration).includes(MANAGED)) return [];
  return (
    namesIn(tokens, declaration)
      // A keyword that follows the name belongs to a lambda in the initialiser.
      .filter((from) => from > keyword && isName(tokens.at(from)))
      .map((from) => ({ from, to: skipQualifiedName(tokens, from) }))
      .filter(({ to }) => tokens.at(to) !== '(' || /^(?:-|\.?\d)/.test(tokens.at(to + 1)))
  );
}

function isDefinition(tokens: Tokens, declaration: Span): boolean {
  const words = tokens.outermost(declaration).map((index) => tokens.at(index));
  return !words.includes('extern') || words.includes('=');
}

function registration(tokens: Tokens, names: Span[]): string {
  const calls = names.map((span) => {
    const name = tokens.slice(span).join('');
    // A using-directive could make the plain name of a global ambiguous.
    const scope = tokens.enclosing(span.from) < 0 ? '::' : '';
    return `${HELPERS}::add_variable(${scope}${name}, "${name}")`;
  });
  return calls.join(' && ');
}

/** Returns where the names of the variables at namespace scope are declared. */
export function translateVariables(source: Source, functions: MarkedFunction[]): number[] {
  const { tokens } = source;
  const ends = new Set<number>();
  const globals: number[] = [];
  for (const keyword of source.find('__device__', 'static')) {
    const isGlobal = namespacesAround(tokens, keyword) !== undefined;
    if (isGlobal !== (tokens.at(keyword) === '__device__')) continue;
    // A static variable of device code is in device memory without saying so.
    if (!isGlobal && !isInDeviceStatement(tokens, functions, keyword)) continue;
    const declaration = declarationAround(tokens, keyword);
    const names = ends.has(declaration.to) ? [] : variablesOf(tokens, declaration, keyword);
    const [first] = names;
    if (!first) continue;
    ends.add(declaration.to);
    if (isGlobal) globals.push(...names.map(({ to }) => to - 1));
    if (!isDefinition(tokens, declaration)) continue;

    const calls = registration(tokens, names);
    const own = `__cuguard_add_${isGlobal ? keyword : tokens.at(first.from)}`;
    source.append(
      declaration.to,
      isGlobal
        ? ` __attribute__((unused)) static const bool ${own} = ${calls};`
        : ` struct ${own} { static bool run() { return ${calls}; } }; (void)&${HELPERS}::at_start<${own}>;`,
    );
  }
  return globals;
}

function isInDeviceStatement(tokens: Tokens, functions: MarkedFunction[], index: number): boolean {
  const around = functionAround(functions, index);
  return !!around && !around.runsOnHost && index > around.body && [';', '{', '}'].includes(tokens.at(index - 1));
}
