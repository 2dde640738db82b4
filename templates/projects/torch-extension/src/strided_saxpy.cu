#include "element_types.cuh"
#include "strided_saxpy.hpp"

template <class T>
__global__ void strided_saxpy_kernel(float a, cuguard::strided<const T, 8> x, cuguard::strided<T, 8> y) {
  for (auto position : cuguard::grid_stride(y.size())) {
    std::size_t i[8] = {}, rest = position;
    CUGUARD_UNROLL
    for (int axis = 7; axis >= 0; --axis) {
      if (y.extent(axis) == 1) continue;  // most tensors have fewer than eight axes, and division is slow
      i[axis] = rest % y.extent(axis);
      rest /= y.extent(axis);
    }
    T& result = y(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7]);
    store(result, a * load(x(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7])) + load(result));
  }
}

template <class T>
void strided_saxpy(float a, cuguard::strided<const T, 8> x, cuguard::strided<T, 8> y, cudaStream_t stream) {
  cuguard::launch(strided_saxpy_kernel<T>, {cuguard::over(y.size()), stream}, a, x, y);
}

#define INSTANTIATE(T) \
  template void strided_saxpy<T>(float, cuguard::strided<const T, 8>, cuguard::strided<T, 8>, cudaStream_t);
FOR_EACH_ELEMENT_TYPE(INSTANTIATE)
