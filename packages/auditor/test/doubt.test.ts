// What only looks like a check of a launch, each beside the form that is one.
import { describe, test } from 'vitest';
import { expectMarked, inFunction } from './support.ts';

const U = '«unchecked-launch»';
const K = 'k<<<1, 1>>>(p);';
const CHECK = 'if (cudaGetLastError() != cudaSuccess) abort();';

describe('a helper checks only if it tests the last error on every path', () => {
  test.each([
    ['under a flag', `if (verbose) { ${CHECK} }`],
    ['after an early return', `if (!verbose) return; ${CHECK}`],
    ['in one case of a switch', `switch (mode) { case 1: ${CHECK} break; }`],
    ['after a return under a switch for errors', `if (!check_errors) return; ${CHECK}`],
    ['in a loop that may not run', `while (verbose) { ${CHECK} }`],
    ['behind an operand', 'if (verbose && cudaGetLastError() != cudaSuccess) abort();'],
    ['read always, but tested under a flag', 'auto last = cudaGetLastError(); if (verbose) report(last);'],
    ['overwritten under a flag', 'auto e = cudaGetLastError(); if (verbose) e = cudaDeviceSynchronize(); report(e);'],
    ['overwritten by the next pass', 'cudaError_t e; do { e = cudaGetLastError(); } while (n--); report(e);'],
    ['for one status', 'if (cudaGetLastError() == cudaErrorMemoryAllocation) abort();'],
    ['in a lambda that it never calls', `auto later = [] { ${CHECK} };`],
    ['read, and not tested', 'cudaGetLastError();'],
    ['only put into words', 'cudaGetErrorString(cudaGetLastError());'],
    ['ignored by name', 'std::ignore = cudaGetLastError();'],
  ])('not %s', (_, statements) => {
    const helpers = `void inner() { ${statements} }\nvoid finish() { inner(); }\n`;
    expectMarked(helpers + inFunction(`${U}${K} finish();`), { disable: ['unchecked-call'] });
  });

  test.each([
    ['in both branches', `if (verbose) { ${CHECK} } else report(cudaPeekAtLastError());`],
    ['after the way out of another failure', `if (cudaDeviceSynchronize() != cudaSuccess) return; ${CHECK}`],
    [
      'unless a wait has failed',
      'auto e = cudaDeviceSynchronize(); if (e == cudaSuccess) e = cudaGetLastError(); report(e);',
    ],
    ['beside another requirement', 'REQUIRE(n > 0 && cudaGetLastError() == cudaSuccess);'],
    ['beside a wait', 'if (cudaDeviceSynchronize() || cudaGetLastError()) abort();'],
    ['for one status, and the rest', 'if (cudaPeekAtLastError() == cudaErrorMemoryAllocation) shrink(); else abort();'],
    ['before it is overwritten', 'auto e = cudaGetLastError(); if (!e) e = cudaDeviceSynchronize(); report(e);'],
    ['in words', 'puts(cudaGetErrorString(cudaGetLastError()));'],
  ])('as it does %s', (_, statements) => {
    expectMarked(`void inner() { ${statements} }\nvoid finish() { inner(); }\n${inFunction(`${K} finish();`)}`);
  });

  test('one that returns the error leaves the test to its caller', () => {
    expectMarked(`bool fine() { return cudaGetLastError() == cudaSuccess; }
      void careless() { ${U}${K} «unchecked-call»fine(); }
      void careful() { ${K} if (!fine()) abort(); }`);
  });

  test('one that clears the error spoils a later check', () => {
    expectMarked(`void reset() { cudaGetLastError(); }\n${inFunction(`${U}${K} reset(); ${CHECK}`)}`);
  });

  test.each(['ACME_DEBUG_SYNC', 'CUDA_ERROR_CHECK', 'ACME_ERROR_CHECKING', 'CHECK_CUDA_ERRORS', 'ENABLE_GPU_CHECKS'])(
    'the switch %s counts as DEBUG does, unless the file turns it on',
    (name) => {
      const body = `\n#ifdef ${name}\n${CHECK}\n#endif`;
      expectMarked({ 'a.cu': inFunction(U + K + body), 'b.cu': `#define ${name}\n${inFunction(K + body)}` });
    },
  );

  test.each([
    ['defined(USE_CUDA) && defined(DEBUG)', U],
    ['USE_CUDA && !defined(NDEBUG)', U],
    ['defined(USE_CUDA) && !defined(DEBUG)', ''],
    ['defined(USE_CUDA) && defined(DEBUG) || ALWAYS', ''],
    ['!defined(DISABLE_ERROR_CHECKS)', ''],
  ])('a test under #if %s', (condition, mark) => {
    expectMarked(inFunction(`${mark}${K}\n#if ${condition}\n${CHECK}\n#endif`));
  });
});

