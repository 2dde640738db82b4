// One kernel stores a view, and a later one indexes outside it. The first launch is innocent.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

using cuguard::over;
using cuguard::span;

__device__ int fetch(span<int> values, int index) {
  return values[index];  // @fetch
}

__global__ void remember(span<int> values, span<span<int>> slot) { slot[0] = values; }
__global__ void use(span<span<int>> slot, span<int> out, int index) { out[0] = fetch(slot[0], index); }

__device__ char variable[sizeof(span<int>)];
__global__ void remember_in_variable(span<int> values) { memcpy(variable, &values, sizeof values); }
__global__ void use_variable(span<int> out, int index) {
  span<int> values;
  memcpy(static_cast<void*>(&values), variable, sizeof values);
  out[0] = fetch(values, index);
}

__global__ void both(span<int> values, span<span<int>> slot, int index) {
  if (index < 0) slot[0] = values;
  if (index >= 0) values[0] = slot[0][index];
}

__global__ void read_directly(span<int> values, span<int> out, int index) { out[0] = fetch(values, index); }

static int position = 99;
static span<int> values, out;
static span<span<int>> slot;

static void allocate() {
  values = *new cuguard::device_buffer<int>(4);
  out = *new cuguard::device_buffer<int>(1);
  slot = *new cuguard::device_buffer<span<int>>(1);
}

static void wait() {
  cuguard::synchronize(nullptr);  // @wait
}

static void in_buffer() {
  cuguard::launch(remember, {over(1)}, values, slot);    // @remember
  cuguard::launch(use, {over(1)}, slot, out, position);  // @use
  wait();
}

static void in_variable() {
  cuguard::launch(remember_in_variable, {over(1)}, values);
  cuguard::launch(use_variable, {over(1)}, out, position);
  wait();
}

static void by_one_kernel() {
  cuguard::launch(both, {over(1)}, values, slot, -1);
  cuguard::launch(both, {over(1)}, out, slot, position);
  wait();
}

static void by_plain_chevrons() {
  cuguard::launch(remember, {over(1)}, values, slot);
#ifndef CUGUARD_CPU
  use<<<1, 256>>>(slot, out, position);
#endif
  wait();
}

// Launches that came before cannot have been given this one's view.
static void not_stored() {
  for (int i = 0; i < 3; ++i) cuguard::launch(remember_in_variable, {over(1)}, out);
  cuguard::launch(read_directly, {over(1)}, values, out, position);
  wait();
}

static void confirms(void (*form)(), const char* kernel) {
  const cuguard::error failure = error_from(form);
  EXPECT(failure.fact("index") == "99" && failure.fact("launch_line").empty() == !kernel);
  EXPECT(kernel ? failure.fact("kernel") == kernel : !std::strstr(failure.what(), "confirmed"));
}

static void healthy() {
  position = 3;
  for (const auto form : {in_buffer, in_variable, by_one_kernel, by_plain_chevrons, not_stored}) form();
}

int main(int argc, char** argv) {
  allocate();
  return run_guarded(argc, argv,
                     {{"buffer", in_buffer},
                      {"variable", [] { confirms(in_variable, nullptr); }},
                      {"one-kernel", [] { confirms(by_one_kernel, nullptr); }},
                      {"chevrons", [] { confirms(by_plain_chevrons, nullptr); }},
                      {"not-stored", [] { confirms(not_stored, "read_directly"); }},
                      {"healthy", healthy}});
}
