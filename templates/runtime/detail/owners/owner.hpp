#pragma once

#include <cstdlib>
#include <type_traits>
#include <utility>

#include "../checks/diagnosis.hpp"
#include "overdue.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether a destructor has already logged the lost context. Every release fails after that, and once is enough.
CUGUARD_DETAIL_LOCAL bool loss_was_logged = false;

template <class Status>
CUGUARD_DETAIL_COLD void log_failed_release(Status code, [[maybe_unused]] cudaError_t overwritten, const char* call,
                                            source_location created) noexcept {
  report out(error_kind::failed_call, library<Status>::take(code), created);
  // CUDA has shut down before a global's destructor ran, and has taken everything with it.
  if (core_status(out.entry) == cudaErrorCudartUnloading) return;

  if constexpr (std::is_same_v<Status, cudaError_t>) {
    if (overwritten != cudaSuccess && overwritten != code) {
      report earlier(error_kind::pending_error, look_up(overwritten), created);
      describe_pending_error(earlier, "the destructor of the object made here");
      earlier.log();
    }
  }

  if (out.entry.fatal && __atomic_exchange_n(&loss_was_logged, true, __ATOMIC_RELAXED)) return;
  if (out.entry.fatal && (__atomic_load_n(&loss_was_reported, __ATOMIC_RELAXED) || is_loss_known())) {
    out.line("clean-up after a fatal error: %s returned %s (%d) for the object made at %s:%d (logged once)", call,
             out.entry.name, out.entry.code, created.file, created.line);
  } else {
    describe_failed_call<Status>(out, text().add("%s, in the destructor of the object made here,", call).c_str());
  }
  out.log();
}

// A Resource sets `ends_overdue_work` if releasing it is the way to stop such work, and so must not be put off.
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
    if (!ends_overdue_work<Resource> && has_missed_a_deadline() && put_off_release()) return;
    release(handle_, created_);
  }

  handle get() const noexcept { return handle_; }

  // A handle that is a number may be valid at 0, so an empty owner is known by having no origin.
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
  struct deferred : deferred_release {
    handle held;
    source_location created;
  };

  CUGUARD_DETAIL_LOCAL static void release(handle held, source_location created) noexcept {
    using status_type = decltype(Resource::release(held));
    cudaError_t pending = cudaSuccess;  // a failing release would overwrite it
    if constexpr (std::is_same_v<status_type, cudaError_t>) pending = cudaPeekAtLastError();
    const status_type code = Resource::release(held);
    if (code != status_type{}) log_failed_release(code, pending, Resource::release_call, created);
  }

  CUGUARD_DETAIL_COLD static void release_deferred(deferred_release* stored) noexcept {
    release(static_cast<deferred*>(stored)->held, static_cast<deferred*>(stored)->created);
  }

  // False if nothing is overdue any more. Releases keep their order, so the earlier ones have then been run.
  CUGUARD_DETAIL_COLD bool put_off_release() const noexcept {
    const context_ref busy = overdue_context();
    auto* const stored = busy.id ? static_cast<deferred*>(std::malloc(sizeof(deferred))) : nullptr;
    if (!stored) return run_deferred_releases(), false;
    *stored = {{nullptr, busy, release_deferred}, handle_, created_};
    defer(stored);
    return true;
  }

  handle handle_{};
  source_location created_{nullptr, 0};
};

}  // namespace detail
CUGUARD_DETAIL_END
