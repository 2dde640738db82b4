// Reads the suspects of a report from its facts.
#pragma once

#include <cuguard/check.hpp>
#include <string>
#include <vector>

struct suspect {
  std::string label, kernel, arguments, stream;
  int line, count;
};

inline std::vector<suspect> suspects_of(const cuguard::error& failure) {
  std::vector<suspect> all;
  for (int i = 0, count = std::atoi(failure.fact("suspects").c_str()); i < count; ++i) {
    const auto fact = [&](const char* name) {
      return failure.fact(("suspect." + std::to_string(i) + "." + name).c_str());
    };
    all.push_back({fact("label"), fact("kernel"), fact("arguments"), fact("stream"), std::atoi(fact("line").c_str()),
                   std::atoi(fact("count").c_str())});
  }
  return all;
}
