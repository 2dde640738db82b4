#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdio>

#include "config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Formatted text that needs no heap, so that a destructor can report when memory has run out. Excess is cut off.
class text {
 public:
  static constexpr std::size_t capacity = 4096;

  CUGUARD_DETAIL_TRIVIAL text() noexcept { characters_[0] = '\0'; }

  CUGUARD_DETAIL_PRINTF(2, 3) CUGUARD_DETAIL_COLD text& add(const char* format, ...) noexcept {
    std::va_list arguments;
    va_start(arguments, format);
    add_list(format, arguments);
    va_end(arguments);
    return *this;
  }

  CUGUARD_DETAIL_PRINTF(2, 0) CUGUARD_DETAIL_COLD void add_list(const char* format, std::va_list arguments) noexcept {
    const int wanted = std::vsnprintf(characters_ + length_, capacity - length_, format, arguments);
    if (wanted > 0) length_ += static_cast<std::size_t>(wanted);
    if (length_ >= capacity) length_ = capacity - 1;
  }

  CUGUARD_DETAIL_TRIVIAL const char* c_str() const noexcept { return characters_; }
  CUGUARD_DETAIL_TRIVIAL bool empty() const noexcept { return length_ == 0; }

 private:
  char characters_[capacity];
  std::size_t length_ = 0;
};

}  // namespace detail
CUGUARD_DETAIL_END
