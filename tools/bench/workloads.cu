#include "workloads.hpp"

#include "elementwise.cuh"
#include "gather.cuh"
#include "histogram.cuh"
#include "matmul.cuh"
#include "reduce.cuh"
#include "rmsnorm.cuh"
#include "scan.cuh"
#include "scatter.cuh"
#include "sliced_job.cuh"
#include "softmax.cuh"
#include "spmv.cuh"
#include "stencil.cuh"
#include "transpose.cuh"

static_assert(scratch_count >= scan_scratch_size(count) && scratch_count >= reduce_scratch_size);

template <class Kernel, class Queue>
static workload make(const std::string& name, Kernel* kernel, Queue queue, int batch = 5) {
  return {name, reinterpret_cast<const void*>(kernel), queue, batch};
}

// These calls are short, so they are timed in longer batches. rows.py has the same length.
template <class T>
static void add_rows(std::vector<workload>& all, const std::string& type, cuguard::span<const T> values, inputs& in) {
  const cuguard::span<T> results(reinterpret_cast<T*>(in.out.data()), count);
  for (const auto& [down, across] : {std::pair(32768, 1024), std::pair(16384, 4096), std::pair(4096, 32768)}) {
    const std::string ending = "/" + type + "/" + std::to_string(down) + "x" + std::to_string(across);
    const cuguard::strided<const T, 2> from(values, {down, across});
    const cuguard::strided<T, 2> to(results, {down, across});
    const auto weight = values.subspan(0, across);
    all.push_back(make("softmax" + ending, softmax_kernel<T, uint4, true>, [=] { softmax<T>(from, to, 0); }, 20));
    all.push_back(
        make("rmsnorm" + ending, rmsnorm_kernel<T, uint4, true>, [=] { rmsnorm<T>(from, weight, to, 0, 1e-5f); }, 20));
  }
}

std::vector<workload> WORKLOADS(inputs& in) {
  const cuguard::span<const float> a = in.a, b = in.b;
  const cuguard::span<float> out = in.out, scratch = in.scratch;
  const cuguard::span<const int> permutation = in.permutation, offsets = in.offsets, band = in.band;
  const cuguard::span<unsigned long long> counts = in.counts;
  const cuguard::span<unsigned> states = cuguard::view_as<unsigned>(out.subspan(0, count / 16));
  constexpr std::size_t side = product_side, sparse_rows = count / row_length;
  const auto slice = sliced_job_kernel<unsigned, sliced_job_step>;
  std::vector<workload> all{
      make("elementwise", elementwise_kernel<float, 4, elementwise_add>, [=] { elementwise<float>(a, b, out, 0); }),
      make("reduce", reduce_kernel<float, 4, reduce_add>, [=] { reduce<float>(a, out, scratch, 0); }),
      make("scan", scan_kernel<float, scan_add>, [=] { scan<float>(a, out, scratch, 0); }),
      make("histogram", histogram_kernel<float, histogram_even_bins<float>>,
           [=] { histogram<float>(a, counts, 0, histogram_even_bins<float>(0, 1, 256)); }),
      make("gather", gather_kernel<float, int>, [=] { gather<float, int>(a, permutation, out, 0); }),
      make("scatter", scatter_kernel<float, int>, [=] { scatter<float, int>(a, permutation, out, 0); }),
      make("transpose", transpose_kernel<float>,
           [=] { transpose<float>({a, rows, columns}, {out, columns, rows}, 0); }),
      make("stencil", stencil_kernel<float, stencil_diffuse>,
           [=] { stencil<float>({a, rows, columns}, {out, rows, columns}, 0); }),
      make("matmul", matmul_kernel<float>,
           [=] { matmul<float>({a, side, side}, {b, side, side}, {out, side, side}, 0); }),
      make("spmv", spmv_kernel<float, int, int>,
           [=] { spmv<float, int, int>(offsets, band, a, b.subspan(0, sparse_rows), out.subspan(0, sparse_rows), 0); }),
      make("sliced-job", slice, [=] { cuguard::launch(slice, {cuguard::over(states.size())}, states, 1000, {}); }),
  };
  add_rows<__nv_bfloat16>(all, "bf16", in.bfloats, in);
  add_rows<__half>(all, "half", in.halves, in);
  return all;
}
