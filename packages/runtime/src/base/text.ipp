// Implements `text`, the printf-style buffer that reports are built in.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/detail/base/text.hpp>

CUGUARD_DETAIL_COLD_BEGIN

inline text& text::add(const char* format, ...) noexcept {
  std::va_list arguments;
  va_start(arguments, format);
  add_list(format, arguments);
  va_end(arguments);
  return *this;
}

inline void text::add_list(const char* format, std::va_list arguments) noexcept {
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

CUGUARD_DETAIL_COLD_END
