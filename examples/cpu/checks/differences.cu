// Code whose result on the CPU could differ from a GPU's. It must give the GPU's result or a report, with no check.
#include "cases.cuh"

#ifdef CUGUARD_CPU
#define TOO_MANY 8000
#else
#define TOO_MANY 6000  // nvcc refuses more
#endif

__global__ void convert(int* out, float real) { *out = int(real); }               // @convert
__global__ void low_bits(int* out, int count) { *out = int((1u << count) - 1); }  // @shift

template <int Count>
__device__ int use_shared() {
  __shared__ int values[Count];
  values[threadIdx.x] = 1;
  __syncthreads();
  return values[0];
}

template <int Count>
__global__ void two_helpers(int* out) {
  *out = use_shared<Count>() + use_shared<Count + 1>();
}

// Old code counts on a warp's lanes being in step, and on their meeting again after a branch.
__global__ void scan_in_step(int* out) {
  __shared__ int storage[64];
  volatile int* const sums = storage;
  const int own = int(threadIdx.x), lane = own % 32;
  sums[own] = 1;                              // @first
  if (lane >= 1) sums[own] += sums[own - 1];  // @step
  if (lane >= 2) sums[own] += sums[own - 2];
  for (int step = 4; step < 32; step *= 2) {
    if (lane >= step) sums[own] += sums[own - step];
  }
  atomicAdd(out, sums[own]);
}

__global__ void wait_for_last_thread(volatile int* flag) {
  if (threadIdx.x == blockDim.x - 1) *flag = 1;
  while (*flag == 0) {
  }
}

__global__ void barrier_after_exit(int* out, bool has_two) {
  if (threadIdx.x >= 40) return;
  if (has_two && threadIdx.x < 8) __syncthreads();  // @first_barrier
  atomicAdd(out, __syncthreads_count(1));           // @second_barrier
}

__global__ void barrier_for_each_warp(int* out) {
  __shared__ int value;
  if (threadIdx.x < 32) {
    __syncthreads();
    atomicAdd(out, value);
  } else {
    value = 2;
    __syncthreads();
  }
}

__global__ void wait_for_all_blocks(int* arrived, int blocks) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < blocks) {  // @all_blocks
  }
}

// A GPU copies a parameter's bytes, and runs neither its copy constructor nor its destructor.
struct counted {
  int* events;
  explicit counted(int* count) : events(count) {}
  __host__ __device__ counted(const counted& other) : events(other.events) { note(); }
  __host__ __device__ ~counted() { note(); }
  __host__ __device__ void note() const {
#ifdef __CUDA_ARCH__
    atomicAdd(events, 1000);
#endif
  }
};

__global__ void take_counted(counted own) { atomicAdd(own.events++, 1); }

__global__ void add_vectors(float4* total, int* out) {
  const float4 old = atomicAdd(total, make_float4(1, 2, 3, 4));
  atomicMax(out, int(old.w));
}

__global__ void local_array(int* out, int index) {
  int own[4] = {};
  own[index] = 1;  // @own
  *out = own[threadIdx.x];
}

__device__ int one() { return 1; }
__device__ int (*functions[2])() = {one, nullptr};

__global__ void call_function(int* out, int index) { *out = functions[index](); }

template <class Launch>
void print_result(Launch launch) {
  int* const out = zeros<int>(1);
  launch(out);
  if (cudaDeviceSynchronize() == cudaSuccess) std::printf("%d\n", first_of(out));
}

// On the host, such a conversion is no fault.
volatile float too_large = 3e9f;
float real(bool is_too_large) { return is_too_large ? too_large : float(int(too_large) & 1); }

const test_case cases[] = {
    {"conversion", [](bool is_wrong) { convert<<<1, 1>>>(zeros<int>(1), real(is_wrong)); }},  // @conversion
    {"shift", [](bool is_wrong) { low_bits<<<1, 1>>>(zeros<int>(1), 31 + is_wrong); }},       // @shifts
    {"shared-bytes",
     [](bool is_wrong) { (is_wrong ? two_helpers<TOO_MANY> : two_helpers<6000>)<<<1, 1>>>(zeros<int>(1)); }},  // @big
    {"barrier", [](bool is_wrong) { barrier_after_exit<<<1, 64>>>(zeros<int>(1), is_wrong); }},          // @barriers
    {"local", [](bool is_wrong) { local_array<<<1, 1>>>(zeros<int>(1), 3 + is_wrong); }},                // @local
    {"other-block", [](bool is_wrong) { wait_for_all_blocks<<<2, 1>>>(zeros<int>(1), 1 + is_wrong); }},  // @blocks
    {"two-barriers", [](bool) { print_result([](int* out) { barrier_for_each_warp<<<1, 64>>>(out); }); }},
    {"parameter", [](bool) { print_result([](int* out) { take_counted<<<1, 8>>>(counted(out)); }); }},
    {"pinned",
     [](bool is_wrong) {
       int* values;
       cudaMallocHost(&values, 4 * sizeof(int));
       values[3 + is_wrong] = 1;
     }},
    {"host-array",
     [](bool is_wrong) {
       static int values[4];
       values[3 + is_wrong] = 1;  // @host_array
       if (values[is_wrong] != 0) std::puts("wrong");
     }},
    {"null-function", [](bool is_wrong) { call_function<<<1, 1>>>(zeros<int>(1), is_wrong); }},  // @null_call
    {"vectors", [](bool) { print_result([](int* out) { add_vectors<<<1, 8>>>(zeros<float4>(1), out); }); }},
    {"exited", [](bool) { print_result([](int* out) { barrier_after_exit<<<1, 64>>>(out, false); }); }},
    {"in-step", [](bool) { print_result([](int* out) { scan_in_step<<<1, 64>>>(out); }); }},  // @in_step
    {"spin", [](bool) { print_result([](int* out) { wait_for_last_thread<<<1, 64>>>(out); }); }},
};

int main(int, char** arguments) { return run_case(cases, arguments); }
