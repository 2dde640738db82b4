// Notices that a scope has lasted too long, even if its thread is blocked.
#pragma once

#include "process.hpp"

CUDA_ON_CPU_BEGIN
namespace os {

// Calls `action(data)` on another thread if it lives for longer than `seconds`. That thread ends with it, so a program
// is left with no thread of ours when it forks or exits.
class watchdog {
 public:
  CUDA_ON_CPU_COLD watchdog(int seconds, void (*action)(const void*), const void* data) noexcept
      : action_(action), data_(data) {
    ::clock_gettime(CLOCK_REALTIME, &deadline_);
    deadline_.tv_sec += seconds;
    has_thread_ = ::pthread_create(&thread_, nullptr, watch, this) == 0;
  }
  watchdog(const watchdog&) = delete;

  CUDA_ON_CPU_COLD ~watchdog() {
    lock_.lock();
    is_over_ = true;
    ::pthread_cond_signal(&ended_);
    lock_.unlock();
    if (has_thread_) ::pthread_join(thread_, nullptr);
  }

 private:
  CUDA_ON_CPU_COLD static void* watch(void* argument) noexcept {
    watchdog& own = *static_cast<watchdog*>(argument);
    own.lock_.lock();
    while (!own.is_over_ && ::pthread_cond_timedwait(&own.ended_, &own.lock_.native, &own.deadline_) == 0) {
    }
    if (!own.is_over_) own.action_(own.data_);
    own.lock_.unlock();
    return nullptr;
  }

  void (*action_)(const void*);
  const void* data_;
  ::timespec deadline_;
  mutex lock_;
  ::pthread_cond_t ended_ = PTHREAD_COND_INITIALIZER;
  ::pthread_t thread_;
  bool has_thread_, is_over_ = false;
};

}  // namespace os
CUDA_ON_CPU_END
