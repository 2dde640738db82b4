// On a GPU, the host and the device each have their own variables and functions. The memory check reports a program
// that counts on their being the same.
#include <cstdlib>
#include <initializer_list>
#include <new>

#include "cases.cuh"

void expect(bool is_true) {
  if (!is_true) std::exit(4);
}

__device__ int counter = 5, zeroed[4];
namespace settings {
__constant__ float scale = 2;
}
__device__ const int limit = 7;
__device__ __managed__ int shared_with_host = 1;
const void* const address_of_counter = &counter;

__global__ void count_up(int* out) {
  static int runs = 100;
  *out = ++runs + ++counter + ++zeroed[3] + int(settings::scale) + limit;
}

// A reset gives the variables their first values again. It is no access by the host.
void reset_twice() {
  for (int round = 0; round < 2; ++round) {
    int* const out = zeros<int>(1);
    count_up<<<1, 1>>>(out);
    expect(first_of(out) == 101 + 6 + 1 + 2 + 7);
    const float other = 30;
    cudaMemcpyToSymbol(settings::scale, &other, sizeof other);
    cudaDeviceReset();
  }
}

void write_variable(bool is_wrong) {
  const int value = 9;
  if (is_wrong) counter = value;  // @writes
  cudaMemcpyToSymbol(counter, &value, sizeof counter);
  cudaMemcpyToSymbol(address_of_counter, &value, sizeof value);
  expect(limit + shared_with_host == 8);
}

void read_variable(bool is_wrong) {
  float value = 3;
  cudaMemcpyFromSymbol(&value, settings::scale, sizeof value);
  if (is_wrong) value = value * settings::scale;  // @reads
  expect(value == 2);
  reset_twice();
}

template <class T>
__device__ T greatest = 3;

template <class T>
__global__ void raise_greatest(int* out) {
  *out = int(++greatest<T>) + ++shared_with_host;
}

// A reset restores the instance of a template, but not a __managed__ variable.
void read_template(bool is_wrong) {
  for (int round = 0; round < 2; ++round) {
    int* const out = zeros<int>(1);
    raise_greatest<short><<<1, 1>>>(out);
    const int results[] = {first_of(out), is_wrong ? greatest<short> : 0};  // @reads_template
    expect(results[0] + results[1] == 4 + 2 + round && shared_with_host == 2 + round);
    cudaDeviceReset();
  }
}

using operation = float (*)(float);

__host__ __device__ float twice(float value) { return 2 * value; }  // @twice
__device__ operation twice_on_device = twice;
__managed__ operation managed_twice = twice;

operation fetch_twice() {
  operation found;
  cudaMemcpyFromSymbol(&found, twice_on_device, sizeof found);
  return found;
}

struct job {
  int* out;
  operation apply;
  operation for_host;
};

__global__ void apply_argument(operation apply, int* out) { *out = int(apply(4)); }  // @argument
__global__ void apply_member(job own) { *own.out = int(own.apply(4)); }              // @member
__global__ void apply_stored(const job* own) { *own->out = int(own->apply(4)); }     // @stored

template <class T>
T* upload(const T& value) {
  T* const copy = zeros<T>(1);
  cudaMemcpy(copy, &value, sizeof value, cudaMemcpyHostToDevice);
  return copy;
}

float halve(float value) { return value / 2; }  // @halve

void pass_function(bool is_wrong) {
  int* const out = zeros<int>(1);
  apply_argument<<<1, 1>>>(is_wrong ? halve : managed_twice, out);  // @passes
  expect(first_of(out) == 8);
}

// The kernels are also given an address of the host's that they never use.
void pass_in_structure(bool is_wrong) {
  const job own{zeros<int>(1), is_wrong ? halve : fetch_twice(), halve};
  apply_member<<<1, 1>>>(own);  // @passes_member
  expect(first_of(own.out) == 8);
}

void store_function(bool is_wrong) {
  const job own{zeros<int>(1), is_wrong ? halve : fetch_twice(), halve};
  apply_stored<<<1, 1>>>(upload(own));  // @stores
  expect(first_of(own.out) == 8);
}

struct shape {
  __host__ __device__ virtual int corners() const { return 0; }
  int sides = 3;
};
struct triangle : shape {
  __host__ __device__ int corners() const override { return sides; }
};

__global__ void construct(triangle* place) { new (place) triangle; }
__global__ void read_sides(const shape* own, int* out) { *out = own->sides; }
__global__ void count_corners(const shape* own, int* out) { *out = own->corners(); }  // @virtual

void use_object(triangle* own, bool is_constructed_again) {
  int* const out = zeros<int>(1);
  read_sides<<<1, 1>>>(own, out);
  if (is_constructed_again) construct<<<1, 1>>>(own);
  count_corners<<<1, 1>>>(own, out);  // @calls
  expect(first_of(out) == 3);
}

void managed_object(bool is_wrong) {
  triangle* own;
  cudaMallocManaged(&own, sizeof *own);
  new (own) triangle;
  use_object(own, !is_wrong);
}

