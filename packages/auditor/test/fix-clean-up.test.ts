// The calls that may run as clean-up, where a check must not fail, each beside code that only looks like that.
import { describe, expect, test } from 'vitest';
import { FREE, LAUNCH, checked, declinedFor, expectAllFixed } from './fix-support.ts';
import { inFunction } from './support.ts';

describe('clean-up', () => {
  const END = 'void end(float* p) { cudaFree(p); }\n';
  const chain = Array.from({ length: 20 }, (_, n) => `void f${n + 1}() { f${n}(); }\n`).join('');

  test.each([
    ['deep below a destructor', `void f0() { cudaFree(p); }\n${chain}struct A { ~A() { f20(); } };`],
    ['that launches, below a destructor', `void f0() { k<<<1, 1>>>(p); }\n${chain}struct A { ~A() { f20(); } };`],
    [
      'in an override that a destructor calls',
      'struct B { virtual void stop() {} };\nstruct D : B { void stop() { cudaFree(p); } };\nstruct A { B* b; ~A() { b->stop(); } };',
    ],
    ['in a macro that a destructor uses', `${END}#define END() end(p)\nstruct A { ~A() { END(); } };`],
    ['with the destructor attribute', '__attribute__((destructor)) static void last() { cudaFree(p); }'],
    ['in a lambda for atexit', 'int main() { std::atexit([] { cudaFree(p); }); }'],
    ['that launches, in a lambda for atexit', 'int main() { std::atexit([] { k<<<1, 1>>>(p); }); }'],
    ['below a function for atexit', `${END}void last() { end(p); }\nint main() { atexit(&last); }`],
    ['in a scope guard', inFunction('auto a = on_leaving([&] { cudaStreamSynchronize(s); });')],
    [
      'that launches, in a scope guard',
      `struct Last { ~Last() { f(); } };\n${inFunction('Last a{[&] { k<<<1, 1>>>(p); }};')}`,
    ],
    [
      'that launches, in a guard that a function makes',
      `struct Last { ~Last() { f(); } };\nLast then(F f) { return {f}; }\n${inFunction('auto a = then([&] { k<<<1, 1>>>(p); });')}`,
    ],
    ['in the block of a macro', inFunction('SCOPE_EXIT { cudaFree(p); };')],
    ['in the argument of a macro', END + inFunction('DEFER(end(p));')],
    ['in a stored lambda', inFunction('hooks.last = [p] { cudaFree(p); };')],
    ['in a table of functions', `${END}const Backend backend = { "gpu", end };`],
    ['that a library offers', 'extern "C" void model_destroy(Model* m) { cudaFree(m->p); }'],
    [
      'that an allocator offers',
      'struct A { void deallocate(float* p) { cudaFree(p); } };\nint main() { A().deallocate(p); }',
    ],
    ['in a functor', 'struct A { void operator()(void* p) const { log(p); if (p) cudaFree((char*)p); } };'],
    ['in a functor outside its class', 'template <class T> void A<T>::operator()(T* p) { cudaFree(p); }'],
    ['below a functor', `${END}struct A { void operator()(float* p) { end(p); } };`],
    ['in a deleter', inFunction('std::shared_ptr<float> a(p, [=](float* q) { cudaStreamSynchronize(s); });')],
    ['in a deleter for reset', inFunction('a.reset(p, [](float* q) { log(q); cudaFree(q); });')],
    ["in a member's deleter", 'A::A(float* p) : owner(p, [](float* q) { cudaFree(q); }) {}'],
    [
      'in a deleter with a name',
      inFunction('auto end = [](float* q) { cudaFree(q); }; std::unique_ptr<float, decltype(end)> a(p, end);'),
    ],
    ['in a function as a deleter', END + inFunction('auto a = std::unique_ptr<float, void (*)(float*)>{p, &end};')],
    ['below a deleter', END + inFunction('return std::shared_ptr<float>(p, [](float* q) { end(q); });')],
  ])('is left alone %s', (_, fixture) => {
    expect(declinedFor(/destructor|at exit/, fixture)).toBe(1);
  });

  const TRY = 'cudaError_t e = cudaMalloc(&p, 4);';

  test.each([
    ['if (cudaMalloc(&p, 4) != cudaSuccess) goto Error; work(); Error: cudaFree(p); cudaSetDevice(0);', /Error:/, 2],
    [`${TRY} if (e != cudaSuccess) { log(); goto out; } return; out: if (n) cudaSetDevice(0);`, /cleanup after out/, 1],
    ['if (!load()) goto done; work(); done: for (;n--;) cudaFree(p);', /cleanup after done/, 1],
    ['OR_LEAVE(cudaMalloc(&p, 4)); leave: cudaFree(p);', /cleanup after leave/, 1],
    [`${TRY} if (e != cudaSuccess) { cudaFree(q); return; }`, /branch for a failure/, 1],
    [`${TRY} if (cudaSuccess == e) work(); else cudaFree(q);`, /branch for a failure/, 1],
  ])('after a failure is left alone in %s', (statements, reason, count) => {
    expect(declinedFor(reason, inFunction(statements))).toBe(count);
  });

  test("has a counterpart in a global's constructor", () => {
    expect(declinedFor(/before main/, 'struct A { A() { cudaSetDevice(0); } };\nstatic A a;')).toBe(1);
  });

  test('after a failure is left alone in a helper', () => {
    expect(
      declinedFor(/call of end at a.cu:3 is in a catch/, END + inFunction('try { go(); } catch (...) { end(p); }')),
    ).toBe(1);
  });

  test.each([
    ['a helper that only main calls', `void end(float* p) { ${FREE} }\nint main() { end(p); }`],
    ['a lambda that is only called', inFunction(`auto end = [&] { ${FREE} }; end(); [&] { ${FREE} }();`)],
    ['a lambda of an algorithm', inFunction(`std::for_each(a, b, [](float* p) { ${FREE} });`)],
    ['the code beside a deleter', inFunction(`std::shared_ptr<float> a(make(), [](float* q) { free(q); }); ${FREE}`)],
    [
      'a thread that launches',
      inFunction(`std::thread worker([&] { ${LAUNCH} ${FREE} });\n#pragma omp parallel\n{ ${FREE} }`),
    ],
    [
      'a bound function that launches',
      `void go(float* p) { ${LAUNCH} ${FREE} }\nvoid bind(Module m) { m.def("go", &go); }`,
    ],
    [
      'a lambda for a method of a class with a destructor',
      `A::~A() {}\nvoid A::each(F f) { f(); }\nvoid A::go() { each([&] { ${LAUNCH} }); }`,
    ],
    ['a functor that launches', `struct A { void operator()(float* p) { ${LAUNCH} ${FREE} } };`],
    [
      'a method named like std::forward',
      `struct Net { void forward() { ${LAUNCH} } };\nint pass(int&& t) noexcept { return std::forward<int>(t); }`,
    ],
    ['the code before a label', inFunction(`if (cudaMalloc(&p, 4)) goto Error; ${FREE} Error: return;`)],
    [
      'the code after a label that skips',
      inFunction(`if (n == 0) goto next; work(); next: ${checked('cudaMemset(p, 0, 4)')}`),
    ],
    ['the code after a label that repeats', inFunction(`again: ${FREE} if (n--) goto again;`)],
    ['the branch for a success', inFunction(`${TRY} if (e != cudaSuccess) return; else ${FREE}`)],
  ])('is not %s', (_, text) => {
    expectAllFixed(text);
  });
});
