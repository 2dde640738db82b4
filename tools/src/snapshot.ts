// Updates the catalog's snapshot from the headers of every release in cuda-releases.txt, and of any toolkit folders that
// are given as arguments. A version that is in the snapshot and in none of those is kept as it is.
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  LIBRARIES,
  SNAPSHOT_FOLDER,
  findHeaders,
  formatSnapshot,
  hasLibrary,
  mergeReleases,
  readLibrary,
  readSnapshot,
  splitReleases,
} from '@cuguard/catalog';
import { captureOutput, packageRoot } from '@cuguard/core';
import { runTool } from './run-tool.ts';

// CUDA 12.0's headers of most libraries are not among the releases. What 12.1 has is offered to 12.0 too, except these
// functions, which 12.0 lacks or may lack.
const NEW_IN_OLDEST_RELEASE =
  /^(cusparse(Create(Const)?(Bsr|SlicedEll)|BsrSetStridedBatch|SpSV_updateMatrix)|nvjpeg(\w+V2|GetHardwareDecoderInfo|JpegStreamGetSamplePrecision)|cufftXtSetDistribution)$/;

await runTool(async () => {
  const install = { program: path.join(packageRoot, 'tools/install-cuda'), args: ['all'] };
  const sources = captureOutput(install, 'install the releases')
    .trim()
    .split('\n')
    .concat(process.argv.slice(2))
    .map(findHeaders);
  for (const library of LIBRARIES) {
    const file = path.join(SNAPSHOT_FOLDER, `${library.name}.json`);
    const stored = existsSync(file) ? splitReleases(readSnapshot(library.name)) : [];
    const releases = new Map(stored.map((release) => [release.versions[0], release]));
    for (const source of sources.filter((each) => hasLibrary(each, library))) {
      const release = await readLibrary(source, library);
      releases.set(release.versions[0], release);
    }
    const model = mergeReleases(library, [...releases.values()]);
    for (const each of model.functions)
      if (NEW_IN_OLDEST_RELEASE.test(each.name)) each.since ??= Math.min(...model.versions);
    writeFileSync(file, formatSnapshot(model));
    console.log(`${library.name}: ${model.functions.length} signatures in versions ${model.versions.join(', ')}`);
  }
});
