// What loops and array subscripts of several axes turn into on the device.
import { toolkits } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { compileToPtx } from './ptx.ts';

const inMatrix = (body) => `for (auto [x, y] : grid_stride(m.columns(), m.rows())) ${body} = 1;`;
const inBox = (body) => `for (auto [x, y, z] : grid_stride(b.columns(), b.rows(), b.planes())) ${body} = 1;`;
const inArray = (access) => `__shared__ array<float, 4, 8> s; __shared__ array<float, 2, 4, 8> t; ${access} = 1;
  __syncthreads(); *m.data() = s(i & 3, 0) + t(0, i & 3, 0);`;

const BODIES = {
  bounded_matrix: inMatrix('m(y, x)'),
  bounded_box: inBox('b(z, y, x)'),
  bounded_subscripts: inArray('s[i & 3][j & 7] = t[k & 1][i & 3][j & 7]'),
  bounded_address: inArray('*s.address(i & 3, j & 4, 1, 4)'),
  guarded_swapped: inMatrix('m(x, y)'),
  guarded_row: inMatrix('m(y + 1, x)'),
  guarded_plane: inBox('b(z + 1, y, x)'),
  guarded_address: inArray('*s.address(i & 3, j & 4, 1, 5)'),
  guarded_column: inArray('s[i & 3][j & 15]'),
  guarded_subscripts: inArray('s[i][j]'),
  guarded_parentheses: inArray('s(i, j)'),
};

const SOURCE = `${Object.entries(BODIES)
  .map(([name, body]) => `__global__ void ${name}(span2d<float> m, span3d<float> b, int i, int j, int k) { ${body} }`)
  .join('\n')}
  template <class T> __global__ void lines(const array<T, 2, 4, 8>* t, array<T, 4, 8>* s, int i, long j, short k) {
#line 7000 "user.cu"
    const T value = (*t)[k][i][j];
    (*s)[j][k] = value;
    *s->address(i, j, k, 2u) = value;
  }
  template <class F> __global__ void each(int i, F f) { f(i); }
  void* instances(span<float> v) {
    each<<<1, 1>>>(0, [=] __device__(int i) {
#line 8000
      v[i] = 1;
    });
    return (void*)lines<float>;
  }`;

test.for(toolkits())('with CUDA $release, only an unbounded index keeps a guard, which has its line', ({ nvcc }) => {
  const { all, kernel } = compileToPtx(SOURCE, ['--extended-lambda'], nvcc);
  for (const name of Object.keys(BODIES)) {
    expect(kernel(name), name).toContain('st.global');
    expect(kernel(name).includes('call'), name).toBe(name.startsWith('guarded'));
  }

  const instructions = (name) =>
    kernel(name)
      .match(/(?<=^\t)[a-z@][\w.%]*/gm)
      .map((each) => each.replace(/%p\d+/, ''));
  expect(instructions('guarded_subscripts').sort()).toEqual(instructions('guarded_parentheses').sort());

  const strings = [...all.matchAll(/\] = \{([\d, ]+)\}/g)].map(([, bytes]) => Buffer.from(bytes.split(',')).toString());
  expect(strings.join()).toContain('user.cu');
  expect(strings.join()).not.toMatch(/\.hpp|\.cuh/);
  for (const line of [7000, 7001, 7002]) expect(kernel('lines')).toMatch(new RegExp(`\\b${line}\\b`));
  expect(kernel('each')).toMatch(/\b8000\b/);
});
