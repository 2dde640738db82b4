// A hand-written check that evaluates its argument again for the message, and so reports the wrong status.
#include "scenario.hpp"

#define CHECK(call) \
  if ((call) != cudaSuccess) std::printf("failed with %s\n", cudaGetErrorName(call))

static int calls = 0;

static void fault() { CHECK(calls++ % 2 ? cudaSuccess : cudaErrorInvalidValue); }

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
