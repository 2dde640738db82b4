import { describe, expect, test } from 'vitest';
import { expectMarked, inFunction } from './support.ts';

const only = { disable: ['unchecked-call', 'unchecked-launch'] };
const INDEX = 'int i = blockIdx.x * blockDim.x + threadIdx.x;';
const kernel = (statements) => `__global__ void k(float* p, int n) {\n${statements}\n}\n`;

describe('unguarded-index', () => {
  const W = '«unguarded-index»';

  test.each([
    ['no bound', `${INDEX} ${W}p[i] = p[i + 1];`],
    ['an index in place', `${W}p[threadIdx.x + blockDim.x * blockIdx.x] = 0;`],
    ['an index in parts', `const int t = threadIdx.x, b = blockIdx.x; size_t i = b * 256; i += t; ${W}p[2 * i] = 0;`],
    ['a bound that comes too late', `${INDEX} float v = ${W}p[i]; if (i < n) p[i] = v;`],
    ['a condition on something else', `${INDEX} if (n > 0 && true) if (threadIdx.x == 0) ${W}p[i] = 0;`],
    ['a function whose name only holds "min"', `${INDEX} float l = luminance(i); ${W}p[i] = l;`],
    ['a bound on the other axis', `${INDEX} int y = blockIdx.y * 8 + threadIdx.y; if (y < n) ${W}p[y * n + i] = 0;`],
    ['a function that tests the range', `${INDEX} requireInRange(i); p[i] = 0;`],
    ['a branch', `${INDEX} if (i < n) p[i] = 0;`],
    ['a return', `${INDEX} if (i >= n) return; p[i] = 0;`],
    ['a loop', `for (${INDEX} i < n; i += gridDim.x * blockDim.x) p[i] = 0;`],
    ['a bound on a part', `${INDEX} int y = blockIdx.y; if (i < n) p[y * n + i] = 0;`],
    ['an expression', `${INDEX} bool inside = i < n; p[0] = inside ? p[i] : 0;`],
    ['a clamp', `${INDEX} p[min(i, n - 1)] = p[i % n];`],
    ['a macro', `${INDEX} STOP_AFTER(i, n); p[i] = 0;`],
    ['an index of the block or the thread alone', 'p[blockIdx.x] = p[threadIdx.x];'],
  ])('%s', (_, statements) => {
    expectMarked(kernel(statements));
  });

  test.each([
    ['(n + 255) / 256', W],
    ['ceil_div(n, 256)', W],
    ['blocks', W],
    ['n / 256', ''],
  ])('launched with a grid of %s', (grid, mark) => {
    const launch = inFunction(`int count = n / 256 + 1; dim3 blocks(count); k<<<${grid}, 256>>>(p, n);`);
    expectMarked({ 'a.cu': kernel(`${INDEX} ${mark}p[i] = 0;`), 'b.cu': launch }, only);
  });

  test.each([
    ['dim3 grid(rows, (n + 127) / 128);', ''],
    ['dim3 grid((rows + 7) / 8, n);', W],
    ['dim3 grid; grid.x = rows; grid.y = ceil_div(n, 128);', ''],
    ['dim3 grid; grid.x = ceil_div(rows, 8); grid.y = n;', W],
  ])('only the rounding of the axis without a bound counts: %s', (grid, mark) => {
    const statements = `int y = blockIdx.y * blockDim.y + threadIdx.y; if (y >= n) return; ${INDEX} ${mark}p[i * n + y] = 0;`;
    expectMarked(kernel(statements) + inFunction(`${grid} k<<<grid, block>>>(p, n);`), only);
  });

  test.each([
    ['n', ''],
    ['64', W],
  ])('a size that is not used, with a grid of %s', (grid, mark) => {
    expectMarked(
      kernel(`${mark}p[blockIdx.x * 32 + threadIdx.x] = 0;`) + inFunction(`k<<<${grid}, 32>>>(p, n);`),
      only,
    );
  });

  test.each([
    ['over(k, n, p, n);', W],
    ['with(k, (n + 255) / 256, p, n);', W],
    ['with(&k, n / 256, p, n);', ''],
    ['LAUNCH(k, ceil_div(n, 256), p, n);', W],
    ['cudaLaunchKernel((void*)k, dim3((n + 255) / 256), dim3(256), arguments);', W],
  ])('launched by a helper: %s', (launch, mark) => {
    const helpers = `template <class K, class... A> void with(K f, dim3 grid, A... all) { f<<<grid, 256>>>(all...); }
      template <class K, class... A> void over(K f, int count, A... all) { with(f, (count + 255) / 256, all...); }
      #define LAUNCH(f, grid, ...) f<<<grid, 256>>>(__VA_ARGS__)\n`;
    expectMarked({ 'a.cu': kernel(`${INDEX} ${mark}p[i] = 0;`), 'b.cu': helpers + inFunction(launch) }, only);
  });

  test('a kernel that goes to a helper from outside is not said to have no launch', () => {
    expectMarked({ 'a.cu': kernel(`${INDEX} p[i] = n;`), 'b.cu': inFunction('from_outside(k<float>, n);') });
  });

  test('a view has its own bound', () => {
    expectMarked(`__global__ void k(cuguard::span<float> p) { ${INDEX} p[i] = 0; }`);
  });

  test.each([
    'template <class T, int A = 1, class B = Pair<int, int>> __global__ void k(Pair<T, B> a, T* p, int b = f(1, 2))',
    '__global__ void k(int* q);\nstatic __global__ void k(const float* __restrict__ p)',
    'extern "C" __global__ void k(float p[], int n)',
    '__global__ __launch_bounds__(256, 2) void k(const __grid_constant__ Big big, float* p)',
    '__global__ void __launch_bounds__(256) __cluster_dims__(2, 1, 1) k(void (*f)(int, int), float* p = NULL)',
  ])('in the kernel %s', (head) => {
    const { findings } = expectMarked(`namespace a { ${head} { ${INDEX} ${W}p[i] = 0; } }`);
    expect(findings[0].within).toBe('k');
  });
});

