// The translation's text. The preprocessor's output is written by hand here, and translated.test.ts compiles real files.
import { lex } from '@cuguard/cuda-source';
import { describe, expect, test } from 'vitest';
import { translate } from '../src/translate/index.ts';

const PRELUDE = '# 1 "translated.h" 1 3\ncuda_on_cpu_translation_starts(STORAGE)\n';

/** The file does not exist, so it counts as mentioning __CUDA_ARCH__. */
function run(host: string, device = host, options = {}) {
  const wrap = (text: string) => `# 0 "a b.cu"\n${PRELUDE}# 1 "a b.cu" 2\n${text}\n`;
  return translate((flags) => Promise.resolve(wrap(flags.length > 0 ? device : host)), options);
}

function words(text: string): string {
  return lex(text.replaceAll('::cuda_on_cpu::translated::', '')).code.words.join(' ');
}

async function translated(host: string, device?: string): Promise<string> {
  return words((await run(host, device)).text);
}

/** The line that a compiler would give for a word. */
function lineOf(word: string, text: string): number {
  const lines = text.slice(0, text.indexOf(word)).split('\n');
  const marker = lines.findLastIndex((line) => /^# \d/.test(line));
  return Number(lines[marker]?.split(' ')[1]) + lines.length - marker - 2;
}

describe('chevrons', () => {
  test.each([
    ['', 'k'],
    ['return', '::a::b<c<d>>::k<1>'],
    ['if (x)', '(*k)'],
    ['else', 'a.b[1]->template k<T>'],
    ['(void)', 'k'],
    ['x > 0 ? f() :', 'get(1)'],
    ['case 1:', 'decltype(x)::k'],
  ])('%s %s<<<...>>>', async (before, callee) => {
    expect(await translated(`${before} ${callee}<<<g, b>>>(x);`)).toBe(
      words(`${before} (chevrons(g, b), ${callee}(x), chevrons::end());`),
    );
  });

  test.each([
    'f("<<<", \'<\', R"(k<<<1, 1>>>())");',
    'friend S operator<<<T>(S, a<b<c<T>>>);',
    'void f() { asm("nop"); }',
  ])('leaves %s alone', async (text) => expect(await translated(text)).toBe(words(text)));

  test('keeps each part of a launch on its line', async () => {
    const { text } = await run('\nkernel<\nfirst>\n<<<second,\nthird>>>\n(fourth);\nfifth;');
    const parts = ['kernel', 'first', 'second', 'third', 'fourth', 'fifth'];
    expect(parts.map((word) => lineOf(word, text))).toEqual([2, 3, 4, 5, 6, 7]);
  });

  test.each(['k<<<1, 1>>>;', 'k<<<1, 1>>(x);', '<<<1, 1>>>(x);', 'k<<<1, 1>>>(x'])(
    'refuses %s at its line',
    async (text) => {
      await expect(run(`;\n${text}`)).rejects.toThrow(/^a b\.cu:2: expected a launch/);
    },
  );
});

test('translates a system header that has CUDA in it', async () => {
  const header = '# 1 "library.h" 1 3\n__device__ void f() { __shared__ int n; }\n# 2 "a b.cu" 2';
  expect(await translated(header)).toBe(words('void f() { STORAGE int n; }'));
});

test("drops nvcc's pragmas, and keeps the others", async () => {
  const { text } = await run('#pragma unroll 4\n#pragma nv_exec_check_disable\n#pragma omp parallel\nlast');
  expect(text.match(/#pragma.*/g)).toEqual(['#pragma omp parallel']);
  expect(lineOf('last', text)).toBe(4);
});

test.each([
  [true, '__device__ void f(volatile int* p) {}'],
  [true, 'namespace n { __global__ void k() { volatile int* p; } }'],
  [true, 'using word = volatile int; __global__ void k(word* p) {}'],
  [true, '__device__ volatile int flag; __global__ void k() { flag = 1; }'],
  [true, 'void f() { g([] __device__ (volatile int* p) {}); }'],
  [false, 'volatile int flag; void f() { volatile int n; } __global__ void k() {}'],
  [false, '__global__ void k() { asm volatile("" ::: "memory"); }'],
  [false, 'namespace mine { inline namespace v1_2_3_cpu { struct s { volatile int n; }; } } __global__ void k() {}'],
])('needsLockStep is %s for %s', async (expected, text) => {
  expect((await run(text)).needsLockStep).toBe(expected);
});

describe('__CUDA_ARCH__', () => {
  test('keeps the lines of both passes', async () => {
    const { text } = await run(
      '__host__ __device__ void f() {\n\nhost_half; }\n\nint after;',
      '__host__ __device__ void f() {\ndevice_half;\n}\nint extra;\nint after;',
    );
    expect(['device_half', 'host_half', 'extra', 'after'].map((word) => lineOf(word, text))).toEqual([2, 3, 4, 5]);
  });

  test('keeps all of a header that only the host pass includes', async () => {
    const header = '# 1 "host.h" 1\n__device__ int n(); __host__ __device__ int m() { return n(); }\n# 2 "a b.cu" 2\n';
    const own = '__device__ int f(int n, int m) { return n + m; }';
    expect(await translated(header + own, `\n${own}`)).toBe(
      words('int n(); int m() { return n(); } int f(int n, int m) { return n + m; }'),
    );
  });

  test.each([
    ['struct s { int n; };', 'struct s { long n; };', 'this declaration depends'],
    ['struct s : a {};', 'struct s : b {};', 'the head of this class depends'],
    ['enum { n = 1 };', 'enum { n = 2 };', 'this declaration depends'],
    ['int n = 1; __device__ int f() { return n; }', 'int n = 2; __device__ int f() { return n; }', 'this declaration'],
    ['__global__ void k(int) {}', '__global__ void k(long) {}', 'the signature of this function depends'],
    ['using t = int; __global__ void k(t) {}', 'using t = long; __global__ void k(t) {}', 'the signature'],
    ['const int n(1); __device__ int f() { n; }', 'const int n(2); __device__ int f() { n; }', 'this declaration'],
    [
      'template <> struct s<int> {}; __device__ void f() { s<int>(); }',
      '__device__ void f() { s<int>(); }',
      'the presence',
    ],
    [
      '__host__ __device__ void g(int) {} __device__ void f() { g(1); }',
      '__device__ void f() { g(1); }',
      'the presence',
    ],
    ['__global__ void k() {}', '', 'this kernel is left out'],
    ['void f() { g([] __device__ {}); }', 'void f() {}', 'the presence of this lambda depends'],
  ])('refuses %s against %s', async (host, device, message) => {
    await expect(run(`\n${host}`, `\n${device}`)).rejects.toThrow(`a b.cu:2: ${message}`);
  });
});

describe("the host's uses of device variables", () => {
  const VARIABLES = '__device__ int n; namespace ns { template <class T> __device__ T v; }';
  async function exposedIn(code: string) {
    const { text } = await run(`${VARIABLES} ${code}`, undefined, { checksMemory: true });
    return Array.from(text.matchAll(/exposed\((.*?)\)/g), ([, use]) => use);
  }

  test.each([
    ['int a[] = {1, n};', ['n']],
    ['pair p{{n, 2 * n}, a * n};', ['n', 'n', 'n']],
    ['return {a, n};', ['n']],
    ['g({a, n}); n = 1;', ['n', 'n']],
    ['printf("%d", a * n);', ['n']],
    ['if (a * n == 2) x = a & n;', ['n', 'n']],
    ['x = a ? n : 0;', ['n']],
    ['x.g(a && n);', ['n']],
    ['ns::v<int> = 1;', ['ns::v<int>']],
    ['g(v<a<b>> + 1);', ['v<a<b>>']],
  ])('%s is exposed', async (code, uses) => expect(await exposedIn(`void f() { ${code} }`)).toEqual(uses));

  test('a variable that is declared in parentheses is exposed', async () => {
    const variables = '__device__ int (m); namespace in { template <class T> __device__ T (w); }';
    expect(await exposedIn(`${variables} void f() { m = in::w<int>; }`)).toEqual(['m', 'in::w<int>']);
  });

  test.each([
    'void f() { int a, n; n = 1; }',
    'void f() { goto n; n: g(); }',
    'void f() { g(__builtin_offsetof(S, n), sizeof...(n)); }',
    'void f() { T * n; g(n); }',
    'void f() { void g(T * n); }',
    'void f() { enum e : int { a, n }; }',
    'void f() { S s{.n = 1}; g(&n, (void*)&n); }',
    'void f() { g([](T * n) { return n; }); }',
    'void f() { list<other::v<int>> all; }',
    'void f() { try { g(); } catch (T & n) { g(n); } }',
    'struct S { S(T * n); };',
    'struct S : B<int> { S(); S(T & n); };',
    'S::S(T * n) : a(n) { g(n); }',
    'int* all[] = {&a, &n};',
  ])('%s is left alone', async (code) => expect(await exposedIn(code)).toEqual([]));
});
