// A warp's shuffles, votes, matches and reductions. Each is defined by a function that computes one lane's result from
// the inputs of all the lanes that take part.
#pragma once

#include <type_traits>

#include "barriers.hpp"
#include "bits.hpp"

#define __activemask() cuda_on_cpu::find_active_lanes(CUDA_ON_CPU_UNIQUE)

CUDA_ON_CPU_BEGIN

// The result of a shuffle: the source lane's input, or all ones if that lane takes no part.
inline word from_source(const lane_group& group, const thread& own) noexcept {
  return group.members >> own.source & 1 ? group.lanes[own.source].lane_input : ~word{0};
}

// The mask of the lanes whose input equals `value`.
inline word lanes_with_input(const lane_group& group, word value) noexcept {
  unsigned found = 0;
  for (const unsigned lane : lanes_of{group.members}) found |= unsigned{group.lanes[lane].lane_input == value} << lane;
  return found;
}

inline word voters(const lane_group& group, const thread&) noexcept { return lanes_with_input(group, 1); }

inline word equals(const lane_group& group, const thread& own) noexcept {
  return lanes_with_input(group, own.lane_input);
}

inline word all_equal(const lane_group& group, const thread& own) noexcept {
  return equals(group, own) == group.members;
}

// Lanes meet only if they wait in the same instance of this variable. The second argument tells apart operations that
// share a result function.
template <auto Result, int = 0>
inline constexpr warp_operation operation{Result};
inline constexpr warp_operation syncwarp_operation{from_source, true};

// The promoted type in which a T passes between lanes. Only arithmetic types of up to 8 bytes have one.
template <class T>
using lane_value = std::enable_if_t<std::is_arithmetic_v<decltype(+T{})> && sizeof(T) <= 8, decltype(+T{})>;

enum direction { to_lane, upward, downward, across };

template <direction Way, class T>
T shuffle(unsigned mask, T value, unsigned operand, int width, const place& at) noexcept {
  const unsigned lane = current_thread_number(at) % warp_size, span = static_cast<unsigned>(width);
  if (span == 0 || span > warp_size || (span & (span - 1)) != 0)
    stop_grid({cudaErrorLaunchFailure,
               false,
               at,
               "a shuffle's width must be a power of two up to 32, not {width}",
               1,
               {span}});
  const unsigned first = lane / span * span, step = operand % warp_size;
  const unsigned source = Way == to_lane    ? first + step % span
                          : Way == upward   ? (lane - first >= step ? lane - step : lane)
                          : Way == downward ? lane + step
                                            : lane ^ step;
  return with_bits_of<T>(run_warp_operation(operation<from_source, Way>, mask, at, with_bits_of<word>(value),
                                            source < first + span ? source : lane));
}

enum fold { sum_of, least_of, greatest_of, and_of, or_of, xor_of };

// The result of a reduction over the inputs of all the lanes that take part.
template <fold How, class T>
word folded(const lane_group& group, const thread& own) noexcept {
  T result = static_cast<T>(own.lane_input);
  for (const unsigned lane : lanes_of{group.members}) {
    if (group.lanes + lane == &own) continue;
    const auto next = static_cast<T>(group.lanes[lane].lane_input);
    if (How == sum_of) (void)__builtin_add_overflow(result, next, &result);
    if (How == least_of ? next < result : How == greatest_of && next > result) result = next;
    if (How == and_of) result &= next;
    if (How == or_of) result |= next;
    if (How == xor_of) result ^= next;
  }
  return static_cast<word>(result);
}

namespace api {

inline void __syncwarp(unsigned mask = ~0u, const place& at = place::here()) noexcept {
  run_warp_operation(syncwarp_operation, mask, at, 0);
}

#define CUDA_ON_CPU_SHUFFLE(name, way, Operand)                                      \
  template <class T>                                                                 \
  lane_value<T> name(unsigned mask, T value, Operand operand, int width = warp_size, \
                     const place& at = place::here()) noexcept {                     \
    return shuffle<way>(mask, +value, static_cast<unsigned>(operand), width, at);    \
  }

CUDA_ON_CPU_SHUFFLE(__shfl_sync, to_lane, int)
CUDA_ON_CPU_SHUFFLE(__shfl_up_sync, upward, unsigned)
CUDA_ON_CPU_SHUFFLE(__shfl_down_sync, downward, unsigned)
CUDA_ON_CPU_SHUFFLE(__shfl_xor_sync, across, int)
#undef CUDA_ON_CPU_SHUFFLE

inline unsigned __ballot_sync(unsigned mask, int predicate, const place& at = place::here()) noexcept {
  return static_cast<unsigned>(run_warp_operation(operation<voters>, mask, at, predicate != 0));
}
inline int __any_sync(unsigned mask, int predicate, const place& at = place::here()) noexcept {
  return run_warp_operation(operation<voters, 1>, mask, at, predicate != 0) != 0;
}
inline int __all_sync(unsigned mask, int predicate, const place& at = place::here()) noexcept {
  return run_warp_operation(operation<voters, 2>, mask, at, predicate == 0) == 0;
}
inline int __uni_sync(unsigned mask, int predicate, const place& at = place::here()) noexcept {
  return run_warp_operation(operation<all_equal>, mask, at, predicate != 0) != 0;
}

template <class T, class = lane_value<T>>
unsigned __match_any_sync(unsigned mask, T value, const place& at = place::here()) noexcept {
  return static_cast<unsigned>(run_warp_operation(operation<equals>, mask, at, with_bits_of<word>(value)));
}

template <class T, class = lane_value<T>>
unsigned __match_all_sync(unsigned mask, T value, int* are_equal, const place& at = place::here()) noexcept {
  *are_equal = run_warp_operation(operation<all_equal, 1>, mask, at, with_bits_of<word>(value)) != 0;
  return *are_equal ? mask : 0;
}

#define CUDA_ON_CPU_REDUCE(name, how, T)                                                                      \
  template <class = void>                                                                                     \
  T __reduce_##name##_sync(unsigned mask, T value, const place& at = place::here()) noexcept {                \
    return static_cast<T>(run_warp_operation(operation<folded<how, T>>, mask, at, static_cast<word>(value))); \
  }

CUDA_ON_CPU_REDUCE(add, sum_of, int)
CUDA_ON_CPU_REDUCE(add, sum_of, unsigned)
CUDA_ON_CPU_REDUCE(min, least_of, int)
CUDA_ON_CPU_REDUCE(min, least_of, unsigned)
CUDA_ON_CPU_REDUCE(max, greatest_of, int)
CUDA_ON_CPU_REDUCE(max, greatest_of, unsigned)
CUDA_ON_CPU_REDUCE(and, and_of, unsigned)
CUDA_ON_CPU_REDUCE(or, or_of, unsigned)
CUDA_ON_CPU_REDUCE(xor, xor_of, unsigned)
#undef CUDA_ON_CPU_REDUCE

}  // namespace api
CUDA_ON_CPU_END
