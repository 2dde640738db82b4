// Finds the module that an address belongs to, and reads that module's ELF file.
#pragma once

#include <cxxabi.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/detail/base/text.hpp>

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// The start of this module and the end of its code. The linker defines both in each module.
extern const char module_start[] __asm__("__ehdr_start") __attribute__((weak, visibility("hidden")));
extern const char code_end[] __asm__("_etext") __attribute__((weak, visibility("hidden")));

int read_call_stack(void** addresses, int capacity) __asm__("backtrace");

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Whether a function is in this module. Returns false if the linker did not define the module's bounds.
inline bool is_own_code(const void* function) noexcept {
  const auto start = reinterpret_cast<std::uintptr_t>(module_start), at = reinterpret_cast<std::uintptr_t>(function);
  return start != 0 && at > start && at < reinterpret_cast<std::uintptr_t>(code_end);
}

inline void demangle(const char* symbol, text& readable) noexcept {
  // An extern "C" name such as "f" would otherwise be read as a type.
  char* result = std::strncmp(symbol, "_Z", 2) == 0 ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  readable.add("%s", result ? result : symbol);
  std::free(result);
}

// Appends the path of the file that is mapped at `address`. Appends nothing if there is none.
inline void add_file_of(const void* address, text& path) noexcept {
  std::FILE* const maps = std::fopen("/proc/self/maps", "re");
  if (!maps) return;
  char* line = nullptr;
  std::size_t capacity = 0;
  while (path.empty() && ::getline(&line, &capacity, maps) > 0) {
    std::uintptr_t start = 0, end = 0;
    const auto wanted = reinterpret_cast<std::uintptr_t>(address);
    const char* const name = std::strchr(line, '/');
    if (name && std::sscanf(line, "%lx-%lx", &start, &end) == 2 && wanted >= start && wanted < end) {
      path.add("%.*s", static_cast<int>(std::strcspn(name, "\n")), name);
    }
  }
  std::free(line);
  std::fclose(maps);
}

// Call this from a callback of the driver. It appends the path of the module that called the driver, if the stack shows
// one.
inline void add_caller_of_driver(text& path) noexcept {
  void* addresses[32];
  bool has_seen_driver = false;
  for (int i = 0, count = read_call_stack(addresses, 32); i < count && path.empty(); ++i) {
    text file;
    add_file_of(addresses[i], file);
    const bool is_driver = std::strstr(file.c_str(), "/libcuda.so");
    if (has_seen_driver && !is_driver) path.add("%s", file.c_str());
    has_seen_driver |= is_driver;
  }
}

// Reads a little-endian number of up to 7 bytes. Returns 0 past the end of the file.
inline long number_at(std::FILE* file, long offset, int bytes) noexcept {
  long number = 0;
  if (std::fseek(file, offset, SEEK_SET) != 0) return 0;
  for (int i = 0, byte; i < bytes && (byte = std::fgetc(file)) != EOF; ++i) number |= static_cast<long>(byte) << 8 * i;
  return number;
}

// Finds the offsets at which a section of a 64-bit ELF file starts and ends. The range is empty unless the section
// holds code or data that is loaded with the module. Returns false if there is no section of that index.
inline bool find_section(std::FILE* file, long index, long& start, long& end) noexcept {
  if (index >= number_at(file, 60, 2)) return false;
  const long header = number_at(file, 40, 7) + index * number_at(file, 58, 2);
  const bool is_loaded = number_at(file, header + 4, 4) == 1 && (number_at(file, header + 8, 1) & 2);
  start = number_at(file, header + 24, 7);
  end = is_loaded ? start + number_at(file, header + 32, 7) : start;
  return true;
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
