// What a guard found wrong, in the one form that the host and the device both use.
#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The last two are found by the CPU backend alone.
enum class violation_kind : unsigned char { bad_index, bad_view, bad_requirement, divergence, other_fault };
// The axes of a strided view have numbers, and take the values from `first_numbered` on.
enum class axis : unsigned char { none, column, row, plane, first_numbered };
enum class value_form : unsigned char { unsigned_number, signed_number, real, address };

constexpr unsigned value_capacity = 4;
constexpr unsigned numbered_axis_count = 8;

CUGUARD_DETAIL_INLINE axis numbered_axis(unsigned long long number) noexcept {
  return static_cast<axis>(static_cast<unsigned>(axis::first_numbered) + number);
}

// The parts of a violation that are known at compile time, packed into one register: its kind, its axis, the number of
// values, and the form of each value.
struct violation_type {
  // `forms` has two bits for each value.
  CUGUARD_DETAIL_INLINE static violation_type of(violation_kind kind, axis along, unsigned count,
                                                 unsigned forms) noexcept {
    return {static_cast<unsigned>(kind) | static_cast<unsigned>(along) << 4 | count << 8 | forms << 12};
  }

  CUGUARD_DETAIL_INLINE violation_kind kind() const noexcept { return static_cast<violation_kind>(bits & 15); }
  CUGUARD_DETAIL_INLINE axis along() const noexcept { return static_cast<axis>(bits >> 4 & 15); }
  CUGUARD_DETAIL_INLINE unsigned count() const noexcept { return bits >> 8 & 15; }
  CUGUARD_DETAIL_INLINE value_form form_of(unsigned value) const noexcept {
    return static_cast<value_form>(bits >> (12 + 2 * value) & 3);
  }

  CUGUARD_DETAIL_INLINE const char* headline() const noexcept {
    return kind() == violation_kind::bad_index                                ? "out-of-bounds access"
           : kind() == violation_kind::bad_view                               ? "invalid view"
           : !CUGUARD_DETAIL_HAS_GPU && kind() == violation_kind::divergence  ? "divergent barrier"
           : !CUGUARD_DETAIL_HAS_GPU && kind() == violation_kind::other_fault ? "fault"
                                                                              : "failed requirement";
  }

  CUGUARD_DETAIL_INLINE const char* axis_prefix() const noexcept {
    // There are eight bytes for each axis, in the order of the enumeration.
    const char* const prefixes =
        "\0       column \0row \0   plane \0 "
        "axis 0 \0axis 1 \0axis 2 \0axis 3 \0axis 4 \0axis 5 \0axis 6 \0axis 7 ";
    return prefixes + 8 * static_cast<unsigned>(along());
  }

  // The printf format for a value, preceded by ", ". Skip those two characters if the value replaces a placeholder.
  CUGUARD_DETAIL_INLINE const char* conversion(unsigned value) const noexcept {
    const value_form form = form_of(value);
    return form == value_form::real            ? ", %.9g"
           : form == value_form::address       ? ", 0x%llx"
           : form == value_form::signed_number ? ", %lld"
                                               : ", %llu";
  }

  unsigned bits;
};

// A failed guard and the values that it reports. A separate message has a {} or {name} placeholder for each value.
struct violation {
  violation_type type;
  unsigned long long values[value_capacity];
};

CUGUARD_DETAIL_INLINE bool is_in_name(char each) noexcept {
  return each == '_' || ((each | 32) >= 'a' && (each | 32) <= 'z') || (each >= '0' && each <= '9');
}

// The length of the {} or {name} placeholder at the start of `text`, or 0 if there is none. Other braces are plain
// text.
CUGUARD_DETAIL_HOST_DEVICE inline unsigned placeholder_length(const char* text) noexcept {
  if (*text != '{') return 0;
  const char* end = text + 1;
  while (is_in_name(*end)) ++end;
  return *end == '}' ? static_cast<unsigned>(end - text + 1) : 0;
}

}  // namespace detail
CUGUARD_DETAIL_END
