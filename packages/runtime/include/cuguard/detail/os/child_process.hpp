// Starts this program again, and shares a file with it.
#pragma once

#include <cstdio>
#include <string>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// Creates an in-memory file that no child inherits unless it is passed to run_child. Null, with errno set, on failure.
CUGUARD_DETAIL_API std::FILE* open_shared_file() noexcept;

// In a process that run_child started, opens the file that the parent shares, and arranges for this process to be
// killed if the parent dies. In any other process it returns null.
CUGUARD_DETAIL_API std::FILE* join_parent() noexcept;

// Owns a file from open_shared_file or join_parent. If the file is null, append fails and read_from returns nothing.
class shared_file {
 public:
  explicit shared_file(std::FILE* file) noexcept : file_(file) {}
  shared_file(const shared_file&) = delete;
  ~shared_file() {
    if (file_) std::fclose(file_);
  }

  std::FILE* get() const noexcept { return file_; }

  bool append(const std::string& bytes) noexcept {
    return file_ && std::fseek(file_, 0, SEEK_END) == 0 &&
           std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size() && std::fflush(file_) == 0;
  }

  std::string read_from(std::size_t offset) {
    const long end = file_ && std::fseek(file_, 0, SEEK_END) == 0 ? std::ftell(file_) : 0;
    if (end <= static_cast<long>(offset) || std::fseek(file_, static_cast<long>(offset), SEEK_SET) != 0) return {};
    std::string bytes(static_cast<std::size_t>(end) - offset, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file_));
    return bytes;
  }

 private:
  std::FILE* file_;
};

// How a child process ended. `timed_out` means that it was killed for exceeding its time limit.
struct child_exit {
  int process = 0;
  int start_error = 0;  // an errno
  bool timed_out = false;
  int signal = 0;
  int exit_code = -1;  // -1 if it is not known
};

// Runs this executable again with no arguments, and waits for it. It is killed after `seconds`.
CUGUARD_DETAIL_API child_exit run_child(std::FILE* shared, double seconds) noexcept;

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END
