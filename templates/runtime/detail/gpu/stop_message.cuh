// Words the failed assertion with which a guard stops its kernel. The driver prints that, so the cause and the line are
// shown even if the host never reads the guard's record.
#pragma once

#include "../guards/fault_writer.cuh"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN
namespace detail {

constexpr unsigned stop_message_capacity = sizeof(fault_record::message) + 64 + 32 * value_capacity;

// Each of these writes at `to`, and returns the end of what it wrote.
template <unsigned Base>
__device__ char* write_digits(char* to, unsigned long long number, int least_digits = 1) {
  char* end = to + 1;
  CUGUARD_DETAIL_NO_UNROLL
  for (unsigned long long rest = number / Base; rest != 0 || end - to < least_digits; rest /= Base) ++end;
  CUGUARD_DETAIL_NO_UNROLL
  for (char* at = end; at != to; number /= Base) {
    const auto digit = static_cast<unsigned>(number % Base);
    *--at = static_cast<char>(digit < 10 ? '0' + digit : 'a' + digit - 10);
  }
  return end;
}

// With up to seven digits, as in 2.5 or 25e-12. `bits` are those of a double that is not negative.
__device__ inline char* write_real(char* to, unsigned long long bits) {
  if (bits >> 52 == 0x7ff) return copy_text(to, 4, bits << 12 == 0 ? "inf" : "nan");
  double value;
  __builtin_memcpy(&value, &bits, sizeof value);
  int exponent = 0;
  CUGUARD_DETAIL_NO_UNROLL
  for (; value >= 1e7; ++exponent) value *= 0.1;
  CUGUARD_DETAIL_NO_UNROLL
  for (; value != 0 && value < 1e6; --exponent) value *= 10;
  auto digits = static_cast<unsigned>(value + 0.5);
  CUGUARD_DETAIL_NO_UNROLL
  for (; exponent != 0 && digits % 10 == 0; ++exponent) digits /= 10;
  if (exponent < 0 && exponent > -10) {
    unsigned unit = 1;
    CUGUARD_DETAIL_NO_UNROLL
    for (int place = exponent; place < 0; ++place) unit *= 10;
    return write_digits<10>(copy_text(write_digits<10>(to, digits / unit), 2, "."), digits % unit, -exponent);
  }
  to = write_digits<10>(to, digits);
  if (exponent == 0) return to;
  return write_digits<10>(copy_text(to, 3, exponent < 0 ? "e-" : "e"),
                          static_cast<unsigned>(exponent < 0 ? -exponent : exponent));
}

__device__ inline char* write_value(char* to, value_form form, unsigned long long bits) {
  if (form == value_form::address) return write_digits<16>(copy_text(to, 3, "0x"), bits);
  const bool is_negative = form != value_form::unsigned_number && bits >> 63 != 0;
  if (is_negative) *to++ = '-';
  if (form == value_form::real) return write_real(to, bits << 1 >> 1);
  return write_digits<10>(to, is_negative ? 0 - bits : bits);
}

// Writes a text such as "cuguard: out-of-bounds access: index 9, size 4". `to` has room for `stop_message_capacity`.
__device__ inline void write_stop_message(char* to, const violation& found, const char* message) {
  to = copy_text(copy_text(to, 10, "cuguard: "), 32, found.type.headline());
  to = copy_text(copy_text(to, 3, ": "), 16, found.type.axis_prefix());
  unsigned next = 0;
  CUGUARD_DETAIL_NO_UNROLL
  while (*message != '\0' || next < found.type.count()) {
    const unsigned length = placeholder_length(message);
    if (next < found.type.count() && (length != 0 || *message == '\0')) {
      if (length == 0) to = copy_text(to, 3, ", ");
      to = write_value(to, found.type.form_of(next), found.values[next]);
      ++next;
      message += length;
    } else {
      *to++ = *message++;
    }
  }
  *to = '\0';
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
