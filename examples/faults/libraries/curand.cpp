#include <cuguard/api/curand.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto generator = cuguard::owned::curandCreateGeneratorHost(CURAND_RNG_PSEUDO_DEFAULT);
  float out[4] = {};
  if (made == mistake::in_wrapper) checked::curandGenerateNormal(generator, out, 3, 9, 0.5f);      // @curand_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(curandGenerateNormal(generator, out, 3, 9, 0.5f));  // @curand_macro
  checked::curandGenerateNormal(generator, out, 4, 9, 0.5f);
  EXPECT(out[3] > 4 && out[3] < 14);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
