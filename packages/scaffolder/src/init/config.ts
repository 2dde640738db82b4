// Adds libraries to a cuguard.json.
import { type Insertion, lineEndOf } from '@cuguard/core';
import { findNodeAtLocation, parseTree, stripComments } from 'jsonc-parser';

/** What adds names to the end of the file's list of libraries, in that list's own style. */
export function extendLibraries(text: string, names: string[]): Insertion[] {
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true });
  const list = tree && findNodeAtLocation(tree, ['libraries']);
  if (!list || names.length === 0) return [];
  const items = names.map((name) => JSON.stringify(name));
  const last = list.children?.at(-1);
  if (!last) return [{ at: list.offset + 1, text: items.join(', ') }];

  const afterLast = last.offset + last.length;
  const tail = text.slice(afterLast, list.offset + list.length - 1);
  const indent = /(?<=\n)[ \t]*$/.exec(text.slice(list.offset, last.offset))?.[0];
  const closing = /\n[ \t]*$/.exec(tail);
  if (indent === undefined || !closing) return [{ at: afterLast, text: `, ${items.join(', ')}` }];
  const hasComma = stripComments(tail).includes(',');
  const lineEnd = lineEndOf(text);
  const lines = `${items.map((item) => indent + item).join(`,${lineEnd}`)}${hasComma ? ',' : ''}${lineEnd}`;
  return [...(hasComma ? [] : [{ at: afterLast, text: ',' }]), { at: afterLast + closing.index + 1, text: lines }];
}
