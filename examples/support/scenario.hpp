// The main function of every example. A program holds a mistake in several forms, and their healthy twins; its one
// argument says which to run. The plain CUDA programs use this too, so it does not include cuguard.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

// Unlike assert, this survives NDEBUG.
#define EXPECT(...) \
  ((__VA_ARGS__) ? (void)0 : (std::printf("line %d: expected %s\n", __LINE__, #__VA_ARGS__), std::exit(9)))

struct scenario {
  const char* name;
  void (*run)();
};

inline int run_scenario(int argc, char** argv, std::initializer_list<scenario> scenarios) {
  for (const scenario& each : scenarios) {
    if (argc == 2 && std::strcmp(argv[1], each.name) == 0) {
      each.run();
      std::puts("finished");
      return 0;
    }
  }
  std::fprintf(stderr, "usage: %s SCENARIO, which is one of:", argv[0]);
  for (const scenario& each : scenarios) std::fprintf(stderr, " %s", each.name);
  std::fprintf(stderr, "\n");
  return 64;
}
