// Launches that are checked by whatever calls their function.
import { describe, expect, test } from 'vitest';
import { auditOf, expectMarked } from './support.ts';

const U = '«unchecked-launch»';
const K = 'k<<<1, 1>>>(p);';
const CHECK = 'if (cudaGetLastError() != cudaSuccess) abort();';

/** `code` uses op, which launches. It must be clean with a check in place of each @, and be reported without. */
function expectFollowed(code) {
  expectMarked(`static void op(int* p) { ${K} }\n${code.replaceAll('@', CHECK)}`);
  expectMarked(`static void op(int* p) { ${U}${K} }\n${code.replaceAll('@', '')}`);
}

test('through any depth of calls', () => {
  const levels = Array.from({ length: 500 }, (_, n) => `static void level${n + 1}(int* p) { level${n}(p); }`);
  expectFollowed(`template <int N> void leaf(int* p) { op(p); }\ntemplate void leaf<2>(int*);
    static void level0(int* p) { leaf<1>(p); }\n${levels.join('\n')}\nvoid dispatch(int* p) { level500(p); @ }`);
});

describe('through', () => {
  test.each([
    ['a recursion', 'void a(int* p) { op(p); b(p); } void b(int* p) { a(p); } void run() { b(0); @ }'],
    ['a pointer that is returned', 'static op_fn pick() { return op; } void run() { pick()(0); @ }'],
    [
      'one that is returned twice',
      'auto a() { return &op; } auto b() { return a(); } void run() { auto f = b(); f(0); @ }',
    ],
    ['a local pointer', 'void run(int n) { void (*f)(int*) = n ? op : nullptr; assert(f); if (f) (*f)(0); @ }'],
    ['a table', 'static const op_fn table[] = {other, op}; void run(int n) { table[n](0); @ }'],
    ['a table of structures', 'namespace a { Entry all[] = {{"op", op}}; void run(int n) { all[n].call(0); @ } }'],
    ['a member', 'void make(Layer* l) { l->forward = op; } void run(Layer l) { if (l.forward != 0) l.forward(0); @ }'],
    ['a parameter', 'void apply(void (*f)(int*)) { f(0); @ } void run() { apply(op); }'],
    [
      'a helper that serves others too',
      'void apply(Fn f) { f(0); } void run() { apply(op); @ } void cpu() { apply(g); }',
    ],
    ["a template's argument", 'void run() { apply<int, op>(0); @ }'],
    ["a macro's argument", '#define CALL(f) f(0)\nvoid run() { CALL(op); @ }'],
    ['another name', '#define OP op\nvoid run() { OP(0); @ }'],
    ['a lambda that is a template', 'void run() { auto go = [&]<int N>() { op(0); }; go.template operator()<1>(); @ }'],
    ['a pointer that goes in a circle', 'Fn same(Fn f) { return f; } void run() { Fn f = op; f = same(f); f(0); @ }'],
    [
      'an object that is called',
      'struct Op { void operator()() { op(0); } }; void run() { Op go(1); go(); @ Op()(); @ }',
    ],
    [
      'an object whose class declares constructors',
      'class Op { public: Op() = default; Op(int); ~Op(); void operator()() { op(0); } }; void run() { Op go; go(); @ }',
    ],
    ['a constructor', 'struct Op { Op(int) { op(0); } }; void run() { Op made(1); @ }'],
    ['a named lambda', 'void run() { auto go = [&] { op(0); }; go(); @ }'],
    [
      'a lambda that a helper runs',
      'template <class F> void guarded(F f) { f(); @ } void run() { guarded([] { op(0); }); }',
    ],
    [
      'a virtual method',
      'struct A { virtual void go() = 0; }; struct B : A { void go() { op(0); } }; void run(A& a) { a.go(); @ }',
    ],
    [
      'a function that is instantiated by a macro',
      'template <class T> void t(T) { op(0); }\n#define MAKE(f) template void f(int);\nMAKE(t)\nvoid run() { t(1); @ }',
    ],
  ])('%s', (_, code) => {
    expectFollowed(code);
  });
});

