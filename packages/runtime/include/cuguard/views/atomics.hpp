// Atomic updates of one element, for kernels and for the host.
//
// They take any arithmetic type of 4 or 8 bytes, __half and __nv_bfloat16, which covers cases that CUDA's own functions
// lack: std::size_t, long, and the minimum or maximum of floats. All but atomic_min and atomic_max also take __half2
// and
// __nv_bfloat162. They are atomic within one device or within the host, and use relaxed memory order.
#pragma once

#include "../detail/base/half.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// Checks that T can be updated atomically, and names the integer types of the same size.
template <class T>
struct atomic_number {
  static_assert(
      is_half<T> || is_half_pair<T> ||
          (std::is_arithmetic_v<T> && std::is_same_v<T, std::remove_cv_t<T>> && (sizeof(T) == 4 || sizeof(T) == 8)),
      "an atomic update needs a number of 4 or 8 bytes, a half or a bfloat16, that is neither const nor volatile");
  using type = T;
  using word = std::conditional_t<sizeof(T) == 2, unsigned short,
                                  std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>;
  using native = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<word>, word>;
};

// T, in a form that is not deduced, so that a literal argument converts to the target's type.
template <class T>
using operand = typename atomic_number<T>::type;

}  // namespace detail

/// Atomically stores `value` if `target` has the same bits as `expected`. Returns the old value in either case.
///
///   const bool is_first = cuguard::atomic_compare_exchange(owners[i], -1, id) == -1;
template <class T>
CUGUARD_DETAIL_INLINE T atomic_compare_exchange(T& target, detail::operand<T> expected,
                                                detail::operand<T> value) noexcept {
  using word = typename detail::atomic_number<T>::word;
  const word wanted = detail::same_bits<word>(value);
  word old = detail::same_bits<word>(expected);
#ifdef __CUDA_ARCH__
  static_assert(sizeof(T) > 2 || __CUDA_ARCH__ >= 700, "a 16-bit atomic update needs -arch=sm_70 or later");
  old = atomicCAS(reinterpret_cast<word*>(&target), old, wanted);
#else
  typedef word __attribute__((may_alias)) aliasing_word;
  // If this were const, nvcc would try to evaluate it while compiling, which adds 0.1 s to every file.
  bool is_stored = __atomic_compare_exchange_n(reinterpret_cast<aliasing_word*>(&target), &old, wanted, false,
                                               __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  CUGUARD_DETAIL_AFTER_ATOMIC(is_stored && old != wanted);
#endif
  return detail::same_bits<T>(old);
}

namespace detail {
enum class update { add, min, max, exchange };

template <class T>
CUGUARD_DETAIL_INLINE bool is_less(T a, T b) noexcept {
  static_assert(!is_half_pair<T>, "a pair has no order: give atomic_min or atomic_max its members x and y in turn");
  if constexpr (is_half<T>)
    return half_to_float(a) < half_to_float(b);
  else
    return a < b;
}

// A float has more than twice the digits of a 16-bit number, so rounding a sum through it gives the right result.
template <class T>
CUGUARD_DETAIL_INLINE T sum_of(T a, T b) noexcept {
  using word = typename atomic_number<T>::word;
  if constexpr (is_half_pair<T>)
    return T(detail::sum_of(a.x, b.x), detail::sum_of(a.y, b.y));
  else if constexpr (is_half<T>)
    return float_to_half<T>(half_to_float(a) + half_to_float(b));
  else if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<word>(a) + static_cast<word>(b));
  else
    return a + b;
}

template <update Update, class T>
CUGUARD_DETAIL_INLINE T updated([[maybe_unused]] T old, T value) noexcept {
  if constexpr (Update == update::min)
    return detail::is_less(value, old) ? value : old;
  else if constexpr (Update == update::max)
    return detail::is_less(old, value) ? value : old;
  else if constexpr (Update == update::exchange)
    return value;
  else
    return detail::sum_of(old, value);
}

// Applies an update with a compare-and-exchange loop. It stops early if the update would change nothing.
template <update Update, class T>
CUGUARD_DETAIL_INLINE T update_by_retrying(T& target, T value) noexcept {
  using word = typename atomic_number<T>::word;
  for (T guess = same_bits<T>(word{0});;) {
    const T found = ::cuguard::atomic_compare_exchange(target, guess, updated<Update>(guess, value));
    const word bits = same_bits<word>(found);
    if (bits == same_bits<word>(guess) || bits == same_bits<word>(updated<Update>(found, value))) return found;
    guess = found;
  }
}

// The first __CUDA_ARCH__ that has an instruction to add a floating-point T.
template <class T>
constexpr int first_arch_to_add = has_bfloat16_format<T>              ? 900
                                  : is_half<T>                        ? 700
                                  : is_half_pair<T> || sizeof(T) == 8 ? 600
                                                                      : 0;

template <update Update, class T>
CUGUARD_DETAIL_INLINE T apply(T& target, T value) noexcept {
#ifdef __CUDA_ARCH__
  using word = typename atomic_number<T>::word;
  using native = typename atomic_number<T>::native;
  constexpr bool is_integer = std::is_integral_v<T>;
  if constexpr (Update == update::exchange && sizeof(T) > 2) {
    return same_bits<T>(atomicExch(reinterpret_cast<word*>(&target), same_bits<word>(value)));
  } else if constexpr (Update == update::add && is_integer) {
    return static_cast<T>(atomicAdd(reinterpret_cast<word*>(&target), static_cast<word>(value)));
  } else if constexpr (Update == update::add && __CUDA_ARCH__ >= first_arch_to_add<T>) {
    return atomicAdd(&target, value);  // for a 16-bit type, this is the overload in that type's header
  } else if constexpr (Update == update::min && is_integer) {
    return atomicMin(reinterpret_cast<native*>(&target), static_cast<native>(value));
  } else if constexpr (Update == update::max && is_integer) {
    return atomicMax(reinterpret_cast<native*>(&target), static_cast<native>(value));
  } else {
    return update_by_retrying<Update>(target, value);
  }
#else
  return update_by_retrying<Update>(target, value);
#endif
}
}  // namespace detail

/// Atomically adds `value` to `target`, and returns the old value. An integer wraps around on overflow. The two
/// halves of a pair are each added atomically, but not always both at once.
///
///   cuguard::atomic_add(counts[bin], 1);
template <class T>
CUGUARD_DETAIL_INLINE T atomic_add(T& target, detail::operand<T> value) noexcept {
  return detail::apply<detail::update::add>(target, value);
}

/// Atomically stores `value` if it is less than `target`, and returns the old value. If either is a NaN, `target` does
/// not change.
template <class T>
CUGUARD_DETAIL_INLINE T atomic_min(T& target, detail::operand<T> value) noexcept {
  return detail::apply<detail::update::min>(target, value);
}

/// Atomically stores `value` if it is greater than `target`, and returns the old value. If either is a NaN, `target`
/// does not change.
template <class T>
CUGUARD_DETAIL_INLINE T atomic_max(T& target, detail::operand<T> value) noexcept {
  return detail::apply<detail::update::max>(target, value);
}

/// Atomically stores `value` in `target`, and returns the old value.
template <class T>
CUGUARD_DETAIL_INLINE T atomic_exchange(T& target, detail::operand<T> value) noexcept {
  return detail::apply<detail::update::exchange>(target, value);
}

CUGUARD_DETAIL_END
