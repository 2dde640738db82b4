// What a file declares that a kernel's signature could mention.
import type { Node } from 'web-tree-sitter';
import { innerDeclarator, readParameter, tidy } from './parameters.ts';

type Meaning =
  /** A class that can be declared without being defined. */
  | { kind: 'record'; keyword: string }
  /** `type` has "@" where a name would stand. */
  | { kind: 'alias'; type: string }
  /** Text that can stand in for the name. */
  | { kind: 'macro' | 'constant'; text: string }
  /** A macro with parameters, or an #undef. */
  | { kind: 'opaque-macro'; text: string }
  /** A using-declaration, or an alias of a namespace. */
  | { kind: 'same-as'; target: string }
  /** Anything else, which only its own declaration can supply. */
  | { kind: 'other' };

export type Named = Meaning & { name: string };

const OTHER = { kind: 'other' } as const;

function nameOf(declarator: Node): string {
  let node = declarator;
  for (let inner = innerDeclarator(node); inner; inner = innerDeclarator(node)) node = inner;
  return node.text;
}

function namesOfSpecifier(node: Node | null): Named[] {
  if (!node || !/^(struct|class|union|enum)_specifier$/.test(node.type)) return [];
  const name = node.childForFieldName('name')?.text;
  const keyword = node.firstChild?.text ?? '';
  if (keyword !== 'enum') return name ? [{ name, kind: 'record', keyword }] : [];
  const scoped = node.children.some(({ type }) => type === 'class' || type === 'struct');
  const enumerators = scoped ? [] : node.descendantsOfType('enumerator').map((each) => each.firstChild?.text);
  return [name, ...enumerators].flatMap((each) => (each ? [{ name: each, ...OTHER }] : []));
}

function namesOfTypedef(node: Node): Named[] {
  const type = node.childForFieldName('type');
  const declarators = node.childrenForFieldName('declarator');
  const inner = namesOfSpecifier(type);
  const [only] = declarators;
  if (only && declarators.length === 1 && !type?.childForFieldName('body')) {
    const name = nameOf(only);
    const alias: Named = { name, kind: 'alias', type: readParameter(node).type.replace(/^typedef |\s*;$/g, '') };
    return inner[0]?.name === name ? inner : [...inner, alias];
  }
  const names = declarators.map(nameOf).filter((name) => name !== inner[0]?.name);
  const [tag] = inner;
  const isPlain = tag?.kind === 'record' && declarators.every((each) => each.type === 'type_identifier');
  return [
    ...inner,
    ...names.map((name): Named => (isPlain ? { name, kind: 'alias', type: `${tag.name} @` } : { name, ...OTHER })),
  ];
}

export function isPrototype(declaration: Node): boolean {
  let declarator = declaration.childForFieldName('declarator') ?? undefined;
  while (declarator && /pointer|reference/.test(declarator.type)) declarator = innerDeclarator(declarator);
  return declarator?.type === 'function_declarator';
}

function namesOfDeclaration(node: Node): Named[] {
  const variables = node.childrenForFieldName('declarator').map((declarator): Named => {
    const [name, value] = [nameOf(declarator), declarator.childForFieldName('value')];
    const isConstant = /^(static |inline )*(const|constexpr) int \w+ ?= ?\d+ ?;$/.test(tidy(node.text));
    return isConstant && value ? { name, kind: 'constant', text: value.text } : { name, ...OTHER };
  });
  return [...namesOfSpecifier(node.childForFieldName('type')), ...variables];
}

function macroAt(text: string, offset: number): Named[] {
  const pattern = /#\s*(define|undef)\s+(\w+)(\()?(.*(?:(?<=\\)\n.*)*)/y;
  pattern.lastIndex = offset;
  const [, directive, name, hasParameters, body = ''] = pattern.exec(text) ?? [];
  const kind = directive === 'undef' || hasParameters ? 'opaque-macro' : 'macro';
  return name ? [{ name, kind, text: tidy(body.replaceAll('\\\n', ' ')) }] : [];
}

/** A macro is read from `text`, because the parser is not shown its definition. */
export function namesDeclaredBy(node: Node, text: string): Named[] {
  const name = node.childForFieldName('name')?.text ?? '';
  switch (node.type) {
    case 'preproc_call':
      return macroAt(text, node.startIndex);
    case 'alias_declaration': {
      const type = node.childForFieldName('type');
      return type ? [{ name, kind: 'alias', type: readParameter(type).type }] : [];
    }
    case 'namespace_alias_definition':
    case 'using_declaration': {
      const target = node.lastNamedChild?.text.replace(/\s/g, '') ?? '';
      return usedNamespace(node) ? [] : [{ name: name || target.replace(/.*::/, ''), kind: 'same-as', target }];
    }
    case 'type_definition':
      return namesOfTypedef(node);
    case 'declaration':
      return isPrototype(node) ? [] : namesOfDeclaration(node);
    case 'template_declaration': {
      const inner = node.lastNamedChild?.type === 'template_declaration' ? null : node.lastNamedChild;
      return (inner ? namesDeclaredBy(inner, text) : []).map((each) => ({ name: each.name, ...OTHER }));
    }
    default:
      return namesOfSpecifier(node);
  }
}

/** The namespace of a using-directive. */
export function usedNamespace(node: Node): string | undefined {
  const isDirective = node.type === 'using_declaration' && node.child(1)?.type === 'namespace';
  return isDirective ? node.lastNamedChild?.text.replace(/^::|\s/g, '') : undefined;
}
