#pragma once

#include <utility>

#include "diagnosis.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether a destructor has already logged the lost context. Every release fails after that, and once is enough.
CUGUARD_DETAIL_LOCAL bool loss_was_logged = false;

CUGUARD_DETAIL_COLD void log_failed_release(cudaError_t code, cudaError_t overwritten, const char* call,
                                            source_location created) noexcept {
  // The runtime has shut down before a global's destructor ran, and has taken everything with it.
  if (code == cudaErrorCudartUnloading) return;
  settle(code);

  if (overwritten != cudaSuccess && overwritten != code) {
    report earlier(error_kind::pending_error, overwritten, created);
    describe_pending_error(earlier, "the destructor of the object made here");
    earlier.log();
  }

  report out(error_kind::failed_call, code, created);
  if (out.entry.fatal && __atomic_exchange_n(&loss_was_logged, true, __ATOMIC_RELAXED)) return;
  if (out.entry.fatal && __atomic_load_n(&loss_was_reported, __ATOMIC_RELAXED)) {
    out.line("clean-up after a fatal error: %s returned %s (%d) for the object made at %s:%d (logged once)", call,
             out.entry.name, out.entry.code, created.file, created.line);
  } else {
    describe_failed_call(out, text().add("%s, in the destructor of the object made here,", call).c_str());
  }
  out.log();
}

// Sole ownership of a handle. `Resource` gives the handle's type, a function that releases it, and that call's name.
template <class Resource>
class owner {
 public:
  using handle = typename Resource::handle;

  owner() noexcept = default;
  owner(handle owned, source_location created) noexcept : handle_(owned), created_(created) {}
  owner(owner&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)), created_(other.created_) {}

  owner& operator=(owner&& other) noexcept {
    owner replaced(std::move(other));
    std::swap(handle_, replaced.handle_);
    std::swap(created_, replaced.created_);
    return *this;
  }

  ~owner() {
    if (!handle_) return;
    const cudaError_t pending = cudaPeekAtLastError();  // a failing release would overwrite it
    const cudaError_t code = Resource::release(handle_);
    if (code != cudaSuccess) log_failed_release(code, pending, Resource::release_call, created_);
  }

  handle get() const noexcept { return handle_; }

 private:
  handle handle_ = nullptr;
  source_location created_;
};

}  // namespace detail
CUGUARD_DETAIL_END
