#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Formatted text that needs no heap, so that a destructor can report when memory has run out. Excess is cut off.
class text {
 public:
  CUGUARD_DETAIL_TRIVIAL text() noexcept { own_[0] = '\0'; }
  text(const text&) = delete;

  CUGUARD_DETAIL_PRINTF(2, 3) CUGUARD_DETAIL_COLD text& add(const char* format, ...) noexcept {
    std::va_list arguments;
    va_start(arguments, format);
    add_list(format, arguments);
    va_end(arguments);
    return *this;
  }

  CUGUARD_DETAIL_PRINTF(2, 0) CUGUARD_DETAIL_COLD void add_list(const char* format, std::va_list arguments) noexcept {
    std::va_list again;
    va_copy(again, arguments);
    const int added = std::vsnprintf(characters_ + length_, capacity_ - length_, format, arguments);
    const std::size_t wanted = length_ + static_cast<std::size_t>(added > 0 ? added : 0);
    if (void* const larger = may_grow_ && wanted >= capacity_ ? std::malloc(2 * wanted) : nullptr) {
      std::memcpy(larger, characters_, length_);
      if (characters_ != own_) std::free(characters_);
      characters_ = static_cast<char*>(larger);
      capacity_ = 2 * wanted;
      std::vsnprintf(characters_ + length_, capacity_ - length_, format, again);
    }
    va_end(again);
    length_ = wanted < capacity_ ? wanted : capacity_ - 1;
  }

  CUGUARD_DETAIL_TRIVIAL const char* c_str() const noexcept { return characters_; }
  CUGUARD_DETAIL_TRIVIAL bool empty() const noexcept { return length_ == 0; }

 private:
  friend class report;  // whose texts move to the heap when they can, and which frees them

  char* characters_ = own_;
  std::size_t length_ = 0;
  std::size_t capacity_ = sizeof own_;
  bool may_grow_ = false;
  char own_[4096];
};

}  // namespace detail
CUGUARD_DETAIL_END
