// The launch record against a simulated device, under ThreadSanitizer.
#include <sys/resource.h>

#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>
#include <thread>

#include "device.hpp"
#include "guarded_scenario.hpp"
#include "suspects.hpp"

using cuguard::block;
using cuguard::grid;
using simulated::stream;

static void queue(int on, int count, cuguard::source_location where = cuguard::source_location::current()) {
  for (int i = 0; i < count; ++i)
    cuguard::launch(simulated::healthy, {grid(1, 1, 1, where), block(1), stream(on)}, i - 2);
}

static void plant(int* pointer = nullptr) {
  cuguard::launch(simulated::faulting, {grid(4), block(8, 8), stream(1)}, pointer);  // @culprit
}

static void wait(int on = 1) {
  cuguard::synchronize(stream(on));  // @wait
}

static void watchdog(bool is_present) {
  simulated::fault = cudaErrorLaunchTimeout;
  simulated::has_watchdog = is_present;
  plant();
  wait();
}

static void peer(int index) {
  plant(simulated::peer_memory + index);
  try {
    wait();
  } catch (const cuguard::error& failure) {
    const bool is_named = std::strstr(failure.what(), "cannot reach");
    EXPECT(failure.fact("suspect.0.unreachable_arguments") == (is_named ? "1" : ""));
    throw;
  }
}

static void overflow() {
  plant();
  for (int round = 0; round < 50; ++round) {
    queue(2, 100);
    wait(2);
  }
  queue(1, 5);  // @later
  wait();
}

// Launches that were overwritten, and then waited for, are no loss.
static void overflow_made_good() {
  queue(2, 5000);
  cuguard::checked::cudaDeviceSynchronize();
  queue(3, 5000);
  wait(3);
  plant();
  wait();
}

static void many_sites() {
  plant();
  for (int line = 1; line <= 300; ++line) queue(1, 2, {"generated.cu", line});
  const cuguard::error failure = error_from([] { wait(); });
  const std::vector<suspect> all = suspects_of(failure);
  EXPECT(all.size() == 301 && all[0].kernel == "simulated::faulting" && all[300].line == 300 &&
         all[300].arguments == "-2 to -1");
  EXPECT(std::strstr(failure.what(), "generated.cu:300,") &&
         std::strstr(failure.what(), "269 earlier suspects are left out"));
}

// The ring turns many times while other threads write it, and at the end they all read it at once.
static void threads() {
  std::vector<std::thread> all;
  for (int on = 1; on <= 8; ++on) {
    all.emplace_back([on] {
      const cuguard::error failure = error_from([on] {
        for (int round = 0;; ++round) {
          queue(on, 50);
          if (on == 1 && round == 100) plant();
          wait(on);
          std::this_thread::yield();
        }
      });
      int culprits = 0;
      for (const suspect& each : suspects_of(failure)) culprits += each.kernel == "simulated::faulting";
      EXPECT(culprits == 1 || failure.fact("overflowed") == "true");
    });
  }
  for (std::thread& each : all) each.join();
}

static void small_file_limit() {
  const rlimit limit{1 << 20, 1 << 20};
  EXPECT(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  plant();
  EXPECT(error_from([] { wait(); }).fact("suspect.0.kernel") == "simulated::faulting");
}

// A wait for the current device says nothing of a scope whose stream is on the other.
static void scope_on_other_device() {
  {
    cuguard::launch_scope scope(stream(simulated::stream_of_device_1));
  }
  {
    cuguard::launch_scope scope(stream(2));
  }
  cuguard::checked::cudaDeviceSynchronize();
  plant();
  const cuguard::error failure = error_from([] { wait(); });
  EXPECT(failure.fact("suspects") == "2" && failure.fact("suspect.0.device") == "1" &&
         failure.fact("suspect.1.device") == "0");
}

// Two GPUs cannot elect one writer for a record in the host's memory, so they must be given different ones.
static void records_of_two_devices() {
  const auto records_for = [](int on) {
    cuguard::launch(simulated::guarded, {grid(1), block(1), stream(on)}, {});
    return simulated::last_token & cuguard::detail::address_bits;
  };
  const std::uintptr_t first = records_for(1), second = records_for(simulated::stream_of_device_1);
  EXPECT(first != 0 && second != 0 && first != second && records_for(2) == first);
}

static void pinned_fence(bool has_one_address) {
  simulated::has_one_address = has_one_address;
  const cuguard::pinned_buffer<int> pinned(1), another(1);
  EXPECT((pinned.data() == simulated::allocated_as_pinned) == !has_one_address);
}

static void healthy() {
  simulated::has_watchdog = true;
  queue(1, 4200);
  wait();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"watchdog", [] { watchdog(true); }},
                      {"no-watchdog", [] { watchdog(false); }},
                      {"peer", [] { peer(1); }},
                      {"reachable-peer", [] { peer(0); }},
                      {"overflow", overflow},
                      {"overflow-made-good", overflow_made_good},
                      {"many-sites", many_sites},
                      {"threads", threads},
                      {"file-limit", small_file_limit},
                      {"other-device", scope_on_other_device},
                      {"two-records", records_of_two_devices},
                      {"one-address", [] { pinned_fence(true); }},
                      {"two-addresses", [] { pinned_fence(false); }},
                      {"healthy", healthy}});
}
