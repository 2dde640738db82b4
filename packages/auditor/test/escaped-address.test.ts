import { audit } from '@cuguard/auditor';
import { packageRoot } from '@cuguard/core';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { auditOf, expectMarked } from './support.ts';

const W = '«escaped-address»';
const only = { disable: ['unchecked-call'] };
const kernel = (statements) => `template <class T> __global__ void k(cuguard::span<float> x,
    cuguard::span2d<const __half> m, cuguard::ptr<float> p, cuguard::span<float4> v, cuguard::span<T> t, float* raw, int i) {
  ${statements}
}\n`;
/** "§" marks a finding. */
const marked = (text) => text.replaceAll('§', W);
const expectIn = (statements, before = '') => expectMarked(marked(before + kernel(statements)), only);

describe('a cast', () => {
  test.each([
    'reinterpret_cast<float4*>(§&x[4])[0] = make_float4(1, 2, 3, 4);',
    'float2 two = *(const float2*)§&x[i], other = ((float2*)(§&p[i]))[0];',
    '*static_cast<float4*>(static_cast<void*>(§&x[i])) = *(float4*)(void*)&(§x[i]);',
    'void* any = §&x[i]; use(static_cast<double*>(any));',
    'auto pair = *reinterpret_cast<const half2*>(§&m(i, 2)); auto bits = *(const uint32_t*)§&m(i, 0);',
    'use((cuguard::packet<float>*)§&x[i], (cuguard::packet<float, 2>*)§&x[i], (Unknown*)§&x[i]);',
    'reinterpret_cast<float4&>(§x[i]) = (const float4&)§p[i];',
    'use((float4*)§&t[i], (uint32_t*)§&t[i], (Vector<T, 4>*)§&t[i]);',
    'using wide = float4; use((wide*)§&x[i]); typedef float4* to_wide; use((to_wide)§&x[i]);',
    'use((float4*)§&*p, (float4*)§&(p + i)[0], (float4*)std::addressof(§x[i]));',
    'auto& element = §x[i]; use((float4*)&element);',
    'use((float4*)((char*)§&x[0] + i));',
    'use((int*)&x[i], (const unsigned char*)&x[i], (void*)&x[i], (__half2*)&x[i], (volatile float*)&x[i]);',
    'use((unsigned short*)&m(0, 0), (int4*)&v[i], (double2*)&v[i], (cuguard::packet<float>*)&v[i]);',
    'use((const T*)&t[i], (char*)&t[i]); atomicCAS((unsigned*)&t[i], 0, 1);',
    'using bits = unsigned int; use((bits*)&x[i], reinterpret_cast<int&>(x[i]), (double)x[i]);',
    'use(reinterpret_cast<std::uintptr_t>(&x[i]) % 16, (float2*)&v[i].x, sizeof(*(&x[i])));',
    'use((float4*)&raw[i], (float4*)x.address(i, 4), (float4*)&x.data()[i], (float4*)&x.unguarded()[i]);',
  ])('%s', (statements) => {
    expectIn(statements);
  });

  test("to a number is taken to reach the first member of the repository's own class", () => {
    expectMarked(
      marked(`struct Body { float mass; };
        __device__ void f(cuguard::span<Body> b) { use((float*)&b[0], (float4*)§&b[0]); }`),
    );
  });
});

describe('a copy', () => {
  const CP_ASYNC = (size, operand = '') =>
    `asm volatile("cp.async.ca.shared.global " "[%0], [%1], ${size};" :: "r"(to), "l"(§&x[i])${operand});`;

  test.each([
    'float4 four; memcpy(&four, §&m(0, 4), 16); std::memcpy(§&x[i], &four, sizeof four);',
    'float all[4]; memcpy(all, §&x[i], sizeof(all)); memcpy(all, §&p[i], i * sizeof(float));',
    'constexpr int bytes = 8; __pipeline_memcpy_async(raw, §&x[i], bytes); memset(§&t[i], 0, sizeof(int4));',
    'cuda::memcpy_async(raw, §&x[i], cuda::aligned_size_t<16>(16), pipe); cg::memcpy_async(block, raw, §&x[i], 64);',
    'wmma::load_matrix_sync(a, §&m(i, 0), 16); nvcuda::wmma::store_matrix_sync(§&x[i], c, 16, layout);',
    'cub::BlockLoad<float, 128, 4>(room).Load(§&x[i], items); cub::StoreDirectBlocked(i, §&x[0], items);',
    CP_ASYNC(16),
    CP_ASYNC('%2', ', "n"(16)'),
    `unsigned to = static_cast<unsigned>(__cvta_generic_to_shared(§&p[i])); ${CP_ASYNC(8)}`,
    CP_ASYNC(4).replace('§', ''),
    CP_ASYNC('%2', ', "n"(sizeof(float))').replace('§', ''),
    'int bits; memcpy(&bits, &x[i], 4); memcpy(&bits, &x[i], sizeof bits); memcpy(raw, &x[i], 1 * sizeof(float));',
    'memcpy(raw, &t[i], sizeof(T)); memcpy(raw, &x[i], sizeof(x[i])); memcpy(raw, &x[i], sizeof *raw);',
    'const int bytes = sizeof(float4); __pipeline_memcpy_async(raw, &v[i], bytes); cg::memcpy_async(block, raw, &x[i], 4);',
    'cuda::memcpy_async(raw, &x[i], cuda::aligned_size_t<4>(4), pipe); cache.Load(&x[i], 1);',
    'atomicAdd(&x[i], 1); raw[0] = __ldg(&x[0]); sincosf(1, &x[0], &p[1]); memcpy(raw, x.address(i, 4), 16);',
  ])('%s', (statements) => {
    expectIn(statements);
  });
});

