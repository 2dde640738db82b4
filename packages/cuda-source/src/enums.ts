import { InputError } from '@cuguard/core';
import type { Node } from 'web-tree-sitter';
import { blankAllButCode } from './blanking.ts';
import { withSyntaxTree } from './parser.ts';

export interface Enumerator {
  name: string;
  value: number;
  /** The words of the comments that belong to it, on one line. */
  comment: string;
}

const OPERATORS: Record<string, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '*': (left, right) => left * right,
};

/** NaN for anything but integer literals and earlier enumerators, with signs, sums, products and parentheses. */
function evaluate(node: Node | null, earlier: Enumerator[]): number {
  switch (node?.type) {
    case 'number_literal': {
      const digits = node.text.replace(/^[+-]|'|[ul]+$/gi, '').replace(/^0(?=\d)/, '0o');
      return Number(digits) * (node.text.startsWith('-') ? -1 : 1);
    }
    case 'identifier':
      return earlier.find(({ name }) => name === node.text)?.value ?? NaN;
    case 'parenthesized_expression':
      return evaluate(node.firstNamedChild, earlier);
    case 'unary_expression':
      return node.firstChild?.text === '-' ? -evaluate(node.lastNamedChild, earlier) : NaN;
    case 'binary_expression': {
      const operator = OPERATORS[node.childForFieldName('operator')?.text ?? ''];
      return operator?.(evaluate(node.firstNamedChild, earlier), evaluate(node.lastNamedChild, earlier)) ?? NaN;
    }
    default:
      return NaN;
  }
}

function commentWords(comment: string): string {
  return comment.replace(/^\/[*/]+[<!]?|\*+\/$/g, ' ').replace(/^\s*\*+/gm, ' ');
}

function readBody(enumName: string, body: Node): Enumerator[] {
  if (body.hasError) throw new InputError(`enum ${enumName} has a syntax error`);
  const enumerators: Enumerator[] = [];
  let leading = '';
  let lastRow = -1;
  for (const node of body.namedChildren) {
    const last = enumerators.at(-1);
    if (node.type === 'comment') {
      if (last && node.startPosition.row === lastRow) last.comment += commentWords(node.text);
      else leading += commentWords(node.text);
    } else if (node.type === 'enumerator') {
      const name = node.childForFieldName('name')?.text ?? '';
      const initializer = node.childForFieldName('value');
      const value = initializer ? evaluate(initializer, enumerators) : (last?.value ?? -1) + 1;
      if (!Number.isSafeInteger(value)) {
        throw new InputError(`cannot work out the value of ${name} in enum ${enumName}: ${initializer?.text}`);
      }
      enumerators.push({ name, value, comment: leading });
      leading = '';
      lastRow = node.endPosition.row;
    }
  }
  return enumerators.map((each) => ({ ...each, comment: each.comment.replace(/\s+/g, ' ').trim() }));
}

function namesOf(specifier: Node): (string | undefined)[] {
  const typedef = specifier.parent?.type === 'type_definition' ? specifier.parent : undefined;
  return [specifier.childForFieldName('name')?.text, typedef?.childForFieldName('declarator')?.text];
}

/** The enumerators of the enum with this tag or typedef name, from preprocessed source. Undefined if there is none. */
export function readEnum(source: string, name: string): Promise<Enumerator[] | undefined> {
  // Parsing a whole header for one enum would double the time that it takes to read.
  const enums = [...blankAllButCode(source).matchAll(/\b(?:typedef\s+)?enum\b[^;{}]{0,500}\{[^{}]*\}[^;{}]{0,500};/g)];
  const likely = enums
    .filter(([text]) => text.includes(name))
    .map(({ 0: text, index }) => source.slice(index, index + text.length));
  return withSyntaxTree(likely.join('\n'), (root) => {
    for (const node of root.descendantsOfType('enum_specifier')) {
      const body = node.childForFieldName('body');
      if (body && namesOf(node).includes(name)) return readBody(name, body);
    }
    return undefined;
  });
}
