#pragma once

#include <cstdarg>
#include <cstddef>

#include "config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A string builder that needs no heap, so that a destructor can report when memory has run out. Text that does not fit
// is cut off.
class text {
 public:
  [[gnu::always_inline]] text() noexcept { own_[0] = '\0'; }
  text(const text&) = delete;

  // These append, with printf's formats.
  CUGUARD_DETAIL_PRINTF(2, 3) CUGUARD_DETAIL_API text& add(const char* format, ...) noexcept;
  CUGUARD_DETAIL_PRINTF(2, 0) CUGUARD_DETAIL_API void add_list(const char* format, std::va_list arguments) noexcept;

  [[gnu::always_inline]] const char* c_str() const noexcept { return characters_; }
  [[gnu::always_inline]] bool empty() const noexcept { return length_ == 0; }

 private:
  friend class report;  // A report lets its texts grow on the heap, and frees them.

  char* characters_ = own_;
  std::size_t length_ = 0;
  std::size_t capacity_ = sizeof own_;
  bool may_grow_ = false;
  char own_[4096];
};

}  // namespace detail
CUGUARD_DETAIL_END
