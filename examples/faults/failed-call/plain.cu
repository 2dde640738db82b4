#include "scenario.hpp"

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"fault", [] { cudaSetDevice(99); }}});
}
