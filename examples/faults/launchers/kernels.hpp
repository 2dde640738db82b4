// What the kernels and their callers share.
#pragma once

namespace image {
using pixel_count = unsigned short;
constexpr float unit_gain = 1;

struct tone {
  float gain, bias;
};
}  // namespace image

struct node;  // only the kernels' file knows what is inside

using operation = float (*)(float value);
operation halving();
