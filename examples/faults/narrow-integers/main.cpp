// An argument that does not fit its parameter is refused before CUDA is used, so these need no GPU.
#include <cstdint>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

template <class Parameter, class Value>
static bool is_refused(Value value) {
  void (*const kernel)(Parameter) = [](Parameter) {};
  const cuguard::result launched = cuguard::try_launch(kernel, {cuguard::over(0)}, value);
  return !launched && launched.error().kind() == cuguard::error_kind::bad_argument;
}

static void bytes() {
  EXPECT(is_refused<std::uint8_t>(300) && is_refused<std::uint8_t>(-1) && !is_refused<std::uint8_t>(255));
  EXPECT(is_refused<std::int8_t>(128) && is_refused<std::int8_t>(-129) && !is_refused<std::int8_t>(-128));
  EXPECT(is_refused<char>(256) && !is_refused<char>('a') && !is_refused<bool>(300));
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"bytes", bytes}}); }
