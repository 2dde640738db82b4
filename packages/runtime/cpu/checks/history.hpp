// Keeps the recent accesses to each byte of memory.
#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "block_order.hpp"
#include "call_paths.hpp"
#include "reporter.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

enum class scope : unsigned { none, block, device };

struct past_access {
  bool is_empty() const noexcept { return by == 0; }

  serial by : 63;          // the block, or the copy
  bool may_be_cached : 1;  // of a write: its kernel had read these bytes before, so a cache may hold the old value
  word time : 28;          // by the block's clock
  word from : 20;          // a site
  word thread : 10;
  access_kind kind : 3;
  bool is_block_scoped : 1;  // as atomicAdd_block is
  scope publishes_to : 2;    // how far the fence before an atomic write reaches
};

// The accesses to a run of bytes that have always been accessed together. There is room for a write and two readers.
using cell = std::array<past_access, 3>;

// A page's cells start out as one, and are split only as finely as the accesses are. A buffer that is only copied
// therefore costs next to nothing, and one of floats 12 times its size.
class history {
 public:
  // Calls `visit(cell, its address)` for the cells of a range, which it makes and splits as needed.
  template <class Visit>
  void update(address start, std::size_t bytes, Visit visit) {
    for_each_part(start, bytes, [&](address number, address first, address end) {
      page& own = page_at(number);
      const auto shift = static_cast<unsigned>(__builtin_ctzll(first | end | page_bytes));
      if (shift < own.shift) own.split(shift);
      for (address at = first; at < end; at += address{1} << own.shift)
        visit(own.cells[at >> own.shift], number * page_bytes + at);
    });
  }

  // Calls `visit(cell, an address in it)` for the cells that a range has.
  template <class Visit>
  void inspect(address start, std::size_t bytes, Visit visit) {
    for_each_part(start, bytes, [&](address number, address first, address end) {
      const auto found = pages_.find(number);
      if (found == pages_.end()) return;
      page& own = found->second;
      for (address index = first >> own.shift; index << own.shift < end; ++index)
        visit(own.cells[index], number * page_bytes + std::max(first, index << own.shift));
    });
  }

  void clear(address start, std::size_t bytes) {
    for_each_part(start, bytes, [&](address number, address first, address end) {
      if (end - first == page_bytes) {
        pages_.erase(number);
        recent_[number % std::size(recent_)] = {};
      } else if (pages_.count(number)) {
        update(number * page_bytes + first, end - first, [](cell& each, address) { each = {}; });
      }
    });
  }

 private:
  static constexpr unsigned page_shift = 12;
  static constexpr address page_bytes = address{1} << page_shift;

  struct page {
    void split(unsigned finer) {
      std::vector<cell> parts(page_bytes >> finer);
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = cells[i >> (shift - finer)];
      cells = std::move(parts);
      shift = finer;
    }

    unsigned shift = page_shift;  // a cell stands for 2^shift bytes
    std::vector<cell> cells = std::vector<cell>(1);
  };

  // Calls `part(page number, first offset, end offset)` for each page of a range.
  template <class Part>
  static void for_each_part(address start, std::size_t bytes, Part part) {
    for (const address end = start + bytes; start < end; start = (start / page_bytes + 1) * page_bytes)
      part(start / page_bytes, start % page_bytes, std::min(page_bytes, start % page_bytes + (end - start)));
  }

  page& page_at(address number) {
    auto& [recent_number, recent] = recent_[number % std::size(recent_)];
    if (recent && recent_number == number) return *recent;
    cuda_pages.add(number * page_bytes, 1);
    recent_number = number;
    return *(recent = &pages_[number]);
  }

  std::unordered_map<address, page> pages_;
  std::pair<address, page*> recent_[1024] = {};
};

}  // namespace checking
CUDA_ON_CPU_END
