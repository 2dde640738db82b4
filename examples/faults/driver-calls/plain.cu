#include "scenario.hpp"

static void fault() { std::puts(cudaGetErrorName(cudaFree(nullptr))); }

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
