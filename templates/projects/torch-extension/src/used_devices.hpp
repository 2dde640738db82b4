// Remembers the devices on which the operators have run. A tensor's device need not be the current one.
#pragma once

#include <cuguard/check.hpp>
#include <mutex>
#include <set>

class used_devices {
 public:
  static void add(int device) {
    const std::lock_guard<std::mutex> held(lock_);
    all_.insert(device);
  }

  // Waits for each of them and for the current device, and throws if a kernel failed. None is ever forgotten, because a
  // captured graph can run an operator again at any time.
  static void synchronize() {
    struct restore_device {
      int device = 0;
      ~restore_device() { (void)cudaSetDevice(device); }
    };
    int current = 0;
    CUGUARD_CHECK(cudaGetDevice(&current));
    const restore_device restore{current};
    for (const int device : with(current)) {
      CUGUARD_CHECK(cudaSetDevice(device));
      CUGUARD_CHECK(cudaDeviceSynchronize());
    }
  }

 private:
  static std::set<int> with(int device) {
    const std::lock_guard<std::mutex> held(lock_);
    std::set<int> devices = all_;
    devices.insert(device);
    return devices;
  }

  static inline std::mutex lock_;
  static inline std::set<int> all_;
};
