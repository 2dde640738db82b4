import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { audit, formatSarif, formatText } from '@cuguard/auditor';
import { scratch } from '@cuguard/tools/testing';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixIn } from './support.ts';

const SIMPLE = [
  'cudaFree(p);',
  'cublasDestroy( h ) ; // é😀\n',
  'k<A, B><<<n, 32, 0, s>>>(p,\n "cudaFree(p);");',
  'k<<<threads, blocks>>>();',
  'e = cudaDeviceSynchronize();',
  'MUST(cudaGetLastError());',
  'cudaGetLastError();',
  'report(e);',
  'helper();',
  'p[blockIdx.x * blockDim.x + threadIdx.x] = 0; __syncthreads();',
  'return;',
  'break;',
];

const { statement } = fc.letrec((tie) => {
  const around = (wrap) => fc.tuple(tie('statement'), tie('statement')).map(([one, two]) => wrap(one, two));
  return {
    statement: fc.oneof(
      { maxDepth: 4 },
      { weight: 5, arbitrary: fc.constantFrom(...SIMPLE) },
      around((one, two) => `{\n\t${one}\n\t${two}\n}`),
      around((one, two) => `if (threadIdx.x < n) ${one} else ${two}`),
      around((one, two) => `for (;n;) { ${one}${two} }`),
      around((one, two) => `switch (n) { case 1: ${one} default: ${two} }`),
      around((one, two) => `each([&] { ${one} ${two} });`),
      around((one, two) => `{\n#ifdef A\n${one}\n#else\n${two}\n#endif\n}`),
    ),
  };
});

const program = fc
  .tuple(
    fc.array(statement, { minLength: 3, maxLength: 3 }),
    fc.constantFrom('', '\uFEFF'),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([bodies, mark, lineEnd]) => {
    const heads = ['void helper()', 'void run(cudaStream_t s)', '__global__ void k(float* p)'];
    const functions = bodies.map((body, index) => `${heads[index]} { cudaError_t e; ${body} }`);
    return [`${mark}#define MUST(x) { if (x) abort(); }`, ...functions].join('\n').replaceAll('\n', lineEnd);
  });

const SHRAPNEL = [
  ...'{}()[]<>;,:"\'\\#\n\r=',
  ...'<<< >>> /* R"( else case do if for operator ... ::'.split(' '),
  '\n#if A\n',
  '\n#else\n',
  '\n#endif\n',
  '\n#define M(x) ',
];
const damage = fc.record({ at: fc.nat(), cut: fc.nat(12), text: fc.constantFrom('', ...SHRAPNEL) });
const mangled = fc
  .tuple(program, fc.array(damage, { minLength: 1, maxLength: 6 }))
  .map(([whole, damages]) =>
    damages.reduce(
      (text, each) => text.slice(0, each.at % text.length) + each.text + text.slice((each.at % text.length) + each.cut),
      whole,
    ),
  );

const isSubsequence = (short, long) =>
  long.reduce((found, byte) => found + (short[found] === byte ? 1 : 0), 0) === short.length;

const cwd = scratch();
const file = path.join(cwd, 'a.cu');

test.each([[[]], [['MUST', 'cublas=MUST']]])(
  'a fix with the macros %j only inserts, mends what it claims, and is final',
  (macro) => {
    let fixed = 0;
    fc.assert(
      fc.property(program, (text) => {
        writeFileSync(file, text);
        const first = fixIn(cwd, { macro });
        expect(first.unreadable).toEqual([]);
        expect(isSubsequence(Buffer.from(text), readFileSync(file))).toBe(true);
        const second = audit({ cwd, fix: true, macro });
        expect(second).toMatchObject({ edits: [], unreadable: [] });
        expect(second.findings.length).toBeLessThanOrEqual(first.findings.filter(({ isFixed }) => !isFixed).length);
        fixed += first.edits.length;
      }),
      { seed: 7, numRuns: 150 },
    );
    expect(fixed).toBeGreaterThan(75);
  },
);

test('mangled code is reported on and fixed without a crash, and a fix still only inserts', () => {
  let unreadable = 0;
  fc.assert(
    fc.property(mangled, (text) => {
      writeFileSync(file, text);
      const before = readFileSync(file);
      const result = fixIn(cwd);
      expect(formatText(result, cwd) + formatSarif(result, cwd)).not.toMatch(/undefined|NaN/);
      expect(isSubsequence(before, readFileSync(file))).toBe(true);
      unreadable += Math.sign(result.unreadable.length);
    }),
    { seed: 11, numRuns: 500 },
  );
  expect(unreadable).toBeGreaterThan(100);
});

test('any fragment, many times over, is read to the end', () => {
  const fragment = fc.array(fc.constantFrom(...SHRAPNEL, ...SIMPLE, 'a', ' '), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fragment, (parts) => {
      writeFileSync(file, `__global__ void f(float* p) { ${parts.join(' ').repeat(300)} }`);
      const { files, unreadable } = audit({ cwd, fix: true });
      expect([...files, ...unreadable.map((each) => each.file)]).toContain(file);
    }),
    { seed: 13, numRuns: 60 },
  );
});
