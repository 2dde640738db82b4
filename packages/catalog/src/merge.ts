// Folds several releases of a library into one model, in which each entry says which versions have it.
import type { LibraryDescription } from './libraries.ts';
import { type ApiFunction, type LibraryModel, type Versions, identityOf } from './model.ts';

interface Run<Entry> {
  first: number;
  /** The entry in each release from `first` on. */
  entries: Entry[];
}

/** Each unbroken series of releases that have the same entry. */
function runsOf<Entry>(releases: Entry[][], keyOf: (entry: Entry) => string): Run<Entry>[] {
  const runs: Run<Entry>[] = [];
  const latest = new Map<string, Run<Entry>>();
  releases.forEach((entries, index) => {
    for (const entry of entries) {
      let run = latest.get(keyOf(entry));
      if (!run || run.first + run.entries.length !== index) runs.push((run = { first: index, entries: [] }));
      run.entries.push(entry);
      latest.set(keyOf(entry), run);
    }
  });
  return runs;
}

function keyOfFunction(each: ApiFunction): string {
  return [
    identityOf(each),
    each.nvccOnly,
    each.symbol,
    ...each.parameters.map(({ defaultValue }) => defaultValue),
  ].join();
}

/**
 * Nothing is known of a version between two that were read, so it gets only what both have: a missing wrapper does
 * less harm than a header that does not compile. What a new major version drops is taken to last until then.
 */
export function mergeReleases({ majorStep }: LibraryDescription, models: LibraryModel[]): LibraryModel {
  const releases = models.toSorted((left, right) => (left.versions[0] ?? 0) - (right.versions[0] ?? 0));
  const versions = releases.flatMap((release) => release.versions);

  const boundsOf = ({ first, entries }: Run<unknown>): Versions => {
    const [last = 0, next] = versions.slice(first + entries.length - 1);
    const nextMajor = (Math.floor(last / majorStep) + 1) * majorStep;
    return {
      ...(first > 0 && { since: versions[first] ?? 0 }),
      ...(next !== undefined && { before: next >= nextMajor ? nextMajor : last + 1 }),
    };
  };
  const newest = <Entry>(run: Run<Entry>) => ({ ...(run.entries.at(-1) as Entry), ...boundsOf(run) });

  const functions = runsOf(
    releases.map((release) => release.functions),
    keyOfFunction,
  ).map((run) => {
    const from = run.entries.findLastIndex(({ deprecatedSince }) => deprecatedSince === undefined) + 1;
    return {
      ...newest(run),
      ...(from > 0 && from < run.entries.length && { deprecatedSince: versions[run.first + from] ?? 0 }),
    };
  });
  const statuses = runsOf(
    releases.map((release) => release.statuses),
    ({ name, code }) => `${name} ${code}`,
  ).map(newest);
  return {
    versions,
    statuses: statuses.sort((left, right) => left.code - right.code),
    functions: functions.sort((left, right) => Number(left.name > right.name) - Number(left.name < right.name)),
  };
}

/** The releases that a model was merged from. */
export function splitReleases({ versions, statuses, functions }: LibraryModel): LibraryModel[] {
  return versions.map((version) => {
    const inVersion = <Entry extends Versions>(entries: Entry[]) =>
      entries.flatMap(({ since = 0, before = Infinity, ...entry }) =>
        since <= version && version < before ? [entry] : [],
      );
    return {
      versions: [version],
      statuses: inVersion(statuses),
      functions: inVersion(functions).map(({ deprecatedSince = Infinity, ...rest }) => ({
        ...rest,
        ...(deprecatedSince <= version && { deprecatedSince: 0 }),
      })),
    };
  });
}
