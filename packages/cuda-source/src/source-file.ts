// Reads what a CUDA file declares, without a compiler. Whatever looks like a kernel is either read or listed.
import type { Node } from 'web-tree-sitter';
import { blank, blankAllButCode, blankAttributes, blankComments, blankSpans, replaceSpans } from './blanking.ts';
import { blankBodies } from './bodies.ts';
import { definesIfMissing } from './conditions.ts';
import { whyNotForHost } from './host-header.ts';
import { type KernelsRead, readKernels } from './kernels.ts';
import { type Span, lex } from './lexer.ts';
import { requireWithinLimits } from './limits.ts';
import { type Named, namesDeclaredBy, usedNamespace } from './names.ts';
import { withSyntaxTree } from './parser.ts';
import { type Scope, declarationsIn } from './scopes.ts';
import { settleConditions } from './settle.ts';
import { isWord } from './tokens.ts';

interface Placed {
  line: number;
  scope: Scope;
  visibleToHost: boolean;
}

export interface SourceFile extends KernelsRead {
  names: (Named & Placed)[];
  usedNamespaces: ({ name: string } & Placed)[];
  /** `packed` if a "#pragma pack" is in force there. */
  includes: ({ path: string; quoted: boolean; packed: boolean } & Placed)[];
  /** The identifiers that a host compiler would meet in it. */
  hostWords: Set<string>;
  /** The identifiers outside directives and the bodies of functions, each with the lines that it is on. */
  outerWords: Map<string, number[]>;
  /** Completes the sentence "the header ...", if a host compiler cannot have it. */
  whyNotForHost: string | undefined;
  hasIncludeGuard: boolean;
}

/** What a macro stands for on a line. Undefined leaves the word as it is. */
export type Expand = (word: string, line: number) => string | undefined;

const definesIn = (text: string) => lex(text).directives.filter(({ name }) => name === 'define');

function hasIncludeGuard(text: string): boolean {
  const { directives } = lex(text);
  const [first, second] = directives;
  return (
    directives.some(({ name, words }) => name === 'pragma' && words[0] === 'once') ||
    (first?.after === 0 && definesIfMissing(first, second))
  );
}

/** The identifiers outside directives and the bodies of functions. */
function outerWordsIn(text: string): (Span & { word: string; line: number })[] {
  const { words, starts } = lex(blankBodies(text)).code;
  let [line, lineEnd] = [1, text.indexOf('\n')];
  return words.flatMap((word, index) => {
    const from = starts[index] ?? 0;
    for (; lineEnd >= 0 && lineEnd < from; line++) lineEnd = text.indexOf('\n', lineEnd + 1);
    return isWord(word) ? [{ word, from, to: from + word.length, line }] : [];
  });
}

const expandMacros = (text: string, expand: Expand) =>
  replaceSpans(text, outerWordsIn(text), (word, { line }) => expand(word, line) ?? word);

/** The grammar knows neither a default argument in braces nor "extern template", and misreads an empty #define. */
function withinGrammar(text: string): string {
  return replaceSpans(text, definesIn(text), (line) =>
    line.replace(
      /^(\s*#\s*)define(\s+\w+)(.*)/s,
      (_, hash: string, name: string, body: string) => `${hash}undef ${name}${blank(body)}`,
    ),
  )
    .replace(/(?<==[ \t]{0,20})\{[^{};\n]{0,200}\}(?=\s{0,200}[,)])/g, (braced) => '_'.repeat(braced.length))
    .replace(/\bextern\s+template\b[^;{}]{0,2000};/g, blank);
}

function readNames(root: Node, text: string, code: string, hostCode: string) {
  const file: Pick<SourceFile, 'names' | 'usedNamespaces' | 'includes'> = {
    names: [],
    usedNamespaces: [],
    includes: [],
  };
  const declarations = declarationsIn(root);
  let packed = false;
  for (const { node, scope } of declarations) {
    const placed = {
      line: node.startPosition.row + 1,
      scope,
      visibleToHost: /\S/.test(hostCode.charAt(node.startIndex)),
    };
    const [, packing] = node.type === 'preproc_call' ? (/^#\s*pragma\s+pack\s*\(\s*(\w*)/.exec(node.text) ?? []) : [];
    const used = usedNamespace(node);
    if (packing !== undefined) packed = !['', 'pop'].includes(packing);
    else if (used) file.usedNamespaces.push({ name: used, ...placed });
    else if (node.type === 'preproc_include') {
      const spelled = node.childForFieldName('path')?.text ?? '';
      file.includes.push({ path: spelled.slice(1, -1), quoted: spelled.startsWith('"'), packed, ...placed });
    } else file.names.push(...namesDeclaredBy(node, text).map((named) => ({ ...named, ...placed })));
  }
  return { ...file, whyNotForHost: whyNotForHost(root, declarations, code, hostCode) };
}

export async function readSourceFile(source: string, expand?: Expand): Promise<SourceFile> {
  const uncommented = blankComments(source.replace(/\r\n?/g, '\n'));
  const settled = settleConditions(uncommented, { __cplusplus: true });
  const text = expand ? expandMacros(settled, expand) : settled;
  requireWithinLimits(text);
  const code = blankAllButCode(text);
  const hostCode = blankAllButCode(
    settleConditions(text, { __CUDACC__: false, __NVCC__: false, __CUDA_ARCH__: false }),
  );
  const outline = blankBodies(blankAttributes(text));

  const outerWords = new Map<string, number[]>();
  for (const { word, line } of outerWordsIn(text)) {
    if (!outerWords.get(word)?.push(line)) outerWords.set(word, [line]);
  }
  return withSyntaxTree(`${withinGrammar(outline)}\n`, (root) => ({
    ...readKernels(root, text, blankSpans(code, definesIn(text)), outline),
    ...readNames(root, text, code, hostCode),
    hostWords: new Set(hostCode.match(/\w+/g)),
    outerWords,
    hasIncludeGuard: hasIncludeGuard(uncommented),
  }));
}
