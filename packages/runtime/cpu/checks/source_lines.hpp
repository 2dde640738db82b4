// Turns addresses of code into the user's files and lines. It runs addr2line, and only when there is a report to print.
#pragma once

#include <cxxabi.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "../cuda_runtime.h"

CUDA_ON_CPU_BEGIN
namespace checking {

// Addresses inside the instructions that led to a point, innermost first.
using call_stack = std::vector<std::uintptr_t>;

inline call_stack current_stack() {
  constexpr std::size_t most_frames = 32;
  call_stack stack;
  const auto visit = [](_Unwind_Context* frame, void* data) {
    call_stack& found = *static_cast<call_stack*>(data);
    int is_exact = 0;  // true where a signal arrived, and false for a return address
    if (const std::uintptr_t code = _Unwind_GetIPInfo(frame, &is_exact)) found.push_back(is_exact ? code : code - 1);
    return found.size() < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  stack.reserve(most_frames);
  (void)_Unwind_Backtrace(visit, &stack);
  return stack;
}

template <class... Values>
std::string format(const char* pattern, Values... values) {
  std::string text(static_cast<std::size_t>(std::snprintf(nullptr, 0, pattern, values...)), '\0');
  std::snprintf(text.data(), text.size() + 1, pattern, values...);
  return text;
}

// Whether a file belongs to the compiler or to a copy of cuguard, which is known by the backend in it.
inline bool is_library_file(const std::filesystem::path& file) {
  if (!file.is_absolute()) return true;
  for (const char* part :
       {"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "/compiler-rt/", "/libsanitizer/"}) {
    if (file.native().find(part) != std::string::npos) return true;
  }
  for (auto folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (::access((folder / "cpu/cuda_runtime.h").c_str(), F_OK) == 0) return true;
  }
  return false;
}

// The "FILE:LINE" of the frames from `frame` on that are in one module, and of each call that they are inlined into. It
// moves `frame` past them.
inline std::vector<std::string> next_lines(const call_stack& stack, std::size_t& frame) {
  const os::loaded_file module = os::file_of(reinterpret_cast<void*>(stack[frame]));
  std::string offsets;
  for (; frame < stack.size() && module.overlaps({reinterpret_cast<void*>(stack[frame])}); ++frame)
    offsets += format(" %zx", stack[frame] - module.base);
  // The shell sees only numbers, so the module's path needs no quoting.
  std::FILE* const file = std::fopen(module.path, "re");
  if (!file) return {};
  const std::string command = format("PATH=$PATH:/usr/bin addr2line -i -e /proc/%d/fd/%d%s 2>/dev/null", ::getpid(),
                                     ::fileno(file), offsets.c_str());
  std::vector<std::string> lines;
  if (std::FILE* const output = ::popen(command.c_str(), "re")) {
    for (char text[4096]; std::fgets(text, sizeof text, output);) {
      const std::string line = text;
      lines.push_back(line.substr(0, std::min(line.rfind(" (discriminator"), line.rfind('\n'))));
    }
    ::pclose(output);
  }
  std::fclose(file);
  return lines;
}

// The innermost lines of a stack that are the user's own, as "main.cu:7" or "main.cu:7, called from main.cu:20".
inline std::string user_lines(const call_stack& stack) {
  std::error_code ignored;
  const std::string here = (std::filesystem::current_path(ignored) / "").native();
  std::vector<std::string> found;
  bool was_in_chevrons = false;
  std::string kernel_line;
  for (std::size_t frame = 0; frame < stack.size() && found.size() < 2;) {
    for (const std::string& line : next_lines(stack, frame)) {
      const std::filesystem::path place = std::filesystem::path(line).lexically_normal();
      // Chevrons call the kernel, which then launches itself. That frame says nothing of where the launch is, and
      // comes twice if the optimiser has split the kernel.
      if (std::exchange(was_in_chevrons, line.find("/cc/translated.h:") != line.npos)) kernel_line = line;
      if (line == kernel_line) continue;
      if (is_library_file(place) || std::atoi(line.c_str() + line.rfind(':') + 1) == 0) continue;
      const std::string shown = place.native().substr(place.native().rfind(here, 0) == 0 ? here.size() : 0);
      if (found.empty() || found.back() != shown) found.push_back(shown);
    }
  }
  if (found.empty()) return "an unknown line";
  return found.size() == 1 ? found[0] : found[0] + ", called from " + found[1];
}

inline std::string demangled(const char* symbol) {
  const std::string mangled(symbol, std::strcspn(symbol, "."));
  char* const text =
      mangled.rfind("_Z", 0) == 0 ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr;
  const std::string name = text ? text : mangled;
  std::free(text);
  return name;
}

// "scale<float>", for the symbol of `void scale<float>(float*)`.
inline std::string kernel_name(const char* symbol) {
  std::string name = demangled(symbol);
  for (const std::string noise : {"(anonymous namespace)::", "void "}) {
    if (const std::size_t at = name.find(noise); at == 0 || (at != name.npos && noise[0] == '('))
      name.erase(at, noise.size());
  }
  if (name.back() != ')') return name;
  std::size_t end = name.size();
  for (int depth = 0; (depth += (name[end - 1] == ')') - (name[end - 1] == '(')) > 0;) --end;
  return name.substr(0, end - 1);
}

// "tile", for the symbol of `sort(int*)::tile[abi:shared]`.
inline std::string variable_name(const char* symbol) {
  const std::string name = demangled(symbol);
  std::size_t start = name.size();
  for (int angles = 0; start > 1 && (angles > 0 || name.compare(start - 2, 2, "::") != 0); --start)
    angles += (name[start - 1] == '>') - (name[start - 1] == '<');
  const std::string last = start > 1 ? name.substr(start) : name;
  return last.substr(0, last.find('['));
}

}  // namespace checking
CUDA_ON_CPU_END
