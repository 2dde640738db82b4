// Whether a header means the same to a host compiler as to nvcc, and can be part of several files.
import type { Node } from 'web-tree-sitter';
import { isPrototype, namesDeclaredBy } from './names.ts';
import type { Declaration } from './scopes.ts';

const DEVICE_ONLY = [
  /\b(threadIdx|blockIdx|blockDim|gridDim|atomic[A-Z]\w*|__shared__|__constant__|__managed__)\b|<<\s*</,
  /(?<![\w:.>])(min|max|rsqrtf?|__(?!attribute|builtin|declspec|typeof|has_)[a-z]\w*[a-z0-9])\s*\(/, // nvcc's own functions
  /(?<!__host__[\w\s]{1,40})\b__device__\b(?![\w\s]{1,40}__host__)/,
  /#\s*include\s*<(cub\/|cooperative_groups|mma\.h|thrust\/device)/,
];
const ONLY_QUALIFIERS =
  /^(\s|__host__|__device__|__forceinline__|__inline__|inline|static|constexpr|__restrict(__)?)*$/;

/** Whether including it twice in a program would define something twice, or needs nvcc. */
function definesSymbol({ node: outer, scope, start }: Declaration, code: string): boolean {
  const node = (outer.type === 'template_declaration' && outer.lastNamedChild) || outer;
  const isVariable = node.type === 'declaration' && !isPrototype(node);
  if (node.type !== 'function_definition' && !isVariable) return false;
  const head = code.slice(start, node.childForFieldName('declarator')?.startIndex);
  if (/\b__global__\b/.test(head)) return true;
  if (scope.namespaces.some(({ name }) => !name)) return false;
  return !/template|static|inline|extern(?!\s*")|constexpr/i.test(head) && !(isVariable && head.includes('const'));
}

/** Whether a member, or a name that the rest of the header uses, is declared under a test for nvcc. */
function differsUnderNvcc(root: Node, declarations: Declaration[], code: string): boolean {
  const tests = root
    .descendantsOfType(['preproc_if', 'preproc_ifdef', 'preproc_elif'])
    .filter((node) => /__CUDA|__NVCC/.test(node.firstNamedChild?.text ?? ''));
  if (tests.length === 0) return false;
  const underTest = new Uint8Array(code.length + 1);
  for (const { startIndex, endIndex } of tests) underTest.fill(1, startIndex, endIndex);
  const members = tests.flatMap((test) => {
    const body = test.descendantsOfType(['field_declaration_list', 'enumerator_list']);
    const isInWholeType = ({ startIndex }: Node) =>
      body.some((each) => each.startIndex < startIndex && startIndex < each.endIndex);
    return test.descendantsOfType(['field_declaration', 'enumerator']).filter((member) => !isInWholeType(member));
  });
  if (members.some((member) => member.descendantsOfType('function_declarator').length === 0)) return true;

  const words = new Set([...code.matchAll(/\w+/g)].filter(({ index }) => !underTest[index]).map(([word]) => word));
  return declarations
    .filter(({ node }) => underTest[node.startIndex])
    .flatMap(({ node }) => namesDeclaredBy(node, code))
    .some((each) => words.has(each.name) && !(each.kind === 'macro' && ONLY_QUALIFIERS.test(each.text)));
}

/** Completes the sentence "the header ...". Undefined if a host compiler can have it. */
export function whyNotForHost(
  root: Node,
  declarations: Declaration[],
  code: string,
  hostCode: string,
): string | undefined {
  if (DEVICE_ONLY.some((pattern) => pattern.test(hostCode))) return 'has device code';
  const forHost = declarations.filter(({ node }) => /\S/.test(hostCode.charAt(node.startIndex)));
  if (forHost.some((each) => definesSymbol(each, code)))
    return 'defines a kernel, or a function or variable that is not inline';
  return differsUnderNvcc(root, declarations, code) ? 'declares its types differently for nvcc' : undefined;
}