describe('divergent-barrier', () => {
  const W = '«divergent-barrier»';

  test.each([
    ['a return before it', `${INDEX} if (i >= n) ${W}return; __syncthreads();`],
    ['a return in a loop with it', `for (;;) { __syncthreads(); if (threadIdx.x > n) ${W}return; }`],
    ['a branch around it', `int t = threadIdx.x; if (t < 32) { ${W}__syncthreads(); __syncthreads(); }`],
    ['an else around it', `if (threadIdx.x) p[0] = 0; else if (n) ${W}__syncthreads_or(1);`],
    ["a block's sync", `auto block = cg::this_thread_block(); if (threadIdx.x) block.${W}sync();`],
    ['a return after the last', `${INDEX} __syncthreads(); if (i >= n) return; p[i] = 0;`],
    ['a branch that ends before it', `${INDEX} if (i < n) p[i] = 0; __syncthreads();`],
    ['conditions that the block shares', 'if (blockIdx.x >= n) return; if (n > 1) __syncthreads();'],
    [
      'a shared variable',
      '__shared__ int last; if (threadIdx.x == 0) last = p[threadIdx.x]; __syncthreads(); if (last) __syncthreads();',
    ],
    ['a vote of the block', 'int any = __syncthreads_or(threadIdx.x > n); if (!any) return; __syncthreads();'],
    ['a variable that is used again', 'int i = threadIdx.x; i = n; if (i) __syncthreads();'],
    ["a warp's barrier", 'if (threadIdx.x < 32) { __syncwarp(); tile.sync(); }'],
  ])('%s', (_, statements) => {
    expectMarked(kernel(statements));
  });

  test.each([
    ['threadIdx.x >= n', 'k<<<1, n>>>(p, n);', ''],
    ['threadIdx.x >= n', 'k<<<1, 256>>>(p, n);', W],
    ['threadIdx.x >= n', 'k<<<1, n>>>(p, n); k<<<1, 256>>>(p, n);', W],
    ['threadIdx.y >= Pack::size', 'k<<<1, dim3(32, n)>>>(p, n);', W],
    ['t >= (N ? N : n)', 'k<<<1, n>>>(p, n);', ''],
    ['n <= t', 'const dim3 block(n, 4); k<<<1, block>>>(p, n);', ''],
    ['t >= 128', 'k<<<1, SIZE>>>(p, n);', ''],
    ['t > 127 || n == 0', 'k<<<1, 128>>>(p, n);', ''],
    ['t >= 127', 'k<<<1, 128>>>(p, n);', W],
    ['threadIdx.y > 0', 'k<<<n, 128>>>(p, n);', ''],
    ['threadIdx.y > 0', 'k<<<n, dim3(128, 2)>>>(p, n);', W],
    ['blockIdx.x * blockDim.x + t >= n', 'k<<<n, 1>>>(p, n);', ''],
  ])('a return if %s, with %s', (condition, launches, mark) => {
    const statements = `const int t = threadIdx.x; if (${condition}) ${mark}return; __syncthreads();`;
    expectMarked(`#define SIZE 128\n${kernel(statements)}${inFunction(launches)}`, only);
  });
});

