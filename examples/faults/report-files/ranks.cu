// Rank 1 faults. Rank 0 fails later, because of that: its kernel waits for a peer that never answers.
#include <mpi.h>

#include <chrono>
#include <cuguard/cuguard.cuh>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

static void step(bool is_healthy) {
  int rank = 0, failed = 0, any_failed = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto& stream = *new cuguard::stream;
  try {
    cuguard::launch(dawdle, {cuguard::over(1), stream}, rank == 1 && !is_healthy ? wild : nullptr, 1);
    stream.synchronize();
  } catch (const cuguard::fatal_error&) {
    failed = 1;
  }
  MPI_Allreduce(&failed, &any_failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  if (failed) return;
  cuguard::launch(dawdle, {cuguard::over(1), stream}, nullptr, any_failed ? 1000 : 0);
  stream.synchronize(std::chrono::milliseconds(any_failed ? 100 : 20'000));
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"fault", [] { step(false); }}, {"healthy", [] { step(true); }}});
}
