// Prints a report in the form that cuguard's other reports have.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

#include "source_lines.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

class report {
 public:
  explicit report(const std::string& title) : text_("cuguard: " + title + "\n") {}

  report& sentence(const std::string& words) { return text_ += "  " + words + "\n", *this; }
  report& row(const char* label, const std::string& value) { return sentence(format("%-9s %s", label, value.c_str())); }

  void print() const { std::fputs(text_.c_str(), stderr); }

  // Prints the report. If the program is being checked, that ends it.
  void finish() const {
    std::fflush(stdout);
    print();
    if (has_check) ::_exit(1);
  }

 private:
  std::string text_;
};

// "256", or "16x16"
inline std::string shape_text(dim3 shape) {
  return format(shape.z != 1 ? "%ux%ux%u" : shape.y != 1 ? "%ux%u" : "%u", shape.x, shape.y, shape.z);
}

// "(3,1,0)", for the block or the thread with that linear number.
inline std::string index_text(word number, dim3 shape) {
  return format("(%llu,%llu,%llu)", number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y);
}

// "1 byte", or "4 bytes"
inline std::string bytes_text(std::size_t bytes) { return format(bytes == 1 ? "%zu byte" : "%zu bytes", bytes); }

inline std::string kernel_text(const kernel_info& kernel) {
  return "kernel " + (kernel.symbol ? kernel_name(kernel.symbol) : "(unknown)");
}

// "main.cu:7, block (0,0,0), thread (5,0,0)", for the thread that is running.
inline std::string running_thread_text(const std::string& line) {
  const uint3 block = grid.block_index, thread = grid.current.index;
  return format("%s, block (%u,%u,%u), thread (%u,%u,%u)", line.c_str(), block.x, block.y, block.z, thread.x, thread.y,
                thread.z);
}

}  // namespace checking
CUDA_ON_CPU_END
