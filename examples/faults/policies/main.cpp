#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

#define DECLARE(policy)               \
  namespace policy {                  \
  void bad_call();                    \
  void bad_index(cuguard::span<int>); \
  void bad_count();                   \
  }
DECLARE(throwing)
DECLARE(aborting)
DECLARE(handling)
DECLARE(without_exceptions)

static bool handler_returns = false;

void cuguard::on_failure(const cuguard::error& failure) {
  std::printf("handled %s at %s:%d\n", failure.status().name, failure.location().file, failure.location().line);
  if (!handler_returns) std::exit(3);
}

static int numbers[2];

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"throw", throwing::bad_call},
                      {"throw-index", [] { throwing::bad_index({numbers, 2}); }},
                      {"abort", aborting::bad_call},
                      {"abort-index", [] { aborting::bad_index({numbers, 2}); }},
                      {"handler", handling::bad_count},
                      {"handler-returns", [] { handler_returns = true, handling::bad_call(); }},
                      {"no-exceptions", without_exceptions::bad_count}});
}
