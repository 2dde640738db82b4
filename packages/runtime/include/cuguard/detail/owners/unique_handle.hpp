#pragma once

#include "owner.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

/// Owns one handle of a CUDA library, and destroys it in its destructor. Every owner in cuguard::owned is one of these.
/// Move-only; a default-constructed or moved-from one is empty. No member throws: a failure to destroy the handle is
/// logged.
template <class Resource>
class unique_handle {
 public:
  /// The library's own type for the handle, such as cublasHandle_t.
  using handle_type = typename Resource::handle;

  unique_handle() noexcept = default;

  /// Takes ownership of a handle that was created elsewhere. If destroying it fails, the log gives the line `where`.
  explicit unique_handle(handle_type handle, source_location where = source_location::current()) noexcept
      : owner_(handle, where) {}

  /// The raw handle, which this object still owns.
  handle_type get() const noexcept { return owner_.get(); }
  operator handle_type() const& noexcept { return get(); }
  operator handle_type() const&& = delete;  // the handle would outlive its owner

  /// Whether it owns a handle.
  explicit operator bool() const& noexcept { return owner_.owns(); }

  /// Returns the handle without destroying it, and leaves this object empty. The caller must then destroy the handle.
  [[nodiscard]] handle_type release() noexcept { return owner_.disown(); }

  /// Destroys the handle, if there is one, as the destructor would, and leaves this object empty.
  void reset() noexcept { owner_ = {}; }

 private:
  owner<Resource> owner_;
};

}  // namespace detail
CUGUARD_DETAIL_END
