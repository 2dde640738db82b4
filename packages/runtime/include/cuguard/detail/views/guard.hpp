// The one test that every view, array and requirement goes through.
#pragma once

#include "../../views/guard_mode.hpp"
#include "../base/half.hpp"
#include "../base/integer.hpp"
#include "fault_writer.cuh"
#include "file_token.hpp"
#include "host_guard.hpp"

#if CUGUARD_DETAIL_HAS_GPU
#include "gpu_guards.cuh"
#else
#include "cpu_guards.hpp"
#endif

CUGUARD_DETAIL_BEGIN
namespace detail {

// A number or a pointer that a failed guard reports, as 64 bits and the form in which to print them.
struct report_value {
  report_value() = default;
  CUGUARD_DETAIL_INLINE report_value(integer value) noexcept
      : bits(value.bits), form(value.is_signed ? value_form::signed_number : value_form::unsigned_number) {}

  template <class Value>
  CUGUARD_DETAIL_INLINE report_value(const Value& value) noexcept {
    if constexpr (std::is_pointer_v<Value>) {
      bits = reinterpret_cast<std::uintptr_t>(value);
      form = value_form::address;
    } else if constexpr (std::is_enum_v<Value>) {
      *this = integer(static_cast<std::underlying_type_t<Value>>(value));
    } else if constexpr (std::is_integral_v<Value>) {
      *this = integer(value);
    } else if constexpr (is_half<Value>) {
      *this = report_value(half_to_float(value));
    } else {
      static_assert(std::is_constructible_v<double, Value>, "a report can show numbers, enumerations and pointers");
      const auto number = static_cast<double>(value);
      CUGUARD_DETAIL_MEMCPY(&bits, &number, sizeof bits);
      form = value_form::real;
    }
  }

  unsigned long long bits = 0;
  value_form form = value_form::unsigned_number;
};

// Packs the values that a failed guard reports, each with the form in which to print it.
template <class... Values>
CUGUARD_DETAIL_INLINE violation violation_of(violation_kind kind, axis along, const Values&... values) noexcept {
  const report_value all[value_capacity] = {report_value(values)...};
  const auto forms = static_cast<unsigned>(all[0].form) | static_cast<unsigned>(all[1].form) << 2 |
                     static_cast<unsigned>(all[2].form) << 4 | static_cast<unsigned>(all[3].form) << 6;
  return {violation_type::of(kind, along, sizeof...(Values), forms),
          {all[0].bits, all[1].bits, all[2].bits, all[3].bits}};
}

// The mode for a guard that has no access to skip, because it hands out a plain pointer.
template <guard_mode Mode>
constexpr guard_mode never_skipping = Mode == guard_mode::skip ? guard_mode::stop : Mode;

// Returns true if `condition` holds or guards are off. Otherwise it reports `message` with `values`: the host raises a
// failure, and a kernel stops, or gets false if it skips.
template <guard_mode Mode, class... Values>
CUGUARD_DETAIL_GUARDED bool guard(bool condition, [[maybe_unused]] guard_token token, violation_kind kind, axis along,
                                  const call_site& at, const char* message, const Values&... values) {
  if (Mode == guard_mode::off || __builtin_expect(condition, 1)) return true;
  if constexpr (Mode != guard_mode::off)
    report_violation<Mode>(token, violation_of(kind, along, values...), message, at);
  if constexpr (Mode == guard_mode::stop) end_stopped_thread();
  return false;
}

template <guard_mode Mode>
CUGUARD_DETAIL_GUARDED bool guard_index(guard_token token, axis along, const located_index& index, std::size_t size) {
#ifdef __CUDA_ARCH__
  // nvcc does not know how large a block can be. Told so, it drops many guards on arrays that threads index.
  if constexpr (Mode != guard_mode::off) __builtin_assume(threadIdx.x < 1024);
#endif
  return guard<Mode>(index.value.bits < size, token, violation_kind::bad_index, along, index.at,
                     "index {index}, size {size}", index.value, size);
}

// Whether a subrange must be entirely in range, as for subspan, or may be cut short, as for tile.
enum class fit { whole, clipped };

// Guards the range of `count` elements from `first` on. With fit::clipped, it lowers `count` to what fits in `size`.
template <guard_mode Mode>
CUGUARD_DETAIL_GUARDED bool guard_range(guard_token token, axis along, fit wanted, const located_index& first,
                                        integer& count, std::size_t size) {
  const std::size_t rest = size - first.value.bits;
  const bool is_part = first.value.bits <= size && (wanted == fit::whole ? count.bits <= rest : !count.negative());
  if (!guard<Mode>(is_part, token, violation_kind::bad_index, along, first.at,
                   "index {index}, count {count}, size {size}", first.value, count, size)) {
    return false;
  }
  if (wanted == fit::clipped && count.bits > rest) count.bits = rest;
  return true;
}

// Returns elements[index], or a dummy element if the guard has failed and the access is skipped.
template <guard_mode Mode, class T>
CUGUARD_DETAIL_INLINE T& element_or_dummy([[maybe_unused]] bool in_range, T* elements, std::size_t index) noexcept {
  if constexpr (Mode == guard_mode::skip) {
    if (!in_range) return skipped_element(elements);
  }
  return elements[index];
}

}  // namespace detail
CUGUARD_DETAIL_END