describe('one caller that checks does not cover', () => {
  test.each([
    ['a binding', 'PYBIND11_MODULE(ext, m) { m.def("fill", &Fill); }'],
    ['a binding with a check after it', `void bind(Module m) { m.def("fill", Fill); ${CHECK} }`],
    ['a registration outside any function', 'REGISTER_OP("fill", Fill);'],
    ['a table that nothing here calls', 'const Api api = {1, Fill};'],
    ['a pointer that is kept for later', `void keep(Fn f) { hook = f; } void start() { keep(Fill); ${CHECK} }`],
    ['an exported function that nothing here calls', 'extern "C" void fill(int* p) { Fill(p); }'],
    ['an override that nothing here calls', 'struct Op : Plugin { void enqueue() override { Fill(0); } };'],
    ['a lambda that is kept for later', `void start() { hooks.push_back([] { Fill(0); }); ${CHECK} }`],
    ["a global's first value", 'static int done = Fill(0);'],
    ['a static method that a framework calls', 'struct Op : Function<Op> { static void backward() { Fill(0); } };'],
    [
      'a second use of a helper that passes it on',
      `void inner(Fn f) { f(0); } void outer(Fn f) { inner(f); } void a() { outer(Fill); ${CHECK} } void b() { outer(Fill); }`,
    ],
    ['another thread', `void start() { std::thread worker([] { Fill(0); }); worker.join(); ${CHECK} }`],
    [
      'a caller that clears the error',
      `void quiet() { Fill(0); cudaGetLastError(); } void top() { quiet(); ${CHECK} }`,
    ],
    [
      'a second way into a recursion',
      `void a() { Fill(0); b(); } void b() { a(); } void top() { a(); ${CHECK} } int main() { b(); }`,
    ],
  ])('%s', (_, code) => {
    const careful = `void careful() { Fill(0); ${CHECK} }`;
    expectMarked({ 'a.cu': `void Fill(int* p) { ${U}${K} }\n${careful}`, 'b.cpp': `void Fill(int*);\n${code}` });
  });

  test('but it does if the other uses are of namesakes, or are dead', () => {
    expectMarked({
      'a.cu': `void fill(int* p) { ${K} }\nvoid careful() { fill(0); ${CHECK} }\nstatic void dead() { fill(0); }`,
      'b.cpp': 'void fill(int*);\nvoid f(Image a, int fill) { a.fill(0); std::fill(a); use(fill); }',
    });
  });
});

test('a function that is only named in a binding is reported with that place', () => {
  const files = {
    'a.cu': `void Fill(int* p) { ${U}${K} }`,
    'bind.cpp': 'PYBIND11_MODULE(ext, m) { m.def("fill", &Fill); }',
  };
  expect(expectMarked(files).findings[0].message).toMatch('the use at bind.cpp:1 cannot be followed');
});

test("a caller's check that is only in debug builds is reported", () => {
  expectMarked(`#ifdef DEBUG\n#define AFTER() ${CHECK}\n#else\n#define «broken-check»AFTER()\n#endif
    void op(int* p) { ${K} }\nvoid run() { op(0); AFTER(); }`);
});

describe('a central check that cuguard.json declares', () => {
  const files = (declared, check = CHECK) => ({
    'cuguard.json': JSON.stringify({ version: 1, centralChecks: [declared] }),
    'run.cpp': `namespace acme { void dispatch(Op* op) { op->run(); ${check} } }`,
    'ops/a.cu': `void a() { ${K} }\nREGISTER(a);\nvoid b() { ${U}${K} cudaGetLastError(); }`,
    'tools/a.cu': `void c() { ${U}${K} }`,
  });

  test.each(['dispatch', 'acme::dispatch'])('covers the launches of its files, unless they are cleared: %s', (name) => {
    expectMarked(files({ function: name, covers: ['ops/'] }));
  });

  test.each([
    [
      { function: 'other::dispatch', covers: ['ops/'] },
      CHECK,
      'names other::dispatch, which the repository does not define',
    ],
    [{ function: 'dispatch', covers: ['ops/'] }, '', 'names dispatch, which does not test the last error'],
    [{ function: 'dispatch' }, CHECK, /"centralChecks" must give "covers"/],
  ])('%j is refused', (declared, check, message) => {
    expect(() => auditOf(files(declared, check))).toThrow(message);
  });
});
