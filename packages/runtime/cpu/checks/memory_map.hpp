// Says what an address belongs to: an allocation, a variable, or the block's dynamic shared memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>

#include "report.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

using address = std::uintptr_t;

inline address address_of(const volatile void* pointer) noexcept { return reinterpret_cast<address>(pointer); }

enum class space { device, pinned, managed, shared, variable, constant };

struct object {
  bool holds(address first, std::size_t count) const noexcept {
    return first - start < bytes && count <= bytes - (first - start);
  }

  // "360 bytes of device memory, allocated at main.cu:12"
  std::string text() const {
    const std::string size = bytes_text(bytes);
    if (symbol) return (where == space::shared ? "__shared__ " : "") + variable_name(symbol) + ", " + size;
    if (where == space::shared) return size + " of dynamic shared memory";
    const char* const kind = where == space::device ? "device" : where == space::pinned ? "pinned" : "managed";
    return size + " of " + kind + " memory, allocated at " + user_lines(allocated);
  }

  address start = 0;
  std::size_t bytes = 0;
  space where = space::device;
  const char* symbol = nullptr;  // of a variable
  call_stack allocated = {}, freed = {};
  bool is_device_variable = false;
};

// A flag for each page that may hold memory of CUDA's. Nearly all of the host's accesses are to other pages, and this
// lets them pass without a lock. Pages share flags, so a set flag proves nothing.
class page_filter {
 public:
  void add(address start, std::size_t bytes) noexcept {
    for (address page = start / page_bytes, left = count; page * page_bytes < start + bytes && left > 0; ++page, --left)
      flags_[page % count].store(true, std::memory_order_relaxed);
  }

  bool may_have(address start, std::size_t bytes) const noexcept {
    return bytes > page_bytes || has(start) || has(start + bytes - 1);
  }

 private:
  static constexpr address page_bytes = 4096, count = 1 << 20;

  bool has(address byte) const noexcept { return flags_[byte / page_bytes % count].load(std::memory_order_relaxed); }

  std::atomic<bool> flags_[count];
};

inline page_filter cuda_pages;

class memory_map {
 public:
  void add(address start, std::size_t bytes, space where) {
    const object* const first = find(start);
    objects_.erase(objects_.lower_bound(first ? first->start : start), objects_.lower_bound(start + bytes));
    std::fill(std::begin(recent_), std::end(recent_), nullptr);
    objects_[start] = {start, bytes, where, nullptr, current_stack()};
    cuda_pages.add(start, bytes);
  }

  void add_device_variable(address start, std::size_t bytes, const char* name) {
    objects_[start] = {start, bytes, space::variable, name, {}, {}, true};
    cuda_pages.add(start, bytes);
  }

  // An allocation is remembered after its free, until its addresses are used again.
  void mark_freed(address start) {
    const auto found = objects_.find(start);
    if (found != objects_.end()) found->second.freed = current_stack();
  }

  void set_dynamic_shared(address start, std::size_t bytes) noexcept {
    dynamic_shared_.start = start, dynamic_shared_.bytes = bytes;
  }

  // The object that holds a byte, or null. It may have been freed.
  const object* find(address byte) noexcept {
    if (dynamic_shared_.holds(byte, 1)) return &dynamic_shared_;
    const object*& recent = recent_[byte / 256 % std::size(recent_)];
    if (recent && recent->holds(byte, 1)) return recent;
    auto after = objects_.upper_bound(byte);
    return after != objects_.begin() && (--after)->second.holds(byte, 1) ? recent = &after->second : nullptr;
  }

  // As find, but it first reads the variables of the module that holds the byte.
  const object* find_for_kernel(address byte) {
    if (const object* const known = find(byte)) return known;
    load_segment(byte);
    return find(byte);
  }

  // Reads the variables of the segment that holds a byte, if there is one and they are not known yet.
  void load_segment(address byte) {
    const os::loaded_file segment = os::file_of(reinterpret_cast<void*>(byte));
    if (!*segment.path || segments_.find(segment)) return;
    segments_.add(segment);
    segment.is_writable ? add_variables(segment)
                        : add_object({address_of(segment.start), segment.bytes, space::constant});
  }

  // The object that is closest to a byte outside all of them, if that is near enough to have been meant.
  const object* nearest(address byte) const noexcept {
    const object* best = nullptr;
    std::size_t least = 1 << 20;
    const auto consider = [&](const object& each) {
      const std::size_t distance = byte < each.start ? each.start - byte : byte - (each.start + each.bytes);
      const bool is_likely = distance <= std::max<std::size_t>(each.bytes, 4096) || each.where == space::shared;
      if (is_likely && distance < least && each.where != space::constant) best = &each, least = distance;
    };
    const auto after = objects_.upper_bound(byte);
    if (after != objects_.begin()) consider(std::prev(after)->second);
    if (after != objects_.end()) consider(after->second);
    if (byte - dynamic_shared_.start + 4096 < dynamic_shared_.bytes + 8192) consider(dynamic_shared_);
    return best;
  }

  template <class Predicate>
  bool any(Predicate is_wanted) const {
    return std::any_of(objects_.begin(), objects_.end(), [&](const auto& each) { return is_wanted(each.second); });
  }

 private:
  void add_object(const object& added) { objects_.emplace(added.start, added); }

  void add_variables(const os::loaded_file& segment) {
    const os::symbol_table symbols(segment);
    for (std::size_t i = 0; i < symbols.size(); ++i) {
      const os::symbol each = symbols[i];
      if (!each.is_writable_variable || each.bytes == 0 || !segment.overlaps({each.start})) continue;
      const space where = kernel_table::is_shared(each.name) ? space::shared
                          : is_managed_variable(each)        ? space::managed
                                                             : space::variable;
      add_object({address_of(each.start), os::usable_bytes(each.start, each.bytes), where, each.name});
    }
  }

  std::map<address, object> objects_;
  object dynamic_shared_{0, 0, space::shared};
  const object* recent_[256] = {};
  table<range> segments_;
};

}  // namespace checking
CUDA_ON_CPU_END
