// The host compiler builds this file.
#include <cuguard/kernels/kernels.hpp>

#include "guarded_scenario.hpp"

namespace kernels = cuguard::kernels;

static void forms() {
  cuguard::pinned_buffer<float> result(1);
  float* const out = result.data();
  const cuguard::stream stream;
  const cuguard::launch_config one{cuguard::grid(1), cuguard::block(1), stream};
  const auto stored = [&] { return stream.synchronize(), *out; };

  EXPECT((kernels::store(one, out, 0), stored()) == 1);
  EXPECT((kernels::store(one, out, 0L), stored()) == 2);
  EXPECT((kernels::c_linkage(one, out), stored()) == 64);
  EXPECT((kernels::c_linkage(one, out, std::size_t{7}), stored()) == 7);
  EXPECT((kernels::aliased(one, out), stored()) == 3);
  EXPECT((kernels::image::apply(one, out, {2, 1}, 10), stored()) == 21);
  EXPECT((kernels::call(one, out, halving()), stored()) == 4.5f);
  EXPECT((kernels::internal(one, out), stored()) == 4);
  EXPECT((kernels::unnamed(one, out), stored()) == 5);
  EXPECT((kernels::step(one, out, 2), stored()) == 12);
  EXPECT((kernels::step<double, 20>(one, out), stored()) == 21);
  EXPECT((kernels::sum(one, out, 1, 0.5f), stored()) == 1.5f);
}

static void scale(int threads, int shift) {
  cuguard::pinned_buffer<float> from(100), to(100);
  for (int i = 0; i < 100; ++i) from[i] = static_cast<float>(i);
  const cuguard::stream stream;
  kernels::scale({cuguard::over(100), cuguard::block(threads), stream}, 2.5f, from, to, shift);  // @launch
  stream.synchronize();                                                                          // @wait
  EXPECT(to[98] == 245);
}

static void stage(int at) {
  cuguard::pinned_buffer<float> out(1);
  kernels::stage({cuguard::grid(1), cuguard::block(1)}, out.data(), at);
  cuguard::synchronize(nullptr);
  EXPECT(out[0] == 6);
}

static void too_wide() {
  kernels::c_linkage({cuguard::over(1)}, nullptr, std::size_t{3} << 30);  // @wide
}

static void negative() {
  const cuguard::error failure = error_from([] { kernels::image::apply({cuguard::over(1)}, nullptr, {}, -1); });
  EXPECT(failure.kind() == cuguard::error_kind::bad_argument && failure.fact("kernel") == "image::apply");
  EXPECT(failure.fact("parameter") == "count" && failure.fact("value") == "-1");
  // The view chooses between these overloads, so the integer can be checked.
  EXPECT(error_from([] { kernels::fill({cuguard::over(1)}, cuguard::span<float>(), 300); }).fact("value") == "300");
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"forms", forms},
                      {"healthy", [] { scale(64, 0), stage(3); }},
                      {"shared", [] { stage(4); }},
                      {"refused", [] { scale(2048, 0); }},
                      {"overrun", [] { scale(64, 1); }},
                      {"too-wide", too_wide},
                      {"negative", negative}});
}
