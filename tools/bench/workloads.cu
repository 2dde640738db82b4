#include "elementwise.cuh"
#include "gather.cuh"
#include "histogram.cuh"
#include "matmul.cuh"
#include "reduce.cuh"
#include "scan.cuh"
#include "scatter.cuh"
#include "sliced_job.cuh"
#include "spmv.cuh"
#include "stencil.cuh"
#include "transpose.cuh"
#include "workloads.hpp"

template <class Kernel, class Queue>
static workload make(const char* name, Kernel* kernel, Queue queue) {
  return {name, reinterpret_cast<const void*>(kernel), queue};
}

std::vector<workload> WORKLOADS(inputs& in) {
  const cuguard::span<const float> a = in.a, b = in.b;
  const cuguard::span<float> out = in.out, scratch = in.scratch;
  const cuguard::span<const int> permutation = in.permutation, offsets = in.offsets, band = in.band;
  const cuguard::span<unsigned long long> counts = in.counts;
  const cuguard::span<unsigned> states = cuguard::view_as<unsigned>(out.subspan(0, count / 16));
  constexpr std::size_t side = product_side, sparse_rows = count / row_length;
  const auto slice = sliced_job_kernel<unsigned, sliced_job_step>;
  return {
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
}
