#pragma once

#include "owner.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

/// Every owner in cuguard::owned is one of these. Move-only; a default-constructed or moved-from one is empty. No
/// member throws: if destroying the handle fails, that is logged.
template <class Resource>
class unique_handle {
 public:
  using handle_type = typename Resource::handle;

  unique_handle() noexcept = default;

  /// Takes over a handle that something else created.
  explicit unique_handle(handle_type handle, source_location where = source_location::current()) noexcept
      : owner_(handle, where) {}

  /// The handle, which stays this owner's.
  handle_type get() const noexcept { return owner_.get(); }
  operator handle_type() const& noexcept { return get(); }
  operator handle_type() const&& = delete;  // the handle would outlive its owner

  /// Whether it owns a handle.
  explicit operator bool() const& noexcept { return owner_.owns(); }

  /// Gives the handle up without destroying it.
  [[nodiscard]] handle_type release() noexcept { return owner_.disown(); }

  /// Destroys the handle now.
  void reset() noexcept { owner_ = {}; }

 private:
  owner<Resource> owner_;
};

}  // namespace detail
CUGUARD_DETAIL_END
