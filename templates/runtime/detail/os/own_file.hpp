// Reads the executable or shared library that an address belongs to.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../base/text.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail::os {

// Adds nothing if the address is not in a file.
CUGUARD_DETAIL_COLD void add_file_of(const void* address, text& path) noexcept {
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

int read_call_stack(void** addresses, int capacity) __asm__("backtrace");

// For a callback from the driver: adds the file of the code that called the driver. Adds nothing if that is not known.
CUGUARD_DETAIL_COLD void add_caller_of_driver(text& path) noexcept {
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

// A little-endian number of up to 7 bytes, or 0 past the end of the file.
CUGUARD_DETAIL_COLD long number_at(std::FILE* file, long offset, int bytes) noexcept {
  long number = 0;
  if (std::fseek(file, offset, SEEK_SET) != 0) return 0;
  for (int i = 0, byte; i < bytes && (byte = std::fgetc(file)) != EOF; ++i) number |= static_cast<long>(byte) << 8 * i;
  return number;
}

// Where a section of a 64-bit ELF file starts and ends. False if it has no section of that index.
CUGUARD_DETAIL_COLD bool find_section(std::FILE* file, long index, long& start, long& end) noexcept {
  if (index >= number_at(file, 60, 2)) return false;
  const long header = number_at(file, 40, 7) + index * number_at(file, 58, 2);
  const bool is_loaded = number_at(file, header + 4, 4) == 1 && (number_at(file, header + 8, 1) & 2);
  start = number_at(file, header + 24, 7);
  end = is_loaded ? start + number_at(file, header + 32, 7) : start;
  return true;
}

}  // namespace detail::os
CUGUARD_DETAIL_END
