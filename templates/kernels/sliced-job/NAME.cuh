// Runs a long computation in slices of limited time, so that it meets no watchdog and can stop and resume.
#pragma once

#include <cuguard/recovery.hpp>

// Stands for your own work on one element.
struct NAME_step {
  template <class T>
  __host__ __device__ T operator()(T state) const {
    return state * T(5) + T(1);
  }
};

// The kernel sees only its slice, so it cannot touch work that is already done.
template <class T, class Step>
__global__ void NAME_kernel(cuguard::span<T> slice, unsigned steps, Step step) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (slice.contains(i)) {
    T state = slice[i];
    for (unsigned done = 0; done < steps; ++done) state = step(state);
    slice[i] = state;
  }
}

// Applies `step` `steps` times to each element of the job's next slice, and waits. False once all are done:
//   cuguard::sliced_job job(states.size(), std::chrono::milliseconds(100));
//   while (NAME<unsigned>(job, states, steps, stream)) show_progress(job.position());
// A slice has at least one element, so one element's steps must fit in the budget.
template <class T, class Step = NAME_step>
bool NAME(cuguard::sliced_job& job, cuguard::span<T> states, unsigned steps, cudaStream_t stream, Step step = {}) {
  return job.step(stream, [&](std::size_t begin, std::size_t end) {
    const auto slice = states.subspan(begin, end - begin);
    cuguard::launch(NAME_kernel<T, Step>, {cuguard::over(slice.size()), stream}, slice, steps, step);
  });
}