describe('a raw pointer', () => {
  test.each([
    'float* r = §&x[0]; r[7] = 9;',
    'const auto* a = §&m(i, 0); auto b = §&p[i]; float *c = raw, *d = §&x[1]; use(a[i], *(b + 1), c[1], *d++);',
    'float* r; if (i) r = §&x[0]; else r = raw; for (;;) r += 4;',
    'float* r{§&x[0]}; float* s = r; each([=] { s[1] = 0; });',
    'float* r = i ? §&x[0] : nullptr; r = r + 1;',
    'use((§&x[0])[i], *(§&x[0] + i), i + §&p[0], §&x[4] - 1);',
    'float* parts = (float*)§&v[i]; parts[4] = 0;',
    'float* row = (float*)((char*)§&x[0] + i);',
    'float* r = &x[0]; *r = r[0] + *r * 2; *r += 1; atomicAdd(r, 1); if (r != raw) use(i + *r);',
    'float* r = &x[0]; *r = 1; r = raw; r[7] = 9;',
    '{ float* r = &x[0]; *r = 1; } { float* r = raw; r[7] = 9; }',
    'float* parts = (float*)&v[i]; parts[3] = parts[i];',
    'use(&x[i] - &x[0], &x[i] - x.data(), &x[i] - raw, (i & m(0, 0)) + 1, i & x[0], (i) & x[0] + 1);',
    'float value = x[i]; use(value + 1, &value + 1); cuguard::span<float> one(&x[i], 1); one[0] = 1;',
    'float* r = &raw[i]; r[7] = 9; auto row = p + i; row[7] = 9;',
  ])('%s', (statements) => {
    expectIn(statements);
  });
});

describe("the repository's own helpers", () => {
  const HELPERS = `#define FLOAT4(value) (reinterpret_cast<float4*>(&(value))[0])
    #define BITS(value) (*(int*)&(value))
    template <class U> __device__ Packed<U> load128(const U* from) { return Packed<U>{*reinterpret_cast<const int4*>(from)}; }
    __device__ float sum(const float* all, int n) { return n ? all[n] + sum(all, n - 1) : 0; }
    __device__ void bump(float* one, float* many) { *one += many[1]; bump(one, many); }\n`;

  test.each([
    'FLOAT4(§x[i]) = FLOAT4(raw[i]); use(BITS(x[i]), FLOAT4(v[i]));',
    'use(load128(§&x[i]), load128(&v[i]), sum(§&p[0], 4));',
    'bump(&x[0], §&x[1]);',
  ])('%s', (statements) => {
    expectIn(statements, HELPERS);
  });
});