// An object that a kernel constructed stays valid when its bytes go to the host and back.
void returned_object(bool is_wrong) {
  triangle* const first = upload(triangle{});
  if (!is_wrong) construct<<<1, 1>>>(first);
  alignas(triangle) char bytes[sizeof(triangle)];
  cudaMemcpy(bytes, first, sizeof bytes, cudaMemcpyDeviceToHost);
  use_object(upload(*reinterpret_cast<triangle*>(bytes)), false);
}

__device__ int steps[2];

__global__ void clear_first(int* values) { *values = 0; }  // @clear

// A copy to the variable does not make the host's address of it valid.
void pass_variable(bool is_wrong) {
  const int values[2] = {1, 2};
  int* address = steps;
  cudaMemcpyToSymbol(steps, values, sizeof values);
  if (!is_wrong) cudaGetSymbolAddress(reinterpret_cast<void**>(&address), steps);
  clear_first<<<1, 1>>>(address);  // @passes_variable
}

void clear_variable(bool is_wrong) {
  const int values[2] = {1, 2};
  void* address = steps;
  cudaMemcpyToSymbol(steps, values, sizeof values);
  if (!is_wrong) cudaGetSymbolAddress(&address, steps);
  cudaMemset(address, 0, sizeof steps);  // @clears_variable
}

// The host's address of a __managed__ variable is the device's too.
void copy_from_variable(bool is_wrong) {
  int* const out = zeros<int>(1);
  cudaMemcpy(out, is_wrong ? steps : &shared_with_host, sizeof *out, cudaMemcpyDefault);  // @copies_variable
  cudaMemset(&shared_with_host, 0, sizeof shared_with_host);
  expect(first_of(out) == 1 && shared_with_host == 0);
}

__device__ int pool[2], other_pool[2], *cursor;

__global__ void give_addresses(int** managed) { cursor = pool, *managed = other_pool; }

// A kernel can also give the host the device's address, through a copy or in managed memory.
void use_given_addresses(bool is_wrong) {
  int **managed, *copied;
  cudaMallocManaged(&managed, sizeof *managed);
  give_addresses<<<1, 1>>>(managed);
  cudaMemcpyFromSymbol(&copied, cursor, sizeof copied);
  for (int* const address : {copied, *managed, is_wrong ? steps : copied}) {
    cudaMemset(address, 1, sizeof pool);  // @given
    clear_first<<<1, 1>>>(address + 1);
    expect(first_of(address) == 0x01010101 && first_of(address + 1) == 0);
  }
}

int* host_cursor;

void allocate_for_variable(bool is_wrong) {
  cudaMalloc(is_wrong ? &cursor : &host_cursor, sizeof(int));  // @allocates_variable
  cudaMemcpyToSymbol(cursor, &host_cursor, sizeof cursor);
}

void copy_to_host_variable(bool is_wrong) {
  const int* const value = nullptr;
  cudaMemcpyToSymbol(is_wrong ? host_cursor : cursor, &value, sizeof value);  // @host_symbol
}

template <class T>
__device__ T scratch[4];

__global__ void write_scratch(int index) { scratch<int>[index] = 1; }  // @scratch

void overrun_template(bool is_wrong) { write_scratch<<<1, 1>>>(is_wrong ? 4 : 3); }  // @overruns_template

// With no check, these calls answer as on a GPU.
void print_statuses() {
  const int value = 1;
  cudaMemcpyToSymbol(steps, &value, sizeof value);
  for (int* const address : {&steps[0], &shared_with_host}) {
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, address);
    std::printf("type %d, ", attributes.type);
    std::printf("%s, ", cudaGetErrorName(cudaMemset(address, 0, sizeof value)));
    std::puts(cudaGetErrorName(cudaMemcpy(address, &value, sizeof value, cudaMemcpyHostToDevice)));
  }
  std::puts(cudaGetErrorName(cudaMemcpyToSymbol(host_cursor, &value, sizeof value)));
}

void copy_too_much(bool is_wrong) {
  const int values[3] = {};
  cudaMemcpyToSymbol(steps, values, is_wrong ? sizeof values : sizeof steps);  // @too_much
}

void copy_by_name(bool is_wrong) {
  const int value = 1;
  is_wrong ? cudaMemcpyToSymbol("steps", &value, 4) : cudaMemcpyToSymbol(steps, &value, 4);  // @by_name
}

const test_case cases[] = {
    {"pass-variable", pass_variable},
    {"clear-variable", clear_variable},
    {"copy-from-variable", copy_from_variable},
    {"given-addresses", use_given_addresses},
    {"allocate-for-variable", allocate_for_variable},
    {"host-symbol", copy_to_host_variable},
    {"template-overrun", overrun_template},
    {"copy-too-much", copy_too_much},
    {"copy-by-name", copy_by_name},

    {"write-variable", write_variable},
    {"read-variable", read_variable},
    {"read-template", read_template},
    {"pass-function", pass_function},
    {"pass-in-structure", pass_in_structure},
    {"store-function", store_function},
    {"copied-object", [](bool is_wrong) { use_object(upload(triangle{}), !is_wrong); }},
    {"managed-object", managed_object},
    {"returned-object", returned_object},
};

int main(int count, char** arguments) { return count > 1 ? run_case(cases, arguments) : (print_statuses(), 0); }
