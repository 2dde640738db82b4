// What a TypeScript module exports, with a line for each member so that a new one changes no other.
/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- it cannot see that ts-morph's mixins are Nodes */
import { Node, Project } from 'ts-morph';

const oneLine = (node: Node) =>
  node
    .getText()
    .replace(/\s+/g, ' ')
    .replace(/^(?:export |override |declare )+|;$/g, '');

function linesOf(name: string, node: Node): string[] {
  if (Node.isInterfaceDeclaration(node) || Node.isClassDeclaration(node)) {
    const bases = [node.getExtends() ?? []].flat().map((base) => `${name} extends ${base.getText()}`);
    return [name, ...bases, ...node.getProperties().map((member) => `${name} { ${oneLine(member)} }`)];
  }
  if (Node.isFunctionDeclaration(node))
    return [`${name}(${node.getParameters().map(oneLine).join(', ')}): ${node.getReturnTypeNode()?.getText()}`];
  const type = Node.isTypeAliasDeclaration(node) ? node.getTypeNode() : undefined;
  return Node.isUnionTypeNode(type) ? type.getTypeNodes().map((each) => `${name} | ${oneLine(each)}`) : [oneLine(node)];
}

export function typeScriptSurface(file: string): string[] {
  const project = new Project({ skipLoadingLibFiles: true, compilerOptions: { types: [] } });
  const exported = project.addSourceFileAtPath(file).getExportedDeclarations();
  return [...exported].flatMap(([name, nodes]) => nodes.flatMap((node) => linesOf(name, node)));
}
