// Shared ownership of a stream. A stream-ordered buffer is freed on its stream, so it keeps a cuguard::stream alive.
#pragma once

#include <utility>

#include "owner.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct stream_resource {
  using handle = cudaStream_t;
  static constexpr const char* release_call = "cudaStreamDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle stream) noexcept { return cudaStreamDestroy(stream); }
};

// One of the holders of a stream, of which the last destroys it. It is empty by default, and once moved from.
class shared_stream {
 public:
  shared_stream() noexcept = default;
  explicit shared_stream(owner<stream_resource> stream) : state_(new state{std::move(stream), 1}) {}
  shared_stream(shared_stream&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}

  shared_stream& operator=(shared_stream&& other) noexcept {
    shared_stream taken(std::move(other));
    std::swap(state_, taken.state_);
    return *this;
  }

  CUGUARD_DETAIL_LOCAL ~shared_stream() {
    if (state_ && __atomic_sub_fetch(&state_->holders, 1, __ATOMIC_ACQ_REL) == 0) delete state_;
  }

  // Returns another holder of the same stream.
  shared_stream share() const noexcept {
    shared_stream other;
    other.state_ = state_;
    if (state_) __atomic_add_fetch(&state_->holders, 1, __ATOMIC_RELAXED);
    return other;
  }

  cudaStream_t get() const noexcept { return state_ ? state_->stream.get() : nullptr; }

 private:
  struct state {
    CUGUARD_DETAIL_LOCAL ~state() {}  // hidden, since it calls this module's cudart

    owner<stream_resource> stream;
    unsigned long holders;
  };

  state* state_ = nullptr;
};

}  // namespace detail
CUGUARD_DETAIL_END
