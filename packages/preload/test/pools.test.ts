// How the fence turns off the pools of PyTorch and CuPy, on packages that have only the parts which it touches.
import { cuguard, scratch } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';

const PACKAGES = {
  'torch/__init__.py': `
import _ctypes
from torch import _C
class UntypedStorage:
    is_pooled = False
    def nbytes(self): return 4
    def resize_(self, size): self.is_pooled = _C.is_on
    def _share_cuda_(self):
        if not self.is_pooled: raise RuntimeError("invalid device pointer: 0x1")
        return "handle"
import torch.cuda`,
  'torch/_C.py': `
is_on = True
def _cuda_cudaCachingAllocator_enable(value):
    global is_on
    is_on = value
class _CUDAGraph:
    def capture_begin(self, fails=False):
        if fails: raise RuntimeError()
    def capture_end(self): pass
def _cuda_beginAllocateToPool(): pass
def _cuda_endAllocateToPool(): pass`,
  'torch/cuda.py': 'from torch._C import _cuda_beginAllocateToPool as begin, _cuda_endAllocateToPool as end',
  'cupy/__init__.py': 'import _ctypes\nfrom cupy import cuda\ncuda.set_allocator(lambda size: "pooled")',
  'cupy/cuda.py': `
class Stream:
    ptr = 0
    def is_capturing(self): return True
def get_current_stream(): return Stream()
def Memory(size): return "single"
def MemoryPointer(memory, offset): return memory
def set_allocator(given):
    global allocate
    allocate = given`,
  'job.py': `
import os, sys
sys.path.insert(0, os.path.dirname(__file__))
import torch, cupy
seen, graph = [torch._C.is_on], torch._C._CUDAGraph()
for step in (graph.capture_begin, torch.cuda.begin, torch.cuda.end, graph.capture_end):
    step()
    seen.append(torch._C.is_on)
try:
    graph.capture_begin(fails=True)
except RuntimeError:
    seen.append(torch._C.is_on)
print(*map(int, seen), cupy.cuda.allocate(1), end=" ")
cupy.cuda.Stream.ptr = 5
print(cupy.cuda.allocate(1), "" if seen[0] else torch.UntypedStorage()._share_cuda_(), end="")`,
};

describe.for(process.env.CUGUARD_TEST_PYTHONS?.split(':') ?? ['python3'])('%s', (python) => {
  const outputOf = (...flags) => cuguard(['run', ...flags, '--', python, '-I', './job.py'], { cwd: scratch(PACKAGES) });

  test('under the fence, a pool is on only for a capture or for sharing', () => {
    expect(outputOf('--fence')).toMatchObject({ exit: 0, stdout: '0 1 1 1 0 0 single pooled handle' });
  });

  test('without the fence, the pools stay on', () => {
    expect(outputOf()).toMatchObject({ exit: 0, stdout: '1 1 1 1 1 1 pooled pooled ' });
  });
});
