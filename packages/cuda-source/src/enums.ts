import { InputError } from '@cuguard/core';
import type { Node } from 'web-tree-sitter';
import { withSyntaxTree } from './parser.ts';

export interface Enumerator {
  name: string;
  value: number;
  /** The words of the comments that belong to it, on one line. */
  comment: string;
}

/** NaN for anything but an integer literal, an earlier enumerator, or either with a sign or in parentheses. */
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

/** The enumerators of `enum name`, from preprocessed source. Undefined if the source does not define it. */
export function readEnum(source: string, name: string): Promise<Enumerator[] | undefined> {
  return withSyntaxTree(source, (root) => {
    for (const node of root.descendantsOfType('enum_specifier')) {
      const body = node.childForFieldName('body');
      if (body && node.childForFieldName('name')?.text === name) return readBody(name, body);
    }
    return undefined;
  });
}
