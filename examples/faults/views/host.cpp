// Views in a file that the host compiler builds.
#include <climits>
#include <cuguard/cuguard.cuh>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::pitch_bytes;
using cuguard::pitch_elements;
using cuguard::span;
using cuguard::span2d;
using cuguard::span3d;

template <class Body>
static bool throws(Body body) {
  try {
    body();
    return false;
  } catch (const cuguard::error&) {
    return true;
  }
}

// Against a model in plain arithmetic: a view is refused exactly when it would leave its parent, and an element is
// where the model says, or refused.
static void seeded() {
  std::mt19937 random(1);
  const auto pick = [&](int least, int most) { return std::uniform_int_distribution<int>(least, most)(random); };
  std::vector<int> memory(200);
  int reached = 0, refused = 0;
  for (int round = 0; round < 20'000; ++round) {
    const int size = pick(100, 200), whole[] = {pick(0, 4), pick(0, 5), pick(0, 6)};
    const int pitch = whole[2] + pick(0, 2), plane_pitch = whole[1] * pitch + pick(0, 3);
    const bool is_empty = whole[0] * whole[1] * whole[2] == 0;
    const bool fits = is_empty || (whole[0] - 1) * plane_pitch + (whole[1] - 1) * pitch + whole[2] <= size;
    span3d<int> box;
    EXPECT(fits != throws([&] {
             box = {span(memory).subspan(0, size), whole[0], whole[1], whole[2], pitch_bytes(4 * pitch),
                    pitch_elements(plane_pitch)};
           }));
    if (!fits) continue;

    const bool is_tile = pick(0, 1) == 1;
    int first[3], count[3], extent[3], at[3];
    bool is_part = true, is_element = true;
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = pick(0, 9) == 0 ? pick(-1, whole[axis] + 1) : pick(0, whole[axis] / 2);
      count[axis] = pick(0, 19) == 0 ? -1 : pick(1, 3);
      extent[axis] = is_tile ? std::min(count[axis], whole[axis] - first[axis]) : count[axis];
      at[axis] = pick(0, 9) == 0 ? -1 : pick(0, 1);
      is_part &= first[axis] >= 0 && extent[axis] >= 0 && first[axis] + extent[axis] <= whole[axis];
      is_element &= at[axis] >= 0 && at[axis] < extent[axis];
    }
    span3d<int> part;
    EXPECT(is_part != throws([&] {
             part = is_tile ? box.tile(first[0], first[1], first[2], count[0], count[1], count[2])
                            : box.subspan(first[0], first[1], first[2], count[0], count[1], count[2]);
           }));
    if (!is_part) continue;
    const int* found = nullptr;
    EXPECT(part.contains(at[0], at[1], at[2]) == is_element);
    EXPECT(is_element != throws([&] { found = &part(at[0], at[1], at[2]); }));
    ++(is_element ? reached : refused);
    if (!is_element) continue;
    EXPECT(found - memory.data() == (first[0] + at[0]) * plane_pitch + (first[1] + at[1]) * pitch + first[2] + at[2]);
    EXPECT(found == &part.plane(at[0]).row(at[1])[at[2]]);
  }
  EXPECT(reached > 500 && refused > 500);
}