describe('a check that a build has to turn on', () => {
  const B = '«broken-check»';
  const SWITCHES = [
    ['#ifdef ERRCHK_AFTER_KERNEL', true],
    ['#ifdef CUDA_ERRCHK', true],
    ['#if defined(USE_CUDA) && CAREFUL', true],
    ['#ifdef _WIN32', true],
    ['#define CAREFUL 0\n#if CAREFUL', true],
    ['#define CAREFUL 1\n#if CAREFUL', false],
    ['#ifndef RECKLESS', false],
    ['#ifdef __CUDACC__', false],
    ['#ifdef ACME_WITH_GPU', false],
  ];

  test.each(SWITCHES)('is missing under %j: %s', (directives, isOff) => {
    expectMarked(inFunction(`${isOff ? U : ''}${K}\n${directives}\n${CHECK}\n#endif`));
    const twins = (head, test, empty) =>
      `${directives}\n#define ${head} ${test}\n#else\n#define ${isOff ? B : ''}${head} ${empty}\n#endif\n`;
    expectMarked(twins('AFTER', CHECK, '') + inFunction(`${K} AFTER;`));
    expectMarked(twins('CHECK(x)', 'if (x) abort()', 'x') + inFunction('CHECK(cudaFree(p));'));
  });

  test('is there if the launch has the same switch, or the other branch checks too', () => {
    expectMarked(inFunction(`\n#ifdef FAST\n${K}\n#endif\n#ifdef FAST\n${CHECK}\n#endif`));
    expectMarked(inFunction(`${K}\n#ifdef _WIN32\n${CHECK}\n#else\n${CHECK}\n#endif`));
  });
});

test('a function that is given the last error must look at it on every path', () => {
  expectMarked(`void maybe(cudaError_t e) { if (!verbose) return; report(e); }\nvoid always(cudaError_t e) { report(e); }
    void a() { ${U}${K} maybe(cudaGetLastError()); }\nvoid b() { ${K} always(cudaGetLastError()); }`);
});

test.each([
  'for (int i = 0; i < 2; i++) { BODY }',
  'for (;n--;) for (;m--;) { BODY }',
  'for (;n--;) if (m) { BODY }',
  '{ BODY }',
])("the test must be in OpenMP's region: %s", (region) => {
  const around = (body, after) => inFunction(`\n#pragma omp parallel\n${region.replace('BODY', body)} ${after}`);
  expectMarked(around(U + K, CHECK));
  expectMarked(around(K + CHECK, K + CHECK));
  expectMarked(`void go() { ${U}${K} }\n${around('go();', CHECK)}`);
});

test.each(['master', 'single', 'masked'])(
  'a test under "omp %s" is only for the launches of its own thread',
  (name) => {
    const region = (before, within) =>
      inFunction(`\n#pragma omp parallel\n{ ${before}\n#pragma omp ${name}\n{ ${within} } }`);
    expectMarked(region(U + K, CHECK));
    expectMarked(region('', K + CHECK));
  },
);

test('a stored last error must be tested whatever a flag says', () => {
  const tested = (mark, test) => inFunction(`${mark}${K} auto e = cudaGetLastError(); if (${test}) abort();`);
  expectMarked(tested(U, 'verbose && e != cudaSuccess'));
  expectMarked(tested('', 'e != cudaSuccess && verbose'));
  expectMarked(tested('', 'status != cudaSuccess || e != cudaSuccess'));
});

test('a macro may reach its check by a qualified name, or by renaming it', () => {
  expectMarked(`namespace gpu { void finish() { ${CHECK} } }\n#define AFTER() gpu::finish()\n#define END gpu::finish
    void a() { ${K} AFTER(); }\nvoid b() { ${K} END(); }`);
});

test('a macro may be written with a qualifier', () => {
  expectMarked(
    `namespace gpu { void finish(int) { ${CHECK} } }\n#define FINISH() finish(__LINE__)\n${inFunction(`${K} gpu::FINISH();`)}`,
  );
});

test('a macro that returns skips the check after its use', () => {
  const macro = (mark) =>
    `#define CASE(n) case n: ${mark}${K} return;\nvoid pick(int n) { switch (n) { CASE(1) } ${CHECK} }`;
  expectMarked(macro(U));
  expectMarked(`${macro('')}\nvoid run() { pick(1); ${CHECK} }`);
});

test('our macro around one launch is no check of an earlier one', () => {
  expectMarked(inFunction(`${U}${K} CUGUARD_CHECK_LAUNCH(k<<<1, 1>>>(p));`));
});

test('a macro that tests its argument only under a condition is no check', () => {
  expectMarked(`#define IF_ASKED(x) if (asked) report(x)\n${inFunction(`${U}${K} IF_ASKED(cudaGetLastError());`)}`);
});

test("another library's assertion for debug builds is reported as assert is", () => {
  expectMarked(inFunction(`${K} «broken-check»DCHECK_EQ(cudaGetLastError(), cudaSuccess);`));
});

test("an object's destructor checks the launches of its scope", () => {
  expectMarked(`struct Guard { ~Guard() { ${CHECK} } };\n${inFunction(`{ Guard guard; ${K} } ${U}${K}`)}`);
});

test('a return that follows no failure is a path', () => {
  expectMarked(inFunction(`${U}${K} if (interrupted) return; ${CHECK}`));
});

