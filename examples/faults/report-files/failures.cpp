// Failures for CUGUARD_REPORT to write. They are handed their statuses, so none needs a GPU.
#include <atomic>
#include <thread>
#include <vector>

#include "guarded_scenario.hpp"

static void several() {
  (void)CUGUARD_TRY(cudaErrorInvalidPitchValue);
  CUGUARD_CHECK_ALLOW(cudaErrorNotReady, cudaErrorNotReady);
  error_from([] { CUGUARD_CHECK(cudaErrorIllegalAddress); });
}

static void flood() {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int round = 0; round < 1000; ++round) (void)CUGUARD_TRY(cudaErrorInvalidPitchValue);
    });
  }
  for (std::thread& each : threads) each.join();
  several();
}

static void fill_file() {
  for (int round = 0; round < 10'000; ++round) {
    error_from([] { CUGUARD_CHECK(cudaErrorInvalidPitchValue); });
    (void)CUGUARD_TRY(cudaErrorInvalidPitchValue);
  }
  error_from([] { CUGUARD_CHECK(cudaErrorInvalidSymbol); });
  (void)CUGUARD_TRY(cudaErrorInvalidPitchValue);
  (void)CUGUARD_TRY(cudaErrorInvalidTexture);
}

static void uncaught_in_threads() {
  std::atomic<int> ready{0};
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&ready] {
      for (++ready; ready < 4;) std::this_thread::yield();
      CUGUARD_CHECK(cudaErrorIllegalAddress);
    });
  }
  for (std::thread& each : threads) each.join();
}

static void odd_name();

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"several", several},
                      {"flood", flood},
                      {"full", fill_file},
                      {"uncaught", uncaught_in_threads},
                      {"odd-name", odd_name},
                      {"healthy", [] { CUGUARD_CHECK(cudaSuccess); }}});
}

// UTF-8, then Latin-1, an encoded surrogate, and half a character.
#line 7 "a \"b\"\\c\t\303\251\360\237\231\202 \351 \355\240\200 \342\202"
static void odd_name() { (void)CUGUARD_TRY(cudaErrorInvalidPitchValue); }
