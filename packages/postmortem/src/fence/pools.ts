// The pools that the fence knows, by the names that the preloaded library gives them.

interface Pool {
  name: string;
  advice?: string;
}

export const POOLS: Partial<Record<string, Pool>> = {
  torch_pool: {
    name: 'PyTorch',
    advice: 'It stays on for graphs and shared tensors, in C++, and before PyTorch 2.6.',
  },
  cupy_pool: { name: 'CuPy', advice: 'The script has set an allocator of its own.' },
  jax_pool: { name: 'JAX', advice: 'XLA_PYTHON_CLIENT_ALLOCATOR=platform turns it off.' },
  tensorflow_pool: { name: 'TensorFlow' },
  onnx_pool: { name: 'ONNX Runtime' },
};
