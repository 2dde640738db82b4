import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// A project's set-up may run before the root's, so one that needs the bundle names it again.
const BUNDLE = 'tools/testing/setup.ts';

// These use no GPU, and need what a GPU's host may lack: npm, the linters, clang, valgrind, or no driver.
const WORKSTATION = '{packages/*,tools,examples/cpu}/test/*.workstation.test.ts';

// Most tests run a compiler, so the limits only catch hangs.
const project = (name, folder, more) => ({
  test: {
    name,
    include: [`${folder}/test/*.test.ts`],
    exclude: [WORKSTATION],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    ...more,
  },
});

export default defineConfig({
  test: {
    globalSetup: BUNDLE,
    maxWorkers: availableParallelism(), // a worker mostly waits for one compiler, so no core need be kept free
    reporters: 'verbose', // the default one hides why a test was skipped
    projects: [
      ...readdirSync(new URL('packages', import.meta.url)).map((name) =>
        // A GPU makes one context at a time, and the runner's tests give a program only seconds to get one.
        project(name, `packages/${name}`, { sequence: { groupOrder: name === 'runner' ? 1 : 0 } }),
      ),
      project('tools', 'tools'),
      project('workstation', '', { include: [WORKSTATION], exclude: [] }),
      project('cpu', 'examples/cpu', { maxConcurrency: availableParallelism(), globalSetup: BUNDLE }),
      project('examples', 'examples', {
        maxConcurrency: availableParallelism(),
        globalSetup: [BUNDLE, 'examples/test/build.ts'],
      }),
    ],
  },
});
