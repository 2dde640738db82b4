// Follows the addresses of functions and virtual tables that the host hands to kernels. A GPU has its own copy of each,
// at another address. Here the two addresses are equal, so only their origin tells them apart: an address is the host's
// if the host stored or passed it, and had not fetched it from memory that the device wrote.
#pragma once

#include <link.h>
#include <unwind.h>

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "memory_map.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

// Whether a function starts at an address. Unlike the symbol table, the unwinder also knows the C library's.
inline bool is_function(address value) noexcept {
  void* const code = reinterpret_cast<void*>(value);
  return value != 0 && _Unwind_FindEnclosingFunction(static_cast<char*>(code) + 1) == code;
}

class host_addresses {
 public:
  // Most programs never hand over such an address, and their kernels' accesses need no further look.
  bool is_in_use() const noexcept { return !stored_.empty() || is_in_arguments(); }
  bool is_in_arguments() const noexcept { return !passed_.empty(); }

  void begin_work() {
    settle();
    passed_.clear();
    last_read_ = 0;
    find_segments();
  }

  // Memory is freed, or is written by the device.
  void forget(address start, std::size_t bytes) {
    if (unsettled_.overlaps({reinterpret_cast<void*>(start), bytes})) settle();
    stored_.erase(stored_.lower_bound(start), stored_.lower_bound(start + bytes));
  }

  // Host code is about to access pinned or managed memory.
  void host_accesses(address start, std::size_t bytes, bool is_write) {
    if (bytes < sizeof(address)) return;
    if (is_write) {
      settle();
      unsettled_ = {reinterpret_cast<void*>(start), bytes};
      return;
    }
    for_each_address(start, bytes, [&](address at, address value) {
      if (!unsettled_.overlaps({reinterpret_cast<void*>(at)}) && !is_stored(at, value)) fetched_.insert(value);
    });
  }

  // The runtime is about to copy memory.
  void copies(const void* to, const void* from, std::size_t bytes) {
    const bool is_from_host = type_of(from) == cudaMemoryTypeUnregistered;
    std::map<address, address> copied;
    for_each_address(address_of(from), bytes, [&](address at, address value) {
      if (is_from_host || is_stored(at, value)) {
        copied[at - address_of(from) + address_of(to)] = value;
      } else {
        fetched_.insert(value);
      }
    });
    forget(address_of(to), bytes);
    if (type_of(to) != cudaMemoryTypeUnregistered) stored_.merge(copied);
  }

  // Notes an argument of the launch that is starting, and returns the host's addresses in it.
  std::vector<address> add_argument(const void* start, std::size_t bytes) {
    std::vector<address> found;
    for_each_address(address_of(start), bytes, [&](address, address value) {
      if (!fetched_.count(value)) found.push_back(value);
    });
    passed_.insert(found.begin(), found.end());
    return found;
  }

  // These two return the host's address that a kernel is about to read, or 0. A wider read only copies a structure.
  address kernel_reads(address start, std::size_t bytes) {
    const address value = bytes == sizeof(address) ? word_at(start) : 0;
    return last_read_ = is_stored(start, value) && !fetched_.count(value) ? value : 0;
  }
  address kernel_reads_local(address start, std::size_t bytes) {
    return last_read_ = bytes == sizeof(address) && passed_.count(word_at(start)) ? word_at(start) : 0;
  }

  void count_as_fetched(address value) { fetched_.insert(value), passed_.erase(value); }

  const std::map<address, address>& segments() const noexcept { return segments_; }
  address last_read() const noexcept { return last_read_; }

 private:
  static address word_at(address start) noexcept {
    address value;
    __builtin_memcpy(&value, reinterpret_cast<void*>(start), sizeof value);
    return value;
  }

  bool is_stored(address at, address value) const {
    const auto found = stored_.find(at);
    return found != stored_.end() && found->second == value;
  }

  // Calls `visit(where, value)` for each word of a range that points into a module.
  template <class Visit>
  void for_each_address(address start, std::size_t bytes, Visit visit) {
    if (segments_.empty()) find_segments();
    const address first = segments_.begin()->second, size = segments_.rbegin()->first - first;
    for (address at = start; at + sizeof(address) <= start + bytes; at += sizeof(address)) {
      const address value = word_at(at);
      if (value - first < size && segments_.upper_bound(value)->second <= value) visit(at, value);
    }
  }

  // The instrumentation runs before a store, so the value is looked at when the next store or the next work begins.
  void settle() {
    const range written = std::exchange(unsettled_, range{nullptr, 0});
    if (written.bytes == 0) return;
    forget(address_of(written.start), written.bytes);
    for_each_address(address_of(written.start), written.bytes, [&](address at, address value) { stored_[at] = value; });
  }

  // A program that is linked with -no-pie is left out, because its addresses are as small as ordinary numbers.
  void find_segments() {
    const auto add = [](::dl_phdr_info* file, std::size_t, void* data) {
      for (const Elf64_Phdr* part = file->dlpi_phdr; part != file->dlpi_phdr + file->dlpi_phnum; ++part) {
        const address start = file->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && file->dlpi_addr != 0)
          static_cast<host_addresses*>(data)->segments_[start + part->p_memsz] = start;
      }
      return 0;
    };
    ::dl_iterate_phdr(add, this);
  }

  std::map<address, address> segments_;  // the start of each segment, by its end
  std::map<address, address> stored_;    // what the host has put in CUDA's memory, by its place
  std::set<address> passed_, fetched_;
  range unsettled_{nullptr, 0};
  address last_read_ = 0;
};

}  // namespace checking
CUDA_ON_CPU_END
