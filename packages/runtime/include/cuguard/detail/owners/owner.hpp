// Ownership of a CUDA handle, and the release that a destructor makes without throwing.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../reporting/failed_call.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// These log a release that failed in a destructor. `created` is where the handle was made, and `overwritten` is the
// error that was pending before the release.
CUGUARD_DETAIL_API void log_failed_release(cudaError_t code, cudaError_t overwritten, const char* call,
                                           source_location created) noexcept;
CUGUARD_DETAIL_API void log_failed_release(const status_entry& status, explain_function explain, const char* call,
                                           source_location created) noexcept;

// Whether GPU work that has missed a deadline is still running.
CUGUARD_DETAIL_API bool has_overdue_work() noexcept;

using release_function = void (*)(const void* handle, source_location created) noexcept;

// Calls `release` with the handle. A release may wait for the device, so while work that missed a deadline is still
// running, this saves a copy of the handle, which is `bytes` long, and releases it later.
CUGUARD_DETAIL_API void release_when_idle(release_function release, const void* handle, std::size_t bytes,
                                          source_location created) noexcept;

// A Resource sets `ends_overdue_work` if releasing it is the way to stop overdue work, and so must not be deferred.
template <class Resource, class = void>
constexpr bool ends_overdue_work = false;
template <class Resource>
constexpr bool ends_overdue_work<Resource, std::enable_if_t<Resource::ends_overdue_work>> = true;

// Sole ownership of a handle. `Resource` gives the handle's type, a function that releases it, and that call's name.
template <class Resource>
class owner {
 public:
  using handle = typename Resource::handle;

  owner() noexcept = default;
  owner(handle owned, source_location created) noexcept : handle_(owned), created_(created) {}
  owner(owner&& other) noexcept : handle_(other.handle_), created_(other.created_) { other.disown(); }

  owner& operator=(owner&& other) noexcept {
    owner taken(std::move(other));
    const owner replaced(std::move(*this));
    created_ = taken.created_;
    handle_ = taken.disown();
    return *this;
  }

  CUGUARD_DETAIL_LOCAL ~owner() {
    if (!owns()) return;
    if constexpr (ends_overdue_work<Resource>) {
      release(&handle_, created_);
    } else {
      release_when_idle(release, &handle_, sizeof handle_, created_);
    }
  }

  handle get() const noexcept { return handle_; }

  // A numeric handle may be valid when it is 0, so for those an empty owner is marked by a null file in `created_`.
  bool owns() const noexcept {
    if constexpr (std::is_pointer_v<handle>) {
      return handle_ != nullptr;
    } else {
      return created_.file != nullptr;
    }
  }

  handle disown() noexcept {
    const handle held = handle_;
    handle_ = {};
    created_.file = nullptr;
    return held;
  }

 private:
  CUGUARD_DETAIL_LOCAL static void release(const void* stored, source_location created) noexcept {
    const handle& held = *static_cast<const handle*>(stored);
    using status_type = decltype(Resource::release(held));
    if constexpr (std::is_same_v<status_type, cudaError_t>) {
      const cudaError_t pending = cudaPeekAtLastError();  // a failing release would overwrite it
      const cudaError_t code = Resource::release(held);
      if (code != cudaSuccess) log_failed_release(code, pending, Resource::release_call, created);
    } else if (const status_type code = Resource::release(held); code != status_type{}) {
      log_failed_release(library<status_type>::look_up(code), library<status_type>::explain, Resource::release_call,
                         created);
    }
  }

  handle handle_{};
  source_location created_{nullptr, 0};
};

}  // namespace detail
CUGUARD_DETAIL_END