describe('swapped-launch-config', () => {
  const W = '«swapped-launch-config»';

  test.each([
    `${W}k<<<threadsPerBlock, blocksPerGrid>>>(p);`,
    `dim3 block(16), grid(n); ${W}k<<<block, grid, 0, s>>>(p);`,
    `${W}k<<<256, (n + 255) / 256>>>(p);`,
    `int a = 128, b = (n + a - 1) / a; ${W}k<<<a, b>>>(p);`,
    'k<<<blocks, threads>>>(p); k<<<grid, block>>>(p); k<<<(n + 255) / 256, 256>>>(p);',
    'k<<<n, 1024 / n>>>(p); k<<<threads, 1>>>(p); k<<<1, blocks>>>(p);',
    'int blocks = 64, threads = (n + blocks - 1) / blocks; k<<<blocks, threads>>>(p);',
    'dim3 blocks(32); dim3 block((n + blocks.x - 1) / blocks.x); k<<<block, blocks>>>(p);',
  ])('%s', (statements) => {
    expectMarked(inFunction(statements), only);
  });
});

describe('sync-in-capture', () => {
  const W = '«sync-in-capture»';
  const capture = (mode, calls) =>
    `cudaStreamBeginCapture(s, cudaStreamCaptureMode${mode});\n${calls}\ncudaStreamEndCapture(s, &graph);`;

  test.each([
    ['waits', capture('Relaxed', `${W}cudaDeviceSynchronize(); CHECK(${W}cudaStreamSynchronize(s));`)],
    ['allocation and a plain copy', capture('Global', `${W}cudaMalloc(&p, 4); ${W}cudaMemcpy(p, p, 4, kind);`)],
    ['allocation in relaxed mode', capture('Relaxed', 'cudaMalloc(&p, 4);')],
    ['work that can be captured', capture('Global', 'cudaMallocAsync(&p, 4, s); cudaMemcpyAsync(p, p, 4, kind, s);')],
    ["another stream's wait", capture('Relaxed', 'cudaStreamSynchronize(other);')],
    ['waits on either side', `cudaDeviceSynchronize(); ${capture('Global', '')} cudaStreamSynchronize(s);`],
    [
      'a capture that is optional',
      'if (n) cudaStreamBeginCapture(s, mode); if (!n) cudaDeviceSynchronize(); if (n) cudaStreamEndCapture(s, &g);',
    ],
  ])('%s', (_, statements) => {
    expectMarked(inFunction(statements), only);
  });
});
