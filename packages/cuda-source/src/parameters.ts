import type { Node } from 'web-tree-sitter';

export interface Parameter {
  /** Its declaration with "@" in place of the name, such as "const float* @" or "void (*@)(int)". */
  type: string;
  /** Empty if it has none. */
  name: string;
  defaultValue?: string;
}

/** Code on one line, spaced as this project spaces it. */
export function tidy(code: string): string {
  return code
    .replace(/\s+/g, ' ')
    .replace(/ (?=[,)[\]])|(?<=[([]) /g, '')
    .trim();
}

function tidyType(type: string): string {
  return tidy(type)
    .replace(/(?<!\() ?([*&]+(?: [*&]+)*) ?/g, (_, marks: string) => `${marks.replaceAll(' ', '')} `)
    .replace(/(?<=\([*&]+) | (?=[,)>]|\.\.\.)/g, '')
    .replace('...@', '... @');
}

/** The declarator inside this one, if any. */
export function innerDeclarator(node: Node): Node | undefined {
  const unlabelled = /reference_declarator|parenthesized_declarator|variadic_declarator/.test(node.type);
  return (unlabelled ? node.lastNamedChild : node.childForFieldName('declarator')) ?? undefined;
}

/** Where the name stands in a declaration, or would stand if it had one. */
function nameRange(declaration: Node, end: number): [number, number] {
  let node = declaration;
  for (let inner = innerDeclarator(node); inner; inner = innerDeclarator(node)) node = inner;
  if (node.type.endsWith('identifier')) return [node.startIndex, node.endIndex];
  const at = /function|array/.test(node.type) ? node.startIndex : Math.min(node.endIndex, end);
  return [at, at];
}

/** Reads a function's parameter, a template's parameter that is a value, or a typedef. */
export function readParameter(node: Node): Parameter {
  // The names inside a function pointer's own parameters mean nothing.
  let source = node.text;
  for (const inner of node.descendantsOfType('parameter_declaration').filter(({ id }) => id !== node.id)) {
    const [from, to] = nameRange(inner, inner.endIndex).map((offset) => offset - node.startIndex) as [number, number];
    source = source.slice(0, from) + ' '.repeat(to - from) + source.slice(to);
  }
  const text = (from: number, to: number) => source.slice(from - node.startIndex, to - node.startIndex);
  const equals = node.children.find((child) => child.type === '=');
  const end = equals?.startIndex ?? node.endIndex;
  const [from, to] = nameRange(node, end);
  return {
    type: tidyType(`${text(node.startIndex, from)} @${text(to, end)}`),
    name: text(from, to),
    ...(equals && { defaultValue: text(equals.endIndex, node.endIndex).trim() }),
  };
}

export function readTemplateParameter(node: Node): Parameter {
  if (!/type_parameter|template_template/.test(node.type)) return readParameter(node);
  const defaultType = node.childForFieldName('default_type') ?? node.lastNamedChild?.childForFieldName('default_type');
  const head = defaultType ? node.text.slice(0, defaultType.startIndex - node.startIndex) : node.text;
  const [, kind = '', name = ''] = /^(.*\b(?:class|typename)\b(?: ?\.\.\.)?) ?(\w*)/.exec(tidy(head)) ?? [];
  return { type: `${kind} @`, name, ...(defaultType && { defaultValue: tidy(defaultType.text) }) };
}
