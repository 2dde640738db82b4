// A kernel's file and its headers, in the order in which the compiler would meet them.
import type { Namespace, SourceFile } from '@cuguard/cuda-source';
import type { Source } from './sources.ts';

/** The line of each #include on the way to a file, then a line in that file. */
export type Position = number[];

export interface Part {
  source: Source;
  /** What it declares, once macros have been expanded. */
  file: SourceFile;
  position: Position;
  /** What is open where it is included. */
  namespaces: Namespace[];
  externC: boolean;
  packed: boolean;
  conditional: boolean;
}

export type Entry = SourceFile['names'][number] & { part: Part; position: Position };

export function compare(left: Position, right: Position): number {
  const at = left.findIndex((line, index) => line !== right[index]);
  return at < 0 ? left.length - right.length : (left[at] ?? 0) - (right[at] ?? 0);
}

export const isHeader = (source: Source) => !/\.(cu|cpp|cc|cxx|c)$/i.test(source.path);
export const isMacro = ({ kind }: Entry) => kind === 'macro' || kind === 'opaque-macro';

export const isConditional = ({ scope, part }: Entry) => part.conditional || scope.branches.length > 0;

export function placeParts(roots: Source[]): Part[] {
  const parts: Part[] = [];
  const place = (part: Part) => {
    if (parts.some(({ source }) => source === part.source)) return;
    parts.push(part);
    for (const { source, line, scope, packed } of part.source.included) {
      const namespaces = [...part.namespaces, ...scope.namespaces];
      place({
        source,
        file: source,
        position: [...part.position, line],
        namespaces,
        externC: part.externC || scope.externC,
        packed: part.packed || packed,
        conditional: part.conditional || scope.branches.length > 0,
      });
    }
  };
  const ordered = roots.toSorted((left, right) => Number(isHeader(left)) - Number(isHeader(right)));
  ordered.forEach((source, index) => {
    place({
      source,
      file: source,
      position: [-index],
      namespaces: [],
      externC: false,
      packed: false,
      conditional: false,
    });
  });

  return parts;
}

export function entriesOf(parts: Part[]): Entry[] {
  return parts.flatMap((part) =>
    part.file.names.map((each) => {
      const scope =
        part.namespaces.length === 0
          ? each.scope
          : { ...each.scope, namespaces: [...part.namespaces, ...each.scope.namespaces] };
      return { ...each, scope, part, position: [...part.position, each.line] };
    }),
  );
}
