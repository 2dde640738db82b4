import type { Node } from 'web-tree-sitter';
import { blankAttributes, blankComments } from './blanking.ts';
import { type Parameter, readParameter, readTemplateParameter, tidy } from './parameters.ts';
import { withSyntaxTree } from './parser.ts';
import { declarationsIn } from './scopes.ts';

export interface Signature {
  /** As written, so perhaps with a namespace or template arguments. */
  name: string;
  parameters: Parameter[];
  /** Only a template has these. They are empty for an explicit specialisation. */
  templateParameters?: Parameter[];
}

/** A function's declaration or definition, as far as its body. */
export interface FunctionSyntax extends Signature {
  returns: string;
  /** Whether it ends in C's "...", which `parameters` leaves out. */
  variadic: boolean;
  /** Where its body starts, or where it ends if it has none. */
  end: number;
  declarator: Node;
  parameterNodes: Node[];
  hasBody: boolean;
  hasError: boolean;
}

/** Undefined unless the node declares a function that returns neither a pointer nor a reference. */
export function readFunction(outer: Node): FunctionSyntax | undefined {
  const template = outer.type === 'template_declaration' ? outer.childForFieldName('parameters') : null;
  const node = template ? outer.lastNamedChild : outer;
  const declarator = node?.childForFieldName('declarator');
  const list = declarator?.type === 'function_declarator' ? declarator.childForFieldName('parameters') : null;
  const name = declarator?.childForFieldName('declarator');
  if (!node || !declarator || !list || !name || node.type === 'type_definition' || name.type.endsWith('declarator')) {
    return undefined;
  }
  const body = node.childForFieldName('body');
  const parameterNodes = /^\(\s*void\s*\)$/.test(list.text) ? [] : list.namedChildren;
  return {
    name: tidy(name.text),
    parameters: parameterNodes.map(readParameter),
    ...(template && { templateParameters: template.namedChildren.map(readTemplateParameter) }),
    returns: node.childForFieldName('type')?.text ?? '',
    variadic: list.children.some((child) => child.type === '...'),
    end: body?.startIndex ?? node.endIndex,
    declarator,
    parameterNodes,
    hasBody: body !== null,
    hasError: template?.hasError === true || node.children.some((child) => child.hasError && child.id !== body?.id),
  };
}

export interface HeaderFunction extends Signature {
  returns: string;
  variadic: boolean;
  deprecated: boolean;
}

/** The functions that a preprocessed C or C++ header declares in the global namespace. */
export function readFunctions(source: string): Promise<HeaderFunction[]> {
  const code = blankComments(source);
  return withSyntaxTree(blankAttributes(code), (root) =>
    declarationsIn(root).flatMap(({ node, scope, start }) => {
      const found = scope.namespaces.length === 0 ? readFunction(node) : undefined;
      if (!found || found.hasError) return [];
      const { name, parameters, templateParameters, returns, variadic, end } = found;
      const deprecated = /[([]\s*_*deprecated/.test(code.slice(start, end));
      return [{ name, parameters, ...(templateParameters && { templateParameters }), returns, variadic, deprecated }];
    }),
  );
}
