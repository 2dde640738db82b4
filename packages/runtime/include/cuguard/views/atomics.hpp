// Atomic updates of one element, for kernels and for the host.
//
// They take any arithmetic type of 4 or 8 bytes, which covers cases that CUDA's own functions lack: std::size_t, long,
// and the minimum or maximum of floats. They are atomic within one device or within the host, and use relaxed memory
// order.
#pragma once

#include "../detail/base/standard_library.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// Checks that T can be updated atomically, and names the integer types of the same size.
template <class T>
struct atomic_number {
  static_assert(std::is_arithmetic_v<T> && std::is_same_v<T, std::remove_cv_t<T>> && (sizeof(T) == 4 || sizeof(T) == 8),
                "an atomic update needs a number of 4 or 8 bytes that is neither const nor volatile");
  using type = T;
  using word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  using native = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<word>, word>;
};

// T, in a form that is not deduced, so that a literal argument converts to the target's type.
template <class T>
using operand = typename atomic_number<T>::type;

template <class To, class From>
CUGUARD_DETAIL_INLINE To same_bits(From from) noexcept {
  To to;
  CUGUARD_DETAIL_MEMCPY(&to, &from, sizeof to);
  return to;
}

}  // namespace detail

/// Atomically stores `value` if `target` has the same bits as `expected`. Returns the old value in either case.
///
///   const bool is_first = cuguard::atomic_compare_exchange(owners[i], -1, id) == -1;
template <class T>
CUGUARD_DETAIL_INLINE T atomic_compare_exchange(T& target, detail::operand<T> expected,
                                                detail::operand<T> value) noexcept {
#ifdef __CUDA_ARCH__
  using word = typename detail::atomic_number<T>::word;
  return detail::same_bits<T>(
      atomicCAS(reinterpret_cast<word*>(&target), detail::same_bits<word>(expected), detail::same_bits<word>(value)));
#else
  // If this were const, nvcc would try to evaluate it while compiling, which adds 0.1 s to every file.
  bool is_stored = __atomic_compare_exchange(&target, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  CUGUARD_DETAIL_AFTER_ATOMIC(is_stored && __builtin_memcmp(&expected, &value, sizeof value) != 0);
  return expected;
#endif
}

namespace detail {
enum class update { add, min, max, exchange };

template <update Update, class T>
CUGUARD_DETAIL_INLINE T updated(T old, T value) noexcept {
  using word = typename atomic_number<T>::word;
  if constexpr (Update == update::min)
    return value < old ? value : old;
  else if constexpr (Update == update::max)
    return old < value ? value : old;
  else if constexpr (Update == update::exchange)
    return value;
  else if constexpr (std::is_integral_v<T>)
    return static_cast<T>(static_cast<word>(old) + static_cast<word>(value));
  else
    return old + value;
}

// Applies an update with a compare-and-exchange loop. It stops early if the update would change nothing.
template <update Update, class T>
CUGUARD_DETAIL_INLINE T update_by_retrying(T& target, T value) noexcept {
  using word = typename atomic_number<T>::word;
  for (T guess{};;) {
    const T found = ::cuguard::atomic_compare_exchange(target, guess, updated<Update>(guess, value));
    const word bits = same_bits<word>(found);
    if (bits == same_bits<word>(guess) || bits == same_bits<word>(updated<Update>(found, value))) return found;
    guess = found;
  }
}

template <update Update, class T>
CUGUARD_DETAIL_INLINE T apply(T& target, T value) noexcept {
#ifdef __CUDA_ARCH__
  using word = typename atomic_number<T>::word;
  using native = typename atomic_number<T>::native;
  constexpr bool is_integer = std::is_integral_v<T>;
  if constexpr (Update == update::exchange) {
    return same_bits<T>(atomicExch(reinterpret_cast<word*>(&target), same_bits<word>(value)));
  } else if constexpr (Update == update::add && is_integer) {
    return static_cast<T>(atomicAdd(reinterpret_cast<word*>(&target), static_cast<word>(value)));
  } else if constexpr (Update == update::add && (sizeof(T) == 4 || __CUDA_ARCH__ >= 600)) {
    return atomicAdd(&target, value);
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

/// Atomically adds `value` to `target`, and returns the old value. An integer wraps around on overflow.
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
