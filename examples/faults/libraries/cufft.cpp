#include <cuguard/api/cufft.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  auto plan = cuguard::owned::cufftCreate();
  std::size_t bytes = 0;
  if (made == mistake::in_wrapper) checked::cufftMakePlan1d(plan, -8, CUFFT_C2C, 1, &bytes);      // @cufft_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(cufftMakePlan1d(plan, -8, CUFFT_C2C, 1, &bytes));  // @cufft_macro
  checked::cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes);

  // A plan is a number, and the library knows when it is gone.
  const cufftHandle number = plan;
  checked::cufftGetSize(number, &bytes);
  plan.reset();
  EXPECT(!plan && cufftGetSize(number, &bytes) == CUFFT_INVALID_PLAN);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
