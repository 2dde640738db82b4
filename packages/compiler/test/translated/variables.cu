// Every way to declare a device variable, and host code that uses the same names for other things.
#include <array>
#include <cstdio>
#include <utility>
#include <vector>

using namespace std;

// nvcc's headers leave these names of <unistd.h> and <signal.h> free.
__device__ int sync, link, stack_t;

__device__ int count = 1, *pointer, table[2] = {2, 3};
static __device__ __constant__ volatile float weight(4);
extern __device__ int later;
extern "C" {
int __device__ plain = 5;
}
namespace {
__device__ struct {
  int member;
} unnamed = {6};
}  // namespace
namespace inner {
extern __constant__ int n;
}
__constant__ int inner::n = 7;
static inline __device__ int n = 8;
__device__ int later = 9;
constexpr int none = 0;
__constant__ int from_constant(none), from_keyword(false);
__device__ int never_defined(size_t);
__device__ int one(int);
__device__ int (*function)(int) = one;
__device__ int one(int) { return 1; }
template <class T>
__device__ T of_type;
template <>
__device__ char of_type<char> = 20;
namespace inner {
template <int Count>
static __device__ int array[Count] = {30};
}
template <class T>
__device__ const T* const constant = &of_type<T>;
__managed__ int managed = 40;
template <class T>
__device__ __managed__ T managed_of_type = 50;

template <int First>
__device__ int next() {
  static int last = First;
  return last++;
}

__global__ void add_and_change(int* out) {
  *out = ::count++ + table[1]++ + int(weight) + plain++ + unnamed.member++ + inner::n + n++ + later++ + function(0) +
         next<10>() + (pointer != nullptr);
  for (int* each : {&of_type<int>, inner::array<2>, &managed, &managed_of_type<int>}) *out += (*each)++;
  *out += *constant<char>;
  of_type<char> = 0;
  pointer = out;
  function = nullptr;
}

struct holder {
  holder() : n(1), later(1) {}
  int get() const { return n + later; }
  int n, later : 2;
};

int in_lists() {
  int a = 1, n = 2, *plain = &a;
  const auto [table, later] = pair{3, 4};
  return [n, plain] { return n + *plain; }() + table + later;
}

int after_types() {
  vector<int> n(1);
  vector<std::array<int, 2>> of_type;
  holder** plain = nullptr;
  struct {
    int member = 1;
  } later;
  decltype(n) table;
  int(*pointer)[2] = nullptr;
  return int(n.size() + table.size() + of_type.size()) + !plain + later.member + !pointer;
}

int unevaluated() {
  decltype(n) copy = sizeof table / sizeof(table[0]);
  static_assert(sizeof(inner::n) == sizeof(int));
  enum { first, later };
  return copy + later + (&plain != &n);
}

template <class n>
int as_type() {
  return int(vector<n>(1).size() + sizeof(n*));
}

int main() {
  std::printf("%d %d %d %d %d\n", holder().get(), in_lists(), after_types(), unevaluated(), as_type<int>());
  for (int round = 0; round < 2; ++round) {
    int *out, sum;
    cudaMalloc(&out, sizeof sum);
    if (cudaMemcpyToSymbol(from_constant, &none, sizeof none) || cudaMemcpyToSymbol(from_keyword, &none, sizeof none))
      return 1;
    if (cudaMemcpyFromSymbol(&sum, managed_of_type<int>, sizeof sum)) return 1;
    add_and_change<<<1, 1>>>(out);
    cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
    std::printf("%d %d\n", sum, managed + managed_of_type<int>);
    cudaDeviceReset();
  }
}
