// Work that waits for the host. It runs during the call that queues it, so it can hang where a GPU would go on.
#include <sys/wait.h>
#include <unistd.h>

#include <mutex>
#include <thread>

#include "cases.cuh"

std::mutex turn;

void take_turn(void*) { const std::lock_guard<std::mutex> own(turn); }       // @takes_turn
void read_input(cudaStream_t, cudaError_t, void*) { (void)std::getchar(); }  // @reads_input

__global__ void wait_for_flag(int* flag) {
  while (atomicAdd(flag, 0) == 0) continue;  // @spins
}

void hold_mutex(bool is_held) {
  std::unique_lock<std::mutex> own(turn);
  if (!is_held) own.unlock();
  cudaLaunchHostFunc(nullptr, take_turn, nullptr);
}

// The flag is set when the program's input ends, if `is_late`.
void set_flag(bool is_late) {
  int* flag;
  cudaMallocHost(&flag, sizeof *flag);
  *flag = !is_late;
  std::thread setter([=] { (void)(is_late && std::getchar()), __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST); });
  wait_for_flag<<<1, 1>>>(flag);  // @launch
  setter.join();
}

// A child can use CUDA only if its parent has not.
void launch_in_child(bool is_after_use) {
  if (is_after_use) cudaFree(nullptr);
  if (fork() != 0) return void(wait(nullptr));
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

const test_case cases[] = {
    {"fork", launch_in_child},
    {"mutex", hold_mutex},
    {"slow", [](bool) { cudaStreamAddCallback(nullptr, read_input, nullptr, 0); }},
    {"flag", set_flag},
};

int main(int, char** arguments) { return run_case(cases, arguments); }
