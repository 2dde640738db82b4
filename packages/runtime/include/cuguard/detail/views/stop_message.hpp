// Formats the message of the failed assertion with which a guard stops its kernel. The driver prints that message, so
// the cause and the line are shown even if the host never reads the guard's record.
#pragma once

#include "../failure/fault_record.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// ptxas cannot tell that this code is cold. It counts each load in a loop as time that the kernel spends waiting for
// memory, and answers by giving the kernel fewer registers, which can slow it by a fifth. So keep such loads few.

// Copies as much as fits, and returns a pointer to the closing null. It is not inlined, so its callers share one loop.
[[maybe_unused]] static CUGUARD_DETAIL_HOST_DEVICE CUGUARD_DETAIL_NO_INLINE char* copy_text(char* to, unsigned capacity,
                                                                                            const char* from) {
  CUGUARD_DETAIL_NO_UNROLL
  while (--capacity != 0 && *from != '\0') *to++ = *from++;
  *to = '\0';
  return to;
}

constexpr unsigned stop_message_capacity = sizeof(fault_record::message) + 64 + 32 * value_capacity;

// Each of these writes at `to`, and returns the end of what it wrote. Every guarded kernel gets a copy of them, so they
// are small, and load little in their loops (see above).
template <unsigned Size>
CUGUARD_DETAIL_HOST_DEVICE char* write_word(char* to, const char (&word)[Size]) {
  for (unsigned i = 0; i + 1 < Size; ++i) *to++ = word[i];
  return to;
}

// Writes `number` in `Base`, with a decimal point before the last `decimals` digits.
template <unsigned Base, class Number>
CUGUARD_DETAIL_HOST_DEVICE char* write_digits(char* to, Number number, int decimals = 0) {
  int length = 1;
  CUGUARD_DETAIL_NO_UNROLL
  for (Number rest = number / Base; rest != 0 || length <= decimals; rest /= Base) ++length;
  char* const end = to + length + (decimals != 0);
  CUGUARD_DETAIL_NO_UNROLL
  for (char* at = end; at != to; number /= Base) {
    const auto digit = static_cast<unsigned>(number % Base);
    *--at = static_cast<char>(digit < 10 ? '0' + digit : 'a' + digit - 10);
    if (decimals != 0 && --decimals == 0) *--at = '.';
  }
  return end;
}

// Rounds the finite double in `bits` to seven significant digits, and returns them as an integer. `exponent`, which
// must start at 0, receives the power of ten to multiply by. Trailing zeros are dropped while it is not 0.
CUGUARD_DETAIL_HOST_DEVICE inline unsigned leading_digits(unsigned long long bits, int& exponent) {
  double value;
  CUGUARD_DETAIL_MEMCPY(&value, &bits, sizeof value);
  CUGUARD_DETAIL_NO_UNROLL
  for (; value >= 1e7; ++exponent) value *= 0.1;
  CUGUARD_DETAIL_NO_UNROLL
  for (; value != 0 && value < 1e6; --exponent) value *= 10;
  auto digits = static_cast<unsigned>(value + 0.5);
  CUGUARD_DETAIL_NO_UNROLL
  for (; exponent != 0 && digits % 10 == 0; ++exponent) digits /= 10;
  return digits;
}

// Writes a number in a form such as 2.5 or 25e-12. `bits` are those of a double that is not negative.
CUGUARD_DETAIL_HOST_DEVICE inline char* write_real(char* to, unsigned long long bits) {
  if (bits >> 52 == 0x7ff) return bits << 12 == 0 ? write_word(to, "inf") : write_word(to, "nan");
  int exponent = 0;
  const unsigned digits = leading_digits(bits, exponent);
  const bool has_exponent = exponent > 0 || exponent < -9;
  to = write_digits<10>(to, digits, has_exponent ? 0 : -exponent);
  if (!has_exponent) return to;
  *to++ = 'e';
  if (exponent < 0) *to++ = '-';
  return write_digits<10>(to, static_cast<unsigned>(exponent < 0 ? -exponent : exponent));
}

// Writes one reported value. Inlining this would take a small kernel past 32 registers.
[[maybe_unused]] static CUGUARD_DETAIL_HOST_DEVICE CUGUARD_DETAIL_NO_INLINE char* write_value(char* to, value_form form,
                                                                                              unsigned long long bits) {
  if (form == value_form::address) return write_digits<16>(write_word(to, "0x"), bits);
  const bool is_negative = form != value_form::unsigned_number && bits >> 63 != 0;
  if (is_negative) *to++ = '-';
  if (form == value_form::real) return write_real(to, bits << 1 >> 1);
  return write_digits<10>(to, is_negative ? 0 - bits : bits);
}

// Writes a text such as "cuguard: out-of-bounds access: index 9, size 4". `to` has room for `stop_message_capacity`.
static CUGUARD_DETAIL_HOST_DEVICE inline void write_stop_message(char* to, const violation& found,
                                                                 const char* message) {
  const char* const end_of_words = to + stop_message_capacity - 32 * value_capacity;  // the values always fit
  const violation_type type = found.type;
  to = copy_text(write_word(to, "cuguard: "), 32, type.headline());
  to = copy_text(write_word(to, ": "), 16, type.axis_prefix());
  char* brace = nullptr;  // the output position of a '{' that may turn out to start a placeholder
  unsigned next = 0;
  CUGUARD_DETAIL_NO_UNROLL
  for (char each; (each = *message) != '\0' || next < type.count();) {
    if (each != '\0') ++message;
    if (next < type.count() && (each == '\0' || (each == '}' && brace))) {
      to = write_value(each == '\0' ? write_word(to, ", ") : brace, type.form_of(next), found.values[next]);
      ++next;
      brace = nullptr;
    } else if (to < end_of_words) {
      brace = each == '{' ? to : is_in_name(each) ? brace : nullptr;
      *to++ = each;
    }
  }
  *to = '\0';
}

}  // namespace detail
CUGUARD_DETAIL_END
