#pragma once

#include <cuguard/check.hpp>

#include "scenario.hpp"

// Prints the report of an error that escapes. Exits with 1 for an error, and 2 for a fatal_error.
inline int run_guarded(int argc, char** argv, std::initializer_list<scenario> scenarios) {
  try {
    return run_scenario(argc, argv, scenarios);
  } catch (const cuguard::fatal_error& failure) {
    std::puts(failure.what());
    return 2;
  } catch (const cuguard::error& failure) {
    std::puts(failure.what());
    return 1;
  }
}

// The error that `body` must throw, for a look at its fields.
template <class Body>
cuguard::error error_from(Body body) {
  try {
    body();
  } catch (const cuguard::error& failure) {
    return failure;
  }
  std::puts("expected a cuguard::error");
  std::exit(9);
}
