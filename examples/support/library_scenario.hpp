#pragma once

#include "guarded_scenario.hpp"

// A library's program is one function. It makes its mistake through a wrapper, through the macro, or not at all.
enum class mistake { none, in_wrapper, in_macro };

template <void (*Body)(mistake)>
int run_library(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"healthy", [] { Body(mistake::none); }},
                      {"wrapper", [] { Body(mistake::in_wrapper); }},
                      {"macro", [] { Body(mistake::in_macro); }}});
}
