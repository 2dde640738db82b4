import type { Node } from 'web-tree-sitter';

export interface Namespace {
  /** Empty for an unnamed one. */
  name: string;
  inline: boolean;
}

/** Where a declaration stands. */
export interface Scope {
  namespaces: Namespace[];
  externC: boolean;
  /** The lines of the #if, #elif and #else that it is under, outermost first. */
  branches: number[];
  /** Inside text that the parser could not make sense of, so that the rest may be wrong. */
  doubtful: boolean;
}

export interface Declaration {
  node: Node;
  scope: Scope;
  /** Where the text before it ends, so that blanked attributes lie between here and the node. */
  start: number;
}

const DEEPEST_SCOPE = 200;

function scopeInside(node: Node, scope: Scope): Scope | undefined {
  if (node.type === 'namespace_definition') {
    const inline = node.firstChild?.type === 'inline';
    const names = (node.childForFieldName('name')?.text ?? '').split('::').map((name) => name.trim());
    const opened = names.map((name) => ({ name: name.replace(/^inline\s+/, ''), inline: inline || /\s/.test(name) }));
    return { ...scope, namespaces: [...scope.namespaces, ...opened] };
  }
  if (node.type === 'linkage_specification') return { ...scope, externC: node.firstNamedChild?.text === '"C"' };
  if (node.type.startsWith('preproc_if'))
    return { ...scope, branches: [...scope.branches, node.startPosition.row + 1] };
  if (node.type.startsWith('preproc_el'))
    return { ...scope, branches: [...scope.branches.slice(0, -1), node.startPosition.row + 1] };
  if (node.type === 'ERROR') return { ...scope, doubtful: true };
  return node.type === 'declaration_list' ? scope : undefined;
}

/** Everything declared outside classes and functions, in order. What is nested more than 200 deep is left out. */
export function declarationsIn(root: Node): Declaration[] {
  const found: Declaration[] = [];
  const visit = (parent: Node, scope: Scope, depth: number, from: number) => {
    let start = from;
    for (const node of parent.children) {
      const inside = scopeInside(node, scope);
      if (!inside && node.isNamed) found.push({ node, scope, start });
      if (inside && depth < DEEPEST_SCOPE) visit(node, inside, depth + 1, start);
      // What follows extern "C" without braces may have its attributes before that.
      if (parent.type !== 'linkage_specification') start = node.endIndex;
    }
  };
  visit(root, { namespaces: [], externC: false, branches: [], doubtful: root.type === 'ERROR' }, 0, 0);
  return found;
}
