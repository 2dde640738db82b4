#pragma once

#include <cstddef>
#include <type_traits>

#include "diagnosis.hpp"
#include "guard_tokens.hpp"
#include "guard_trap.cuh"
#include "integer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct view_access;

CUGUARD_DETAIL_RAISE void raise_bad_index(const located_index& index, std::size_t size) {
  report out(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), {index.file, index.line});
  out.line("out-of-bounds access in host function %s", index.function);
  describe_index(out, index.value.negative(), index.value.magnitude(), size);
  out.fact("function", "%s", index.function);
  out.fact("file", "%s", index.file);
  out.fact("line", "%d", index.line);
  raise_refusal(out);
}
}  // namespace detail

/// A view of contiguous elements whose operator[] checks its index, in release builds too. Pass it by value.
/// A bad index stops the kernel, and the host's next check throws fatal_error. On the host it throws at once.
template <class T>
class span {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  span() = default;

  /// Views memory that something else owns. A negative size gives an empty view, in which every index is bad.
  CUGUARD_DETAIL_HOST_DEVICE span(T* data, detail::integer size) noexcept
      : data_(data), size_(size.negative() ? 0 : static_cast<std::size_t>(size.bits)) {
#ifndef __CUDA_ARCH__
    token_ = detail::view_token(0);
#endif
  }

  /// span<T> converts to span<const T>.
  template <class Other, std::enable_if_t<std::is_convertible_v<Other (*)[], T (*)[]>, int> = 0>
  CUGUARD_DETAIL_HOST_DEVICE span(const span<Other>& other) noexcept
      : data_(other.data_), size_(other.size_), token_(other.token_) {}

  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_HOST_DEVICE T& operator[](detail::located_index index) const {
    if (__builtin_expect(index.value.bits >= size_, 0)) {
#ifdef __CUDA_ARCH__
      detail::trap_bad_index(token_, index.value.bits, index.value.is_signed, size_, index.file, index.line,
                             index.function);
#else
      detail::raise_bad_index(index, size_);
#endif
    }
    return data_[index.value.bits];
  }

  CUGUARD_DETAIL_HOST_DEVICE std::size_t size() const noexcept { return size_; }
  CUGUARD_DETAIL_HOST_DEVICE bool empty() const noexcept { return size_ == 0; }

  /// Plain pointers: access through them is not checked.
  CUGUARD_DETAIL_HOST_DEVICE T* data() const noexcept { return data_; }
  CUGUARD_DETAIL_HOST_DEVICE T* begin() const noexcept { return data_; }
  CUGUARD_DETAIL_HOST_DEVICE T* end() const noexcept { return data_ + size_; }

 private:
  template <class>
  friend class span;
  friend struct detail::view_access;

  T* data_ = nullptr;
  std::size_t size_ = 0;
  detail::guard_token token_ = 0;
};

namespace detail {

template <class>
constexpr bool is_view = false;
template <class T>
constexpr bool is_view<span<T>> = true;

struct view_access {
  // Tells a kernel argument where to report. Does nothing to one that is not a view.
  template <class Argument>
  static void set_token([[maybe_unused]] Argument& argument, [[maybe_unused]] guard_token token) noexcept {
    if constexpr (is_view<Argument>) {
      if (token) argument.token_ = token;
    }
  }
};

}  // namespace detail

CUGUARD_DETAIL_END
