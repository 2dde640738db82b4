// The new names that a file gives to types and namespaces, and the namespaces that it uses.
import { type CodeFile, type Span, type Tokens, isName, isWord } from '@cuguard/cuda-source';

const LONGEST_ALIAS = 40;

/** The name of the alias that stands for a "using namespace". */
export const USED_NAMESPACE = 'namespace';

export interface Alias {
  name: string;
  /** What it stands for. */
  words: string[];
  /** Those of an alias template. */
  parameters: string[];
  /** From its offset to that of the end of its block. */
  scope: Span;
  /** Where its block starts, so that an inner alias can hide an outer one. */
  block: number;
  /** The namespace or class that it is in, or nothing. Undefined in a function, where nothing else can name it. */
  owner: string | undefined;
}

function templateParametersBefore(tokens: Tokens, index: number): string[] {
  const opener = tokens.at(index - 1) === '>' ? tokens.anglePartner(index - 1) : -1;
  if (tokens.at(opener - 1) !== 'template') return [];
  const parameters = tokens.split({ from: opener + 1, to: index - 1 });
  return parameters.map((each) => tokens.at((tokens.split(each, '=')[0] ?? each).to - 1));
}

/** The name and the words of the "using", "typedef" or "namespace" at a token, if that makes an alias. */
function aliasAt(tokens: Tokens, index: number): Pick<Alias, 'name' | 'words'> | undefined {
  const rest = tokens.slice({ from: index + 1, to: index + LONGEST_ALIAS });
  const words = rest.slice(0, Math.max(0, rest.indexOf(';')));
  const [first = '', last = ''] = [words[0], words.at(-1)];
  if (words.length < 2 || words.includes('{')) return undefined;
  if (tokens.at(index) === 'typedef') return isName(last) ? { name: last, words: words.slice(0, -1) } : undefined;
  if (words[1] === '=') return { name: first, words: words.slice(2) };
  if (tokens.at(index) !== 'using') return undefined;
  return first === 'namespace' ? { name: USED_NAMESPACE, words: words.slice(1) } : { name: last, words };
}

export function allAliasesIn({ readings, directives }: CodeFile): Alias[] {
  const aliases = new Map<number, Alias>();
  for (const { tokens, rest } of readings) {
    let outside = 0;
    tokens.words.forEach((word, index) => {
      const alias = word === 'using' || word === 'typedef' || word === 'namespace' ? aliasAt(tokens, index) : undefined;
      if (!alias) return;
      while ((rest[outside]?.to ?? Infinity) <= index) outside++;
      const brace = tokens.enclosing(index);
      const end = tokens.partner(brace);
      aliases.set(tokens.offset(index), {
        ...alias,
        parameters: templateParametersBefore(tokens, index),
        scope: { from: tokens.offset(index), to: end < 0 ? Infinity : tokens.offset(end) },
        block: brace < 0 ? -1 : tokens.offset(brace),
        owner: index >= (rest[outside]?.from ?? Infinity) ? tokens.at(brace - 1) : undefined,
      });
    });
  }
  for (const { name: directive, words: all, from } of directives) {
    const [name = '', ...words] = directive === 'define' && all.length < LONGEST_ALIAS ? all : [];
    if (isWord(words[0] ?? '') && !words.includes('('))
      aliases.set(from, { name, words, parameters: [], scope: { from, to: Infinity }, block: -1, owner: '' });
  }
  return [...aliases.values()];
}
