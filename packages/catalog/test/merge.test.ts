import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIBRARIES, findOwners, mergeReleases, readSnapshot, splitReleases } from '../src/index.ts';

const [runtime] = LIBRARIES;
const taking = (name, type, more) => ({ name, parameters: [{ type: `${type} @`, name: 'value' }], ...more });
const merge = (releases) =>
  mergeReleases(
    runtime,
    Object.entries(releases).map(([version, functions]) => ({ versions: [Number(version)], statuses: [], functions })),
  ).functions;
const inVersion = (functions, version) =>
  functions
    .filter(({ since = 0, before = Infinity }) => since <= version && version < before)
    .map(({ name, parameters }) => ({ name, parameters }));

test('a version that was read gets exactly its functions, and one between two gets nothing that the earlier lacks', () => {
  const release = fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('int', 'long')), {
    selector: ([name]) => name,
  });
  const property = fc.property(release, release, release, release, (...lists) => {
    const versions = [12000, 12020, 12090, 13000];
    const releases = Object.fromEntries(
      lists.map((list, i) => [versions[i], list.toSorted().map((each) => taking(...each))]),
    );
    const merged = merge(releases);
    for (const version of versions) expect(inVersion(merged, version)).toEqual(releases[version]);
    for (const neighbour of [12000, 12020])
      expect(releases[neighbour]).toEqual(expect.arrayContaining(inVersion(merged, 12010)));
    expect(inVersion(merged, 12091)).toEqual(releases[12090]);
  });
  fc.assert(property, { seed: 3 });
});

test.for(LIBRARIES.map((each) => [each.name, each]))(
  'the snapshot of %s splits into the releases that make it up',
  ([name, library]) => {
    const releases = splitReleases(readSnapshot(name));
    expect(releases.length).toBeGreaterThan(5);
    expect(splitReleases(mergeReleases(library, releases))).toEqual(releases);
  },
);

test('a renamed parameter makes no new signature, and a deprecation keeps its version', () => {
  const renamed = { ...taking('f', 'const int'), deprecatedSince: 0 };
  renamed.parameters[0].name = 'count';
  expect(merge({ 12000: [taking('f', 'int')], 12040: [renamed] })).toEqual([{ ...renamed, deprecatedSince: 12040 }]);
});

test.for([
  ['runtime', 'cudaGraphExec_t', 'cudaGraphExecDestroy', 'cudaGraphInstantiateWithFlags'],
  ['cufft', 'cufftHandle', 'cufftDestroy', 'cufftPlanMany'],
  ['cusparse', 'cusparseSpMatDescr_t', 'cusparseDestroySpMat', 'cusparseCreateCsr'],
  ['nvrtc', 'nvrtcProgram', 'nvrtcDestroyProgram', 'nvrtcCreateProgram'],
  ['nccl', 'ncclComm_t', 'ncclCommDestroy', 'ncclCommInitRank'],
])('%s pairs %s with %s and %s', ([name, handle, destroyer, creator]) => {
  const owners = findOwners(
    LIBRARIES.find((each) => each.name === name),
    readSnapshot(name).functions,
  );
  expect(owners.filter((owner) => owner.handle === handle)).toMatchObject([
    { destroyer, creators: expect.arrayContaining([expect.objectContaining({ name: creator })]) },
  ]);
});

test('a handle that is only lent, or one of an array, gets no creator', () => {
  const owners = LIBRARIES.flatMap((library) => findOwners(library, readSnapshot(library.name).functions));
  expect(owners.map(({ handle }) => handle)).not.toContain('cudaGraphNode_t');
  const creators = owners.flatMap((owner) => owner.creators.map(({ name }) => name));
  expect(creators.length).toBeGreaterThan(150);
  expect(creators.filter((name) => /Get[A-Z]|InitAll|Retain/.test(name))).toEqual([]);
});