test('a macro checks a launch in its argument only if its test comes after that', () => {
  expectMarked(`#define BEFORE(x) do { ${CHECK} x; } while (0)
    #define BY_TYPE(t, ...) switch (t) { case 1: __VA_ARGS__(); ${CHECK} break; default: unsupported(); }
    void a() { BEFORE((${U}k<<<1, 1>>>(p))); }
    void b() { BY_TYPE(n, [&] { ${K} }); }`);
});

test.each(['GetLastError();', 'clearLastCudaError();', 'checkCudaMemory();', 'CUDA_SYNC_CHECK();'])(
  '%s from outside the repository is no check',
  (statement) => {
    expectMarked(inFunction(`${U}${K} ${statement}`));
  },
);

test('nor is an unknown macro around the launch', () => {
  expectMarked(inFunction(`DISPATCH_KERNEL(n, ${U}k<<<1, 1>>>(p));`));
});

describe('a name means a check only where it resolves to one', () => {
  const CLASSES = `struct Careful { void load(int) { ${CHECK} } };
    struct Plain { void load(int) {} };
    struct Heir : Careful {};\n`;

  test.each([
    ['Careful x;', 'x.load(1);', ''],
    ['Heir x;', 'x.load(1);', ''],
    ['std::unique_ptr<Careful> x;', 'x->load(1);', ''],
    ['auto x = std::make_shared<Careful>();', 'x->load(1);', ''],
    ['', 'Careful::instance().load(1);', ''],
    ['Plain x;', 'x.load(1);', U],
    ['std::atomic<Careful*> x;', 'x.load(order);', U],
    ['auto x = make();', 'x.load(1);', U],
    ['', 'load(1);', U],
  ])('a method: %s %s', (declaration, call, mark) => {
    expectMarked(CLASSES + inFunction(`${declaration} ${mark}${K} ${call}`));
  });

  test('a method of a parameter, of a member, or of the class itself', () => {
    expectMarked({
      'a.h': `${CLASSES} class User : Plain { Careful good_; Plain bad_; void a(); void b(); void c(); };`,
      'a.cu': `#include "a.h"
        void run(Plain& x) { ${U}${K} x.load(1); }
        void User::a() { ${K} good_.load(1); }
        void User::b() { ${U}${K} bad_.load(1); }
        void User::c() { ${U}${K} load(1); }`,
    });
  });

  test('a virtual method, only if every override checks', () => {
    expectMarked(`struct Base { virtual void end() { ${CHECK} } virtual void stop() = 0; };
      struct Derived : Base { void end() override {} void stop() override { ${CHECK} } };
      void a(Base* b) { ${U}${K} b->end(); }
      void b(Base* b) { ${K} b->stop(); }`);
  });

  test('a function of a namespace', () => {
    expectMarked(`namespace gpu { void finish() { ${CHECK} } void a() { ${K} finish(); } }
      namespace cpu { void finish() {} void a() { ${U}${K} finish(); } }
      void b() { ${K} gpu::finish(); }
      void c() { ${U}${K} cpu::finish(); }
      void d(Job job) { ${U}${K} job.finish(); }`);
  });

  test('an overload, if the number of arguments tells which', () => {
    expectMarked(`void finish() { ${CHECK} }\nvoid finish(int) { ${CHECK} }\nvoid finish(float) {}
      void a() { ${K} finish(); }
      void b() { ${U}${K} finish(1.0f); }`);
  });

  test('a function that has a twin for builds without CUDA', () => {
    expectMarked(
      `#if GPU\nvoid finish(int line) { ${CHECK} }\n#else\nvoid finish(int) {}\n#endif\n${inFunction(`${K} finish(1);`)}`,
    );
  });

  test('not a parameter of the same name', () => {
    expectMarked(`void finish() { ${CHECK} }\nvoid run(Callback finish) { ${U}${K} finish(); }`);
  });
});

describe('a macro holds from its #define to its #undef', () => {
  test('one that launches', () => {
    expectMarked(`void good() {\n#define GO(p) first<<<1, 1>>>(p)\nGO(p); ${CHECK}\n#undef GO\n}
      void bad() {\n#define GO(p) ${U}second<<<1, 1>>>(p)\nGO(p);\n#undef GO\n}`);
  });

  test('one that checks', () => {
    expectMarked({
      'a.h': `#define AFTER() ${CHECK}`,
      'a.cu': `#include "a.h"\nvoid a() { ${K} AFTER(); }\n#undef AFTER\nvoid b() { ${U}${K} AFTER(); }
        #define AFTER()\nvoid c() { ${U}${K} AFTER(); }`,
    });
  });

  test('one that takes a status, or stands for a call', () => {
    expectMarked(`#define CHECK(x) report(x)\n#define END cudaDeviceReset()\nvoid a() { CHECK(cudaFree(0)); «unchecked-call»END; }
      #undef CHECK\n#undef END\n#define «broken-check»CHECK(x) x\n#define END stop()\nvoid b() { CHECK(cudaFree(0)); END; }`);
  });

  test('an #undef that only some builds meet ends nothing', () => {
    expectMarked(`#define AFTER() ${CHECK}\n#ifdef OTHER\n#undef AFTER\n#endif\n${inFunction(`${K} AFTER();`)}`);
  });
});
