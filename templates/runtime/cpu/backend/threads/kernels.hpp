// What is known of each kernel: how to call it, and from the symbol table its name and its static shared memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "../os/checkers.hpp"
#include "../os/symbols.hpp"

CUDA_ON_CPU_BEGIN

struct shared_variable {
  char* start;
  std::size_t bytes;
};

struct kernel_info {
  const void* function = nullptr;
  void (*call)(const void* function, void** arguments) = nullptr;
  std::string symbol;
  std::vector<shared_variable> shared;  // those that it declares itself
  std::size_t static_bytes = 0;
  int opted_in_bytes = -1;
};

class kernel_table {
 public:
  kernel_info* find(const void* function) noexcept {
    const auto found = kernels_.find(function);
    return found == kernels_.end() ? nullptr : &found->second;
  }

  kernel_info& enter(const void* function) {
    kernel_info& kernel = kernels_[function];
    if (kernel.function) return kernel;
    kernel.function = function;
    const file_symbols& file = symbols_of(os::file_of(function));
    const auto named = file.functions.find(function);
    if (named == file.functions.end()) return kernel;
    const std::string& symbol = kernel.symbol = named->second;

    // A local variable's symbol starts with that of its function.
    const bool is_mangled = symbol.compare(0, 2, "_Z") == 0;
    const std::string start = "_ZZ" + (is_mangled ? symbol.substr(2) : std::to_string(symbol.size()) + symbol) + "E";
    for (auto each = file.shared.lower_bound(start); each != file.shared.end() && each->first.rfind(start, 0) == 0;
         ++each) {
      // Static kernels of two files can have one name. The limit then counts the smaller variable.
      std::size_t least = each->second[0].bytes;
      for (const shared_variable& variable : each->second) {
        kernel.shared.push_back(variable);
        if (variable.bytes < least) least = variable.bytes;
      }
      kernel.static_bytes += least;
    }
    return kernel;
  }

 private:
  struct file_symbols {
    std::map<const void*, std::string> functions;
    std::map<std::string, std::vector<shared_variable>> shared;
  };

  const file_symbols& symbols_of(const os::loaded_file& loaded) {
    const auto [entry, is_new] = files_.try_emplace(loaded.base);
    file_symbols& file = entry->second;
    if (!is_new) return file;
    os::visit_symbols(loaded, [&file](const char* name, char* start, std::size_t bytes, bool is_function) {
      const std::size_t length = std::strcspn(name, ".");  // the optimiser may have added an ending
      if (is_function) return (void)file.functions.try_emplace(start, name, length);
      if (!is_shared(name, length)) return;
      bytes = os::usable_bytes(start, bytes);
      os::poison(start, bytes);
      file.shared[{name, length}].push_back({start, bytes});
    });
    return file;
  }

  // The tag of __shared__ ends the name, but for a number that tells namesakes apart, or the end of a namespace.
  static bool is_shared(const char* name, std::size_t length) noexcept {
    while (length > 0 && std::strchr("0123456789_E", name[length - 1])) --length;
    return length > 10 && std::strncmp(name, "_Z", 2) == 0 && std::strncmp(name + length - 8, "B6shared", 8) == 0;
  }

  std::map<const void*, kernel_info> kernels_;
  std::map<std::uintptr_t, file_symbols> files_;
};

CUDA_ON_CPU_END
