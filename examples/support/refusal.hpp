#pragma once

#include <string>

#include "guarded_scenario.hpp"

// Expects an expression to throw, with `text` as the whole second line of a report that names this line.
#define EXPECT_REFUSED(text, ...) expect_refused(error_from([&] { (void)(__VA_ARGS__); }), text, __LINE__)

inline void expect_refused(const cuguard::error& failure, const std::string& text, int line) {
  const std::string report = failure.what();
  if (report.find("\n  " + text + "\n") != std::string::npos && failure.location().line == line) return;
  std::printf("line %d: expected \"%s\" in\n%s\n", line, text.c_str(), failure.what());
  std::exit(9);
}
