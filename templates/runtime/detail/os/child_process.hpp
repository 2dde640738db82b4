// Starts this program again, and shares a file with it.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "launches.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail::os {

// Holds the parent's process id and the descriptor of the shared file.
constexpr const char* parent_variable = "CUGUARD_DETAIL_PARENT";

// A file in memory, which only a child that is given it inherits.
class shared_file {
 public:
  shared_file() noexcept : shared_file(::memfd_create("cuguard-fresh-process", MFD_CLOEXEC)) {}
  explicit shared_file(int descriptor) noexcept : file_(descriptor < 0 ? nullptr : ::fdopen(descriptor, "r+")) {}
  shared_file(const shared_file&) = delete;
  ~shared_file() {
    if (file_) std::fclose(file_);
  }

  int descriptor() const noexcept { return ::fileno(file_); }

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

// In a child, gives the descriptor of the shared file, and sees that the child does not outlive its parent. Else -1.
inline int join_parent() noexcept {
  const char* const value = std::getenv(parent_variable);
  int parent = 0, descriptor = -1;
  if (!value || std::sscanf(value, "%d:%d", &parent, &descriptor) != 2) return -1;
  ::unsetenv(parent_variable);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) std::_Exit(1);
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

struct child_ending {
  int process = 0;
  int start_error = 0;  // an errno
  bool was_late = false;
  int signal = 0;
  int exit_code = -1;  // -1 if it is not known
};

// Runs this executable with `name` as its only argument, and kills it after `seconds`.
inline child_ending run_child(const char* name, const shared_file& file, double seconds) {
  // The copy has another number, since only then does every C library let it survive the exec.
  const int inherited = file.descriptor() < 3 ? 3 : file.descriptor() + 1;
  text setting;
  setting.add("%s=%d:%d", parent_variable, ::getpid(), inherited);
  std::vector<char*> variables{const_cast<char*>(setting.c_str())};
  for (char** each = ::environ; each && *each; ++each) variables.push_back(*each);
  variables.push_back(nullptr);
  char* const arguments[] = {const_cast<char*>(name), nullptr};

  child_ending ending;
  ::posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ending.start_error = ::posix_spawn_file_actions_adddup2(&actions, file.descriptor(), inherited);
  std::fflush(nullptr);  // what the parent has printed comes first
  if (!ending.start_error)
    ending.start_error =
        ::posix_spawn(&ending.process, "/proc/self/exe", &actions, nullptr, arguments, variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (ending.start_error) return ending;

  const double start = seconds_now();
  int status = 0;
  for (;;) {
    const bool may_block = ending.was_late || seconds > 1e9;
    const int found = ::waitpid(ending.process, &status, may_block ? 0 : WNOHANG);
    if (found > 0) break;
    if (found < 0 && errno != EINTR) return ending;  // the program reaps its children itself
    if (found < 0) continue;
    ending.was_late = !(seconds_now() - start < seconds);
    if (ending.was_late) ::kill(ending.process, SIGKILL);
    if (!ending.was_late) sleep_for(0.002);
  }
  if (WIFSIGNALED(status)) ending.signal = WTERMSIG(status);
  if (WIFEXITED(status)) ending.exit_code = WEXITSTATUS(status);
  return ending;
}

inline const char* program_name() noexcept { return program_invocation_name; }
inline const char* signal_name(int number) noexcept { return ::strsignal(number); }

}  // namespace detail::os
CUGUARD_DETAIL_END