// No product or sum may wrap into something that fits.
static void overflow() {
  int elements[8] = {};
  const span all(elements);
  const unsigned long long half = 1ull << 63, root = 1ull << 32;
  EXPECT(throws([&] { all.subspan(4, ULLONG_MAX - 1); }) && throws([&] { all.subspan(ULLONG_MAX, 2); }));
  EXPECT(throws([&] { all.subspan(9); }) && all.subspan(8).empty() && all.tile(6, ULLONG_MAX).size() == 2);
  EXPECT(throws([&] { span2d<int>(all, root + 1, root / 4); }) && throws([&] { span2d<int>(all, 1, half / 2 + 1); }));
  EXPECT(throws([&] { span2d<int>(all, 3, 1, pitch_bytes(half)); }) && throws([&] { span2d<int>(all, -1, 0); }));
  EXPECT(throws([&] { span2d<int>(elements + 0, 2, -2); }) && throws([&] { span3d<int>(all, root, root, 1); }));
  EXPECT(throws([&] { span3d<int>(all, 2, 2, 2, {}, pitch_elements(3)); }) && span3d<int>(all, 2, 2, 2).size() == 8);
  EXPECT(throws([&] { span2d(elements, 3, 3); }) && span2d(elements, 4, 2).rows() == 4);
  EXPECT(throws([&] { span<int>(elements, 9); }) && span(elements, 8).size() == 8 && span<int>(nullptr, 0).empty());
  EXPECT(throws([&] { span<int>(all.data(), -5); }) && throws([&] { span<int>(all.data(), std::size_t{0} - 5); }));
  EXPECT(all[INT_MIN + INT_MAX + 8] == 0 && throws([&] { all[LLONG_MIN]; }) && throws([&] { all[root]; }));
}

static void arrays_and_packets() {
  cuguard::array<int, 2, 3> table{1, 2, 3, 4, 5, 6};
  cuguard::array<int, 2, 2, 2> cube{};
  cube(1, 0, 1) = table(1, 0);
  EXPECT(cube.detail_elements[1][0][1] == 4 && table.view().row(1)[2] == 6 && sizeof table == 24);
  EXPECT(throws([&] { table(0, 3); }) && throws([&] { cube(2, 0, 0); }) && throws([&] { table(-1, 0); }));

  const cuguard::array<int, 3> row{1, 2, 3};
  EXPECT(std::accumulate(row.begin(), row.end(), 0) == 6 && span(row).data() == row.data());

  using packet = cuguard::packet<short>;
  alignas(16) short numbers[3][24];
  std::iota(&numbers[0][0], &numbers[0][0] + 24, short{0});
  const span2d matrix(numbers);
  const auto wide = cuguard::view_as_truncated<packet>(matrix.subspan(0, 8, 3, 15));
  EXPECT(alignof(packet) == 16 && wide.rows() == 3 && wide.columns() == 1 && wide(0, 0)[7] == 15);
  EXPECT(cuguard::packet<float3>::size() == 1 && !cuguard::is_aligned_for<packet>(matrix.subspan(0, 1, 1, 8)));
  EXPECT(throws([&] { cuguard::view_as_truncated<packet>(span2d(numbers[0], 2, 9)); }));
  EXPECT(throws([&] { cuguard::view_as<packet>(matrix.subspan(0, 8, 3, 15)); }));
  EXPECT(throws([&] { cuguard::view_as<packet>(matrix.row(0).subspan(0, 23)); }));
  EXPECT(cuguard::view_as<packet>(matrix).columns() == 3 && cuguard::view_as<packet>(matrix.row(0)).size() == 3);
}

static void atomics() {
  double cells[2] = {};
  const auto work = [view = span(cells)] {
    for (int i = 0; i < 20'000; ++i) cuguard::atomic_max(view[1], cuguard::atomic_add(view[0], 1));
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT(cells[0] == 40'000 && cells[1] == 39'999);
}

static void modes() {
  std::vector<int> values{1, 2};
  const span<int> first = span(values).subspan(0, 1);
  EXPECT(first.unguarded()[1] == 2 && throws([&] { span<int>(first.unguarded())[1]; }));
  EXPECT(throws([&] { span<int, cuguard::guard_mode::skip>{first}[1]; }));
}

static void bad_pitch() {
  float elements[16];
  span2d<float>(elements, 2, 5, pitch_bytes(8));  // @pitch
}

static void requirement() {
  enum class colour : signed char { red = -2 };
  EXPECT(cuguard::require(true, "not shown") && cuguard::require(true));
  cuguard::require(false, "{ a } is {}, and {b}", colour::red, 0.25, static_cast<int*>(nullptr));  // @host_require
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"seeded", seeded},
                      {"overflow", overflow},
                      {"arrays", arrays_and_packets},
                      {"atomics", atomics},
                      {"modes", modes},
                      {"pitch", bad_pitch},
                      {"require", requirement}});
}
