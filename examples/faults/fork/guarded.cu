// A child cannot use CUDA if its parent did before the fork. Including every header must not count as using it.
#include <sys/wait.h>
#include <unistd.h>

#include <cuguard/graph.hpp>
#include <cuguard/recovery.hpp>

#include "guarded_scenario.hpp"

__global__ void clear(cuguard::span<int> values) { values[0] = 0; }

static void use_gpu() {
  cuguard::device_buffer<int> values(1);  // @allocation
  cuguard::launch(clear, {cuguard::over(1)}, values);
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

// Returns in the child, whose exit code becomes the parent's.
static void become_child() {
  const pid_t child = fork();
  int status = 0;
  if (child != 0 && waitpid(child, &status, 0) == child) std::exit(WIFEXITED(status) ? WEXITSTATUS(status) : 9);
}

static void used_before() {
  use_gpu();
  become_child();
  use_gpu();
}

static void healthy() {
  become_child();
  use_gpu();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"used-before", used_before}, {"healthy", healthy}});
}
