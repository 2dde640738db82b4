// The public declarations of the generated C and C++, as clang reads them.
import { captureOutput, findProgram } from '@cuguard/core';

interface Node {
  kind?: string;
  name?: string;
  type?: { qualType: string };
  inner?: Node[];
  access?: string;
  tagUsed?: string;
  bases?: { access: string; type: { qualType: string } }[];
  init?: string;
  isImplicit?: boolean;
  isInline?: boolean;
  isParameterPack?: boolean;
  completeDefinition?: boolean;
  explicitlyDeleted?: boolean;
  defaultArg?: unknown;
  /** Set if it belongs to another scope than the one that it stands in. */
  parentDeclContextId?: string;
}

const FUNCTION = /^(?:Function|CXXMethod|CXXConstructor|CXXConversion)Decl$/;
const isRecord = ({ kind }: Node) => /RecordDecl$|PartialSpecializationDecl$/.test(kind ?? '');
const isTemplateParameter = ({ kind }: Node) => kind?.endsWith('ParmDecl');

const isNotInherited = ({ kind, name }: Node) => kind === 'CXXConstructorDecl' || name === 'operator=';

function parse(code: string, flags: string[]): Node[] {
  const dump = ['-fsyntax-only', '-Xclang', '-ast-dump=json', '-Xclang', '-ast-dump-filter=cuguard'];
  const command = { program: findProgram('clang-19') ?? 'clang', args: [...flags, ...dump, '-'], input: code };
  return JSON.parse(`[${captureOutput(command, 'read the headers').replaceAll('\n}\n{', '},{')}]`) as Node[];
}

/** Users cannot name what is in `detail`, so its names may change. */
const typeOf = ({ type }: Node) =>
  (type?.qualType ?? '').replace(/(?:::)?cuguard::|typename /g, '').replace(/\bdetail::\w+|\bstream_ref\b/g, 'detail');

function signatureOf(node: Node): string {
  const parameters = (node.inner ?? []).filter(({ kind }) => kind === 'ParmVarDecl');
  const list = parameters.map((each) => typeOf(each) + (each.init ? ' = …' : '')).join(', ');
  const [, returns = '', qualifiers = ''] =
    /^(.*?)(?: |(?<=[&*]))\(.*\)((?: const| &+| noexcept)*)/.exec(typeOf(node)) ?? [];
  return `(${list})${qualifiers}${/Constructor|Conversion/.test(node.kind ?? '') ? '' : ` -> ${returns}`}`;
}

/** A template's first child that is no parameter is its pattern. The rest are instances. */
const patternOf = (node: Node) =>
  node.kind?.endsWith('TemplateDecl') ? (node.inner?.find((each) => !isTemplateParameter(each)) ?? node) : node;

class Lister {
  readonly lines = new Set<string>();
  private readonly hidden = new Map<string, Node[]>();

  /** The classes in `detail` lend their members to public ones. */
  private noteHidden(namespace: Node): void {
    for (const each of (namespace.inner ?? []).map(patternOf)) {
      if (isRecord(each) && each.name) this.hidden.set(each.name, [...(this.hidden.get(each.name) ?? []), each]);
    }
  }

  listMembers(scope: string, record: Node, isBase = false): void {
    let access = record.tagUsed === 'class' ? 'private' : 'public';
    for (const member of record.inner ?? []) {
      if (member.kind === 'AccessSpecDecl') access = member.access ?? access;
      else if (member.kind === 'FriendDecl')
        this.list(
          `${scope} friend `,
          member.inner?.map(patternOf).find(({ name }) => name?.startsWith('operator')),
        );
      else if (access === 'public' && !(isBase && isNotInherited(patternOf(member)))) this.list(`${scope}::`, member);
    }
    for (const { access: kind, type } of record.bases ?? []) {
      if (kind !== 'public') continue;
      const bases = this.hidden.get(/(\w+)(?:<|$)/.exec(type.qualType)?.[1] ?? '');
      if (bases) for (const base of bases) this.listMembers(scope, base, true);
      else this.lines.add(`${scope} : ${typeOf({ type })}`);
    }
  }

  listHidden(scope: string, name: string): void {
    for (const record of this.hidden.get(name) ?? []) this.listMembers(scope, record, true);
  }

  list(scope: string, declared: Node | undefined): void {
    if (!declared || declared.isImplicit) return;
    const node = patternOf(declared);
    const name = scope + (node.kind === 'CXXConstructorDecl' ? 'constructor' : (node.name ?? ''));
    if (!node.name || node.explicitlyDeleted || /^(?:checked|owned|(?:cuguard_)?detail_\w*)$/.test(node.name)) return;
    if (node.kind === 'NamespaceDecl') {
      if (node.name === 'detail') this.noteHidden(node);
      else
        for (const each of (node.inner ?? []).filter(({ parentDeclContextId }) => !parentDeclContextId))
          this.list(node.isInline ? scope : `${name}::`, each);
    } else if (isRecord(node) && node.completeDefinition) {
      const parameters = (declared.inner ?? []).filter(isTemplateParameter);
      const list = parameters.map(
        (each) => (typeOf(each) || 'class') + (each.isParameterPack ? '...' : '') + (each.defaultArg ? ' = …' : ''),
      );
      this.lines.add(list.length > 0 ? `${name}<${list.join(', ')}>` : name);
      this.listMembers(name, node);
    } else if (node.kind === 'EnumDecl') {
      const values = (node.inner ?? []).filter(({ kind }) => kind === 'EnumConstantDecl');
      values.forEach((each, index) => this.lines.add(`${name}::${each.name} = ${index}`));
    } else if (FUNCTION.test(node.kind ?? '')) {
      this.lines.add(name + signatureOf(node));
    } else if (/^(?:Field|Var|TypeAlias|Typedef)Decl$/.test(node.kind ?? '')) {
      this.lines.add(`${name}: ${typeOf(node)}`);
    }
  }
}

const including = (...headers: string[]) => headers.map((each) => `#include <cuguard/${each}>\n`).join('');

/** `include` holds the generated headers, and `toolkit` those of CUDA. */
export function cppSurface(include: string, toolkit: string): string[] {
  const lister = new Lister();
  const cxx = ['-xc++', '-std=c++17', '-I', include];
  const units = [
    parse(including('graph.hpp', 'recovery.hpp', 'api/runtime.hpp'), [...cxx, '-isystem', toolkit]),
    parse(including('cuguard.cuh'), [...cxx, '-DCUGUARD_CPU']), // for what only kernels can call
  ];
  for (const node of units.flat()) if (node.name === 'cuguard') lister.list('', node);
  lister.listHidden('cuguard::owned::HANDLE', 'unique_handle');
  for (const node of parse(including('check.h'), ['-xc', '-I', include, '-isystem', toolkit])) lister.list('C ', node);
  return [...lister.lines];
}
