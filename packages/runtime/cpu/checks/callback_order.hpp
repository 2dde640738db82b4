// Tells when the host has learnt that a host function ran, and so has waited for the work before that function.
#pragma once

#include <pthread.h>

#include <map>

#include "work_order.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

class callback_order {
 public:
  explicit callback_order(work_order& order) noexcept : order_(order) {}

  // A host function runs on the thread that queued it. It can wake or start another thread in too many ways to follow,
  // so every other thread is taken to have waited for it.
  void run() { order_.add_current_to(by_thread_[::pthread_self()]); }

  void receive_from_other_threads() {
    for (auto each = by_thread_.begin(); each != by_thread_.end();) {
      const bool is_own = ::pthread_equal(each->first, ::pthread_self());
      if (!is_own) order_.finish(each->second);
      each = is_own ? std::next(each) : by_thread_.erase(each);
    }
  }

  // The running host function writes an atomic, or unlocks a mutex. The host has waited once it uses that too.
  void send(address flag) {
    order_.add_current_to(by_flag_[flag]);
    cuda_pages.add(flag, 1);
  }

  void receive(address flag) {
    if (const auto sent = by_flag_.extract(flag)) order_.finish(sent.mapped());
  }

  void clear() noexcept { by_thread_.clear(), by_flag_.clear(); }

 private:
  work_order& order_;
  std::map<::pthread_t, work_order::clock> by_thread_;
  std::map<address, work_order::clock> by_flag_;
};

}  // namespace checking
CUDA_ON_CPU_END
