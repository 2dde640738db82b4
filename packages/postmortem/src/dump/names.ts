// Turns symbols into the names that their authors wrote.
import { spawnSync } from 'node:child_process';

/** GNU's refuses the long names of PyTorch and Thrust without that flag, which the others do not have. */
const DEMANGLERS = [['c++filt', '--no-recurse-limit'], ['llvm-cxxfilt'], ['c++filt']] as const;

/** A kernel's own copy of a function is "$KERNEL$FUNCTION", and the linker's is "FUNCTION$5". */
const withoutClone = (symbol: string) => symbol.replace(/^\$[^$]+\$/, '').replace(/\$\d+$/, '');

/** For a machine with no demangler: the namespaces and the name, with "<...>" for any template arguments. */
function leadingName(symbol: string): string {
  const parts: string[] = [];
  let rest = symbol.replace(/^_ZN?[KL]*/, '');
  for (let size; (size = /^L?(\d+)/.exec(rest)) && (parts.length === 0 || symbol.startsWith('_ZN'));) {
    const end = size[0].length + Number(size[1]);
    parts.push(rest.slice(size[0].length, end).replace(/^_GLOBAL__N_.*/, '(anonymous namespace)'));
    rest = rest.slice(end);
  }
  const isWhole = parts.length > 0 && (!symbol.startsWith('_ZN') || /^[EI]/.test(rest));
  return isWhole ? parts.join('::') + (rest.startsWith('I') ? '<...>' : '') : symbol;
}

/** "void ns::scale<float>(float*, int)" gives "ns::scale<float>". */
function bareName(signature: string): string {
  const text = signature.replace(/(?: const| volatile| &&?)+$/, '');
  let [depth, end] = [0, text.length];
  if (text.endsWith(')')) {
    do depth += Number(text[--end] === ')') - Number(text[end] === '(');
    while (depth > 0 && end > 0);
  }
  // Only a template's symbol has a return type, which ends at the last space outside any brackets.
  let start = 0;
  depth = 0;
  for (let at = 0; text[end - 1] === '>' && at < end && !(depth === 0 && text.startsWith('operator', at)); at++) {
    depth += Number('<({'.includes(text.charAt(at))) - Number('>)}'.includes(text.charAt(at)));
    if (depth === 0 && text[at] === ' ' && !text.startsWith(' const::', at)) start = at + 1;
  }
  return text.slice(start, end);
}

function demangled(symbols: string[]): string[] {
  for (const [program, ...args] of symbols.length > 0 ? DEMANGLERS : []) {
    const input = symbols.map((symbol) => `${symbol}\n`).join('');
    const { status, stdout } = spawnSync(program, args, { input, encoding: 'utf8', timeout: 2000, maxBuffer: 2 ** 24 });
    if (status === 0) return stdout.split('\n');
  }
  return [];
}

/** Gives the name of each of these symbols, without its parameters. */
export function namesOf(symbols: string[]): (symbol: string) => string {
  const mangled = [...new Set(symbols.map(withoutClone))].filter((symbol) => /^_Z[\w$]+$/.test(symbol));
  const signatures = demangled(mangled);
  const names = new Map(
    mangled.map((symbol, index) => {
      const signature = signatures[index] ?? symbol;
      const name = signature === symbol ? leadingName(symbol) : bareName(signature);
      return [symbol, name.replace(/\b_INTERNAL_\w+::/g, '')]; // nvcc's namespace for what is static
    }),
  );
  return (symbol) => names.get(withoutClone(symbol)) ?? withoutClone(symbol);
}

/** "ns::scale<float>" gives "scale". */
export const stemOf = (name: string) => name.replace(/<.*/s, '').split('::').at(-1)?.trim() ?? '';

/** Leaves out the innermost template arguments of a name until it fits a line or two. */
export function shortName(name: string, longest = 160): string {
  name = name.replace(/\[abi:\w*\]/g, ''); // Numba's tags are a hundred letters long
  for (let deepest = 3; deepest >= 0 && name.length > longest; deepest--) {
    let depth = 0;
    name = name.replace(/[<>]|[^<>]+/g, (part) => {
      if (part === '>') return --depth <= deepest ? part : '';
      if (part === '<') return ++depth <= deepest ? part : depth === deepest + 1 ? '<...' : '';
      return depth <= deepest ? part : '';
    });
  }
  return name.length > 2 * longest ? `${name.slice(0, 2 * longest)}...` : name;
}
