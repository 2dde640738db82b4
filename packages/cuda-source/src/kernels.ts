import type { Node } from 'web-tree-sitter';
import { blankAllButCode, blankAttributes } from './blanking.ts';
import { type FunctionSyntax, type Signature, readFunction } from './functions.ts';
import { inOrder, lex } from './lexer.ts';
import { type Declaration, type Scope, declarationsIn } from './scopes.ts';

export interface KernelDeclaration extends Signature {
  line: number;
  scope: Scope;
  /** An explicit specialisation counts as an instantiation. */
  form: 'prototype' | 'definition' | 'instantiation';
  isStatic: boolean;
  /** For each parameter. */
  gridConstant: boolean[];
}

export interface KernelsRead {
  kernels: KernelDeclaration[];
  /** Each __global__ outside a #define that is not in `kernels`. */
  unreadable: { line: number; name: string | undefined; reason: string }[];
}

const LONGEST_HEAD = 2000;
const OPENS_SCOPE_BY_MACRO = /^[ \t]*\w*(NAMESPACE|EXTERN_C|NS_BEGIN|BEGIN_NS)\w*[ \t]*(\(.*\))?[ \t;]*$/m;

function toKernel(
  found: FunctionSyntax,
  { node, scope, start }: Declaration,
  text: string,
  code: string,
): KernelDeclaration {
  const { name, parameters, templateParameters, parameterNodes, declarator } = found;
  const isInstantiation = node.type === 'template_instantiation' || templateParameters?.length === 0;
  const ends = [declarator.startIndex, ...parameterNodes.map(({ endIndex }) => endIndex)];
  return {
    name,
    // The parser was given a stand-in for a default in braces.
    parameters: parameters.map((each, index) => {
      const end = ends[index + 1] ?? 0;
      return each.defaultValue ? { ...each, defaultValue: text.slice(end - each.defaultValue.length, end) } : each;
    }),
    ...(templateParameters?.length && { templateParameters }),
    line: declarator.startPosition.row + 1,
    scope,
    form: isInstantiation ? 'instantiation' : found.hasBody ? 'definition' : 'prototype',
    isStatic: /\b(static|inline|__inline__|__forceinline__)\b/.test(code.slice(start, declarator.startIndex)),
    gridConstant: parameters.map((_, index) => code.slice(ends[index], ends[index + 1]).includes('__grid_constant__')),
  };
}

/** The first place from which the scope is not what the braces say: a macro may open one, or an #if does. */
function findHiddenScope(outline: string): { at: number; what: string } {
  const code = blankAllButCode(outline);
  const byMacro = { at: OPENS_SCOPE_BY_MACRO.exec(code)?.index ?? Infinity, what: 'macro' };
  const open: { at: number; depth: number }[] = [];
  let depth = 0;
  const lexed = lex(code);
  for (const item of inOrder(lexed)) {
    if (typeof item === 'number') {
      const word = lexed.code.words[item];
      depth += word === '{' ? 1 : word === '}' ? -1 : 0;
      continue;
    }
    const ended = /^(el|endif)/.test(item.name) ? open.pop() : undefined;
    if (ended && ended.depth < depth && /\b(namespace|extern)\b/.test(code.slice(ended.at, item.from))) {
      return ended.at < byMacro.at ? { at: ended.at, what: '#if' } : byMacro;
    }
    if (/^(if|el)/.test(item.name)) open.push({ at: item.from, depth });
  }
  return byMacro;
}

/** `code` is `text` without its literals and macro definitions, and `outline` is that without functions' bodies. */
export function readKernels(root: Node, text: string, code: string, outline: string): KernelsRead {
  const hidden = findHiddenScope(outline);
  const promises = [...code.matchAll(/\bextern\s+template\s+(?=__global__)/g)].map(
    ({ 0: words, index }) => index + words.length,
  );
  const keywordsIn = (from: number, to: number) =>
    [...code.slice(from, to).matchAll(/\b__global__\b/g)].map(({ index }) => from + index);
  const unread = new Set(keywordsIn(0, code.length));
  for (const at of promises) unread.delete(at);

  const kernels = declarationsIn(root).flatMap((declaration) => {
    const { node, start } = declaration;
    const found = code.slice(start, node.endIndex).includes('__global__') ? readFunction(node) : undefined;
    if (!found || found.hasError || found.variadic || declaration.scope.doubtful || found.end > hidden.at) return [];
    const returns = found.returns === 'auto' ? /->\s*(\w+)$/.exec(found.declarator.text)?.[1] : found.returns;
    const keywords = keywordsIn(start, found.declarator.startIndex).filter((at) => unread.has(at));
    if (returns !== 'void' || keywords.length === 0) return [];
    for (const at of keywords) unread.delete(at);
    return [toKernel(found, declaration, text, code)];
  });

  const linesIn = (from: number, to: number) => code.slice(from, to).split('\n').length - 1;
  const hiddenLine = hidden.at < Infinity ? linesIn(0, hidden.at) + 1 : 0;
  let [line, counted] = [1, 0];
  const unreadable = [...unread].map((at) => {
    [line, counted] = [line + linesIn(counted, at), at];
    const head = /^[^{;]*/.exec(code.slice(at, at + LONGEST_HEAD))?.[0] ?? '';
    let reason = 'its declaration cannot be read. Look for a macro or a syntax error in or before it';
    if (/^\s*#\s*(if|el)/m.test(head)) reason = 'its declaration has an #if inside it';
    if (at > hidden.at) reason = `the ${hidden.what} on line ${hiddenLine} may put it in a namespace`;
    return { line, name: /\bvoid\s+(\w+)\s*\(/.exec(blankAttributes(head))?.[1], reason };
  });
  return { kernels, unreadable };
}
