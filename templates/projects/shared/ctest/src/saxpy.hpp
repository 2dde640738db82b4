#pragma once

#include <cuguard/cuguard.cuh>

// Queues y = a * x + y on `stream`. x needs at least as many elements as y.
void saxpy(float a, cuguard::span<const float> x, cuguard::span<float> y, cudaStream_t stream);
