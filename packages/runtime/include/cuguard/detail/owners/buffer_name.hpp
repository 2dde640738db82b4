// The parameter type for a buffer's name.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Takes a C string, a std::string or a std::string_view. It only points to the text, which the buffer then copies.
struct buffer_name {
  // A template, so that a literal 0 or nullptr in this place means the default stream.
  template <class Character, std::enable_if_t<std::is_same_v<Character, char>, int> = 0>
  buffer_name(const Character* terminated) noexcept : characters(terminated), limit(terminated ? ~std::size_t{0} : 0) {}

  template <class String, std::enable_if_t<std::is_same_v<typename String::value_type, char>, int> = 0,
            class = decltype(std::declval<const String&>().data())>
  buffer_name(const String& string) noexcept : characters(string.data()), limit(string.size()) {}

  const char* characters;
  std::size_t limit;  // the name ends after this many bytes, or before a zero byte
};

}  // namespace detail
CUGUARD_DETAIL_END
