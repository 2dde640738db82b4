// Threads that start a task together. They spin between tasks, so that waking them is no part of what is timed.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

class crew {
 public:
  explicit crew(std::size_t size) {
    for (std::size_t member = 0; member < size; ++member) {
      threads_.emplace_back([this, member] {
        for (unsigned seen = 0;; ++seen, --busy_) {
          while (started_ == seen) std::this_thread::yield();
          if (!task_) return;
          task_(member);
        }
      });
    }
  }

  ~crew() {
    task_ = nullptr;
    ++started_;
    for (std::thread& each : threads_) each.join();
  }

  // Returns when every member has.
  void run(std::function<void(std::size_t)> task) {
    task_ = std::move(task);
    busy_ = threads_.size();
    ++started_;
    while (busy_ > 0) std::this_thread::yield();
  }

 private:
  std::function<void(std::size_t)> task_;
  std::atomic<unsigned> started_{0};
  std::atomic<std::size_t> busy_{0};
  std::vector<std::thread> threads_;
};
