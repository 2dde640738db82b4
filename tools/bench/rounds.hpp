// Times several ways to do one thing, and prints a line for each: its name, and each round's nanoseconds per use.
// Every round runs every way, in a new random order, so that drift favours none.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <vector>

struct way {
  const char* name;
  std::function<void(int)> run_batch;
  std::vector<double> nanoseconds;
};

template <class Use>
way make_way(const char* name, Use use) {
  const auto run_batch = [use](int batch) {
    for (int i = 0; i < batch; ++i) use();
  };
  return {name, run_batch, {}};
}

// `settle` runs after each batch, and is not timed.
template <class Settle>
void time_rounds(std::vector<way> ways, int rounds, int batch, Settle settle, int warm_up_rounds = 20) {
  std::vector<way*> order;
  for (way& each : ways) order.push_back(&each);
  std::mt19937 random(1);
  for (int round = -warm_up_rounds; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (way* each : order) {
      const auto start = std::chrono::steady_clock::now();
      each->run_batch(batch);
      const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
      settle();
      if (round >= 0) each->nanoseconds.push_back(taken.count() / batch);
    }
  }

  for (const way& each : ways) {
    std::printf("%s", each.name);
    for (const double nanoseconds : each.nanoseconds) std::printf("\t%.4f", nanoseconds);
    std::printf("\n");
  }
}