describe('a view', () => {
  test.each([
    'auto row = m.row(i); const auto& part = row.subspan(2); use((int*)§&row[0], (int*)§&part[0], (int*)§&m.row(i)[0]);',
    'auto q = p + i * 4, r = 4 + q; auto s = i ? p : q; use((float4*)§&q[0], (float4*)§&r[0], (float4*)§&s[0]);',
    '__shared__ __align__(16) cuguard::array<float, 8, 8> a, b; use((float4*)§&a(0, 0), (float4*)§&b[1][0]);',
    'auto pairs = cuguard::view_as<float2>(x); use((double*)&pairs[0], (float4*)§&pairs[0]);',
    'auto s = cuguard::dynamic_shared<int>(); auto c = cuguard::ptr_cast<int>(p); use((long*)§&s[0], (long*)§&c[0]);',
    'raw[0] = i * x[0]; use((float4*)§&x[0]);',
    'each([&](cuguard::restrict_ptr<int> own) { use((long*)§&own[0], (long*)§&x[0]); });',
    '{ float* x = raw; use((float4*)&x[0]); } each([](float* x) { use((float4*)&x[0]); }); use((float4*)&other.x[0]);',
    'auto bare = x.data(); auto first = v[0]; use((float4*)&bare[0], (float4*)&first[0]);',
  ])('%s', (statements) => {
    expectIn(statements);
  });

  test.each([
    ['', 'const ::cuguard::span3d<float>& x', '§&x(0, 0, 0)'],
    ['', 'cuguard::strided<const float, 4> x', '§&x(0, 0, 0, 0)'],
    ['', 'cuguard::ptr<float, cuguard::guard_mode::skip> ptr', '§&ptr[0]'],
    ['using namespace cuguard;', 'span<float> x', '§&x[0]'],
    ['using cuguard::span;', 'span<float> x', '§&x[0]'],
    ['namespace cg = cuguard;', 'cg::span<float> x', '§&x[0]'],
    ['typedef cuguard::span<float> floats; using same = floats;', 'same x', '§&x[0]'],
    ['namespace my { template <class U> using in = cuguard::ptr<const U>; }', 'my::in<float> x', '§&x[0]'],
    ['#ifdef RAW\nusing in = float*;\n#else\nusing in = cuguard::ptr<float>;\n#endif', 'in x', '§&x[0]'],
    ['#define IN cuguard::span<float>', 'IN x', '§&x[0]'],
    ['#include <mine/device.cuh>', 'mine::span<float> x', '§&x[0]'],
    ['template <class U> using in = cuguard::ptr<const U>;', 'in<int4> x', '&x[0]'],
    ['using cuguard::span;', 'cuda::std::span<float> x', '&x[0]'],
    ['using namespace std; cuguard::span<int> other;', 'span<float> x', '&x[0]'],
    ['void g() { using namespace cuguard; }', 'span<float> x', '&x[0]'],
    ['using namespace cuguard; using a = b; using b = a;', 'a x', '&x[0]'],
    ['', 'cuguard::span<float>* x', '&x[0]'],
    ['', 'cuguard::span<float, cuguard::guard_mode::off> x', '&x[0]'],
  ])('after %j, as %s', (before, parameter, address) => {
    const code = marked(`__device__ void f(${parameter}) { use((float4*)${address}); }`);
    expectMarked(`${before}\n${code}`);
    expectMarked({ 'types.cuh': `${before}\n`, 'a.cu': `#include "types.cuh"\n${code}` });
  });

  test('under the configured prefix', () => {
    const code = '__device__ void f(acme::span<float> x) { use((float4*)§&x[0]); }';
    expectMarked({ 'cuguard.json': '{"prefix": "acme"}', 'a.cu': marked(code) });
    expectMarked(code.replace('§', ''));
  });
});

test.each([
  [
    'use((float4*)&x[4]);',
    'x[4] checks one element, but its address is cast to a pointer to float4. Use cuguard::view_as<float4>(x), or x.address(first, count)',
  ],
  [
    'memcpy(raw, &m(0, 4), 16);',
    'm(0,4) checks one element, but its address is given to memcpy. Use m.address(row, column, rows, columns)',
  ],
  [
    'float* r = &x[0];\nr[7] = 9;',
    'x[0] checks one element, but its address is indexed through r on line 5. Use x.subspan(first), or x.address(first, count)',
  ],
  [
    'FLOAT4(p[i]) = v[0];',
    'p[i] checks one element, but its address is cast to a pointer to float4 by FLOAT4. Use cuguard::ptr_cast<float4>(p + i)',
  ],
  [
    'cuguard::strided<float, 3> s; use((float2*)&s.select(0, i)(0, 0));',
    's.select(0,i)(0,0) checks one element, but its address is cast to a pointer to float2. Use s.select(0,i).address({first...}, {counts...})',
  ],
  [
    'memcpy(raw, &p[i], 8);',
    'p[i] checks one element, but its address is given to memcpy. Use p.address(first, count)',
  ],
  [
    'float* r = &p[i]; ++r;',
    'p[i] checks one element, but its address is stepped through r. Use auto row = p + i, which stays checked',
  ],
])('the message for %j gives the remedy', (statements, message) => {
  const { findings } = auditOf(`#define FLOAT4(e) *(float4*)&e\n${kernel(statements)}`);
  expect(findings).toMatchObject([{ rule: 'escaped-address', level: 'warning', line: 4, message }]);
});

test("cuguard's own templates draw no warning", () => {
  const { findings, files } = audit({ cwd: packageRoot, paths: ['templates'] });
  expect(files.length).toBeGreaterThan(20);
  expect(findings.filter(({ rule }) => rule === 'escaped-address')).toEqual([]);
});

test('any fragments, many times over, are read to the end', () => {
  const fragments = [...'()[]{},;&*+?:=<>.', 'x', 'x[0]', '&x[0]', 'r', 'float* r = &x[0];', 'auto r = r + r;'];
  const text = fc.array(fc.constantFrom(...fragments, '(float4*)', 'memcpy(r, &x[0],', 'sizeof', 'using r = r<r, r>;'));
  fc.assert(
    fc.property(text, (parts) => {
      const { findings, unreadable } = auditOf(kernel(parts.join(' ').repeat(100)));
      expect(JSON.stringify([findings, unreadable])).not.toMatch(/undefined|NaN|took more than/);
    }),
    { seed: 17, numRuns: 150 },
  );
});
