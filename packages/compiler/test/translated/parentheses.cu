// Variables whose names stand in parentheses, as macros often write them, and functions that look much the same.
#include <cstdio>

struct number {
  int value;
};

constexpr int none = 0;
__constant__ int tested(none);

// clang-format off
__device__ int (alone), ((twice)) = 2, (direct)(3), (braced){4};
__constant__ int (outside)[2] = {5, 6}, (inside[2]) = {7, 8};
__device__ number (object) = {9};
__device__ int *(pointer), (*(function))(int);
template <class T>
__device__ T (of_type) = 1;

__device__ int (only_declared)(number), (also_declared(number));
__device__ int (half_of)(number);
__device__ int (half_of)(number x) { return x.value / 2; }
// clang-format on

template <class T>
struct box {
  __device__ box(number x);
  __device__ box(const box&);
  T value;
};
template <class T>
__device__ box<T>::box(number x) : value(x.value) {}
template <class T>
__device__ box<T>::box(const box&) = default;
template __device__ box<long>::box(number);
__device__ box(number) -> box<int>;

// clang-format off
__global__ void add_and_change(int *(out), int(int), int (one)) {
  extern __shared__ int (dynamic)[];
  __shared__ int (fixed)[1];
  static int (calls);
  // clang-format on
  dynamic[0] = fixed[0] = one;
  *out = alone + twice++ + direct++ + braced++ + outside[1] + inside[1] + (half_of)(object) + box(object).value +
         of_type<int> ++ +dynamic[0] + fixed[0] + calls++;
  if (tested) (*out)++;
  if (abs(tested) < 1) object.value = 0;
}

int main() {
  for (int round = 0; round < 2; ++round) {
    int *out, sum = 14, refused = 0;
    cudaMalloc(&out, sizeof sum);
    size_t size;
    for (cudaError_t status : {cudaMemcpyToSymbol(alone, &sum, sizeof sum), cudaGetSymbolSize(&size, tested),
                               cudaGetSymbolSize(&size, outside), cudaGetSymbolSize(&size, inside),
                               cudaGetSymbolSize(&size, pointer), cudaGetSymbolSize(&size, function)})
      refused += status != cudaSuccess;
    add_and_change<<<1, 1, sizeof(int)>>>(out, nullptr, 1);
    cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
    std::printf("%d %d\n", refused, sum);
    cudaDeviceReset();
  }
}
