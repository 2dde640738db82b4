// What is known of each kernel: how to call it, and from the symbol table its name and its static shared memory.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstring>

#include "../os/checkers.hpp"
#include "../os/symbols.hpp"

CUDA_ON_CPU_BEGIN

struct shared_variable {
  os::symbol symbol;
  const shared_variable* next;
};

// The range starts at its function.
struct kernel_info : range {
  void (*start_threads)(const void* function, void** arguments) = nullptr;
  const char* symbol = nullptr;
  const shared_variable* shared = nullptr;  // those that it declares itself
  std::size_t static_bytes = 0;
  int opted_in_bytes = -1;
};

class kernel_table {
 public:
  CUDA_ON_CPU_COLD kernel_info& enter(const void* function) noexcept {
    if (kernel_info* const known = kernels_.find({function})) return *known;
    kernel_info& kernel = kernels_.add({{function}});
    const file_info& file = file_with(function);
    for (std::size_t i = 0; i < file.symbols.size() && !kernel.symbol; ++i) {
      const os::symbol each = file.symbols[i];
      if (each.is_function && each.start == function) kernel.symbol = ::strndup(each.name, length_of(each.name));
    }
    for (const shared_variable* each = kernel.symbol ? file.shared : nullptr; each; each = each->next) {
      if (is_local_to(each->symbol.name, kernel.symbol)) add_shared(kernel, each->symbol);
    }
    return kernel;
  }

 private:
  struct file_info : range {
    os::symbol_table symbols;
    const shared_variable* shared;
  };

  // Without the ending that an optimiser may have added.
  static std::size_t length_of(const char* name) noexcept { return std::strcspn(name, "."); }

  // The tag of __shared__ ends the name, but for a number that tells namesakes apart, or the end of a namespace.
  CUDA_ON_CPU_COLD static bool is_shared(const char* name) noexcept {
    std::size_t length = length_of(name);
    while (length > 0 && std::strchr("0123456789_E", name[length - 1])) --length;
    return length > 10 && std::strncmp(name, "_Z", 2) == 0 && std::strncmp(name + length - 8, "B6shared", 8) == 0;
  }

  // "_ZZ4sortPiE4tile" is local to "_Z4sortPi", and "_ZZ4sortE4tile" to "sort".
  CUDA_ON_CPU_COLD static bool is_local_to(const char* variable, const char* function) noexcept {
    if (std::strncmp(variable, "_ZZ", 3) != 0) return false;
    variable += 3;
    if (std::strncmp(function, "_Z", 2) == 0) {
      function += 2;
    } else {
      variable += std::strspn(variable, "0123456789");
    }
    const std::size_t length = std::strlen(function);
    return std::strncmp(variable, function, length) == 0 && variable[length] == 'E';
  }

  // Static kernels of two files can have one name. The limit then counts the smallest of their namesakes.
  CUDA_ON_CPU_COLD static void add_shared(kernel_info& kernel, const os::symbol& added) noexcept {
    std::size_t counted = 0;
    for (const shared_variable* each = kernel.shared; each; each = each->next) {
      const bool is_namesake = std::strncmp(each->symbol.name, added.name, length_of(added.name)) == 0;
      if (is_namesake && (counted == 0 || each->symbol.bytes < counted)) counted = each->symbol.bytes;
    }
    if (counted == 0 || added.bytes < counted) kernel.static_bytes += added.bytes - counted;
    kernel.shared = new shared_variable{added, kernel.shared};
  }

  CUDA_ON_CPU_COLD const file_info& file_with(const void* function) noexcept {
    if (const file_info* const known = files_.find({function})) return *known;
    const os::loaded_file loaded = os::file_of(function);
    os::keep_loaded(loaded);  // or its addresses could come to mean something else
    file_info& file = files_.add({loaded, os::symbol_table(loaded), nullptr});
    for (std::size_t i = 0; i < file.symbols.size(); ++i) {
      os::symbol each = file.symbols[i];
      if (!each.is_writable_variable || !is_shared(each.name)) continue;
      each.bytes = os::usable_bytes(each.start, each.bytes);
      os::poison(each.start, each.bytes);
      file.shared = new shared_variable{each, file.shared};
    }
    return file;
  }

  table<kernel_info> kernels_;
  table<file_info> files_;
};

CUDA_ON_CPU_END
