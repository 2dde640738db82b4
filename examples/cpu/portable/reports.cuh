// Refused launches and bad indices. In each, one thread alone goes wrong, so a GPU has no choice of which to report.
#pragma once

#include "print.cuh"

template <class Body>
void print_failure(Body body) {
  const cuguard::error failure = error_from(body);
  std::printf("%s\nkind %d, fatal %d\n", failure.what(), static_cast<int>(failure.kind()), failure.fatal());
}

__global__ void with_static_bytes(int* out, short) {
  __shared__ int fixed[4096];
  fixed[threadIdx.x] = cuguard::dynamic_shared<int>().empty() ? 1 : 2;
  __syncthreads();
  out[0] = fixed[blockDim.x - 1];
}

inline void limits() {
  using namespace cuguard;
  device_buffer<int> out(1);
  const auto run = [&](const launch_config& config, int narrow = 0) {
    launch(with_static_bytes, config, out.data(), narrow);
  };
  print_failure([&] { run({grid(4), block(2048)}); });                    // @wide_block
  print_failure([&] { run({grid(4, 2), block(32, 33)}); });               // @block_volume
  print_failure([&] { run({grid(1), block(1, 1, 65)}); });                // @deep_block
  print_failure([&] { run({grid(0), block(1)}); });                       // @empty_grid
  print_failure([&] { run({grid(1, 65536), block(1)}); });                // @tall_grid
  print_failure([&] { run({grid(1ll << 31), block(1)}); });               // @wide_grid
  print_failure([&] { run({grid(1), block(1), shared_bytes(32769)}); });  // @shared
  print_failure([&] { run({grid(1), block(1)}, 40000); });                // @misfit
  run({grid(1, 65535), block(1)});
  run({grid(1), block(16, 1, 64), shared_bytes(32768)});
  run({grid(1), block(1), shared_bytes(40000), shared_opt_in()});
  print("at the limits", fetch(out));

  (void)cudaSetDevice(99);
  print_failure([&] { run({over(1)}); });  // @pending
}

namespace sparse {
template <class T, cuguard::guard_mode Mode>
__global__ void gather(cuguard::span<const T, Mode> from, cuguard::span<const int> indices, cuguard::span<T> to) {
  for (auto i : cuguard::grid_stride(to.size())) to[i] = from[indices[i]];  // @gather
}
}  // namespace sparse

template <cuguard::guard_mode Mode = cuguard::guard_mode::stop>
void gather_with(int planted) {
  std::vector<int> indices(5000, 1);
  indices[3210] = planted;
  const auto from = zeros<float>(1000);
  cuguard::device_buffer<int> on_device(indices.size());
  cuguard::device_buffer<float> to(indices.size());
  on_device.copy_from(indices);
  const cuguard::stream stream;                                                                           // @stream
  cuguard::launch(sparse::gather<float, Mode>, {cuguard::over(to.size()), stream}, from, on_device, to);  // @launch
  stream.synchronize();                                                                                   // @wait
}

inline void skip() {
  print_failure([] { gather_with<cuguard::guard_mode::skip>(1000); });
  gather_with<cuguard::guard_mode::skip>(999);
}

static __global__ void fill_rows(cuguard::span2d<int> image) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  image(row, threadIdx.x + (row == 5 ? 1 : 0)) = 1;  // @column
}

inline void bad_column() {
  cuguard::device_buffer<int> pixels(8 * 16);  // @pixels
  const cuguard::span2d<int> image(pixels, 8, 16);
  cuguard::launch(fill_rows, {cuguard::grid(1, 2), cuguard::block(16, 4)}, image);  // @fill
  CUGUARD_CHECK(cudaDeviceSynchronize());                                           // @device_wait
}

inline void on_host() {
  cuguard::pinned_buffer<int> values(3);
  values.view<cuguard::guard_mode::skip>()[3] = 0;  // @host
}
