#pragma once

#include <cuguard/cuguard.cuh>

// Each part launches a kernel of this one signature, so that their copies of cuguard::launch have the same symbol.
extern "C" __attribute__((visibility("default"))) void in_library(float* raw, int index, bool refused);
void in_other_file(cuguard::span<float> values, int index);
