// Runs this program again as a child process, which shares an in-memory file with its parent.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/detail/base/text.hpp>
#include <cuguard/detail/os/child_process.hpp>
#include <cuguard/detail/os/clock.hpp>
#include <vector>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// The environment variable that gives a child its parent's process id and the descriptor of the shared file.
constexpr const char* parent_variable = "CUGUARD_DETAIL_PARENT";

inline std::FILE* open_shared_file() noexcept {
  const int descriptor = ::memfd_create("cuguard-fresh-process", MFD_CLOEXEC);
  return descriptor < 0 ? nullptr : ::fdopen(descriptor, "r+");
}

inline std::FILE* join_parent() noexcept {
  const char* const value = std::getenv(parent_variable);
  int parent = 0, descriptor = -1;
  if (!value || std::sscanf(value, "%d:%d", &parent, &descriptor) != 2) return nullptr;
  ::unsetenv(parent_variable);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) std::_Exit(1);
  ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  std::FILE* const file = ::fdopen(descriptor, "r+");
  if (!file) std::_Exit(1);  // a child must not go on to run the program's main
  return file;
}

inline child_exit run_child(std::FILE* shared, double seconds) noexcept {
  const int descriptor = ::fileno(shared);
  // The child gets the file under a different number. Only then does every C library clear its close-on-exec flag.
  const int inherited = descriptor < 3 ? 3 : descriptor + 1;
  text setting;
  setting.add("%s=%d:%d", parent_variable, ::getpid(), inherited);
  std::vector<char*> variables{const_cast<char*>(setting.c_str())};
  for (char** each = ::environ; each && *each; ++each) variables.push_back(*each);
  variables.push_back(nullptr);
  char* const arguments[] = {program_invocation_name, nullptr};

  child_exit ending;
  ::posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ending.start_error = ::posix_spawn_file_actions_adddup2(&actions, descriptor, inherited);
  std::fflush(nullptr);  // what the parent has printed comes first
  if (!ending.start_error)
    ending.start_error =
        ::posix_spawn(&ending.process, "/proc/self/exe", &actions, nullptr, arguments, variables.data());
  ::posix_spawn_file_actions_destroy(&actions);
  if (ending.start_error) return ending;

  const double start = seconds_now();
  int status = 0;
  for (;;) {
    const bool may_block = ending.timed_out || seconds > 1e9;
    const int found = ::waitpid(ending.process, &status, may_block ? 0 : WNOHANG);
    if (found > 0) break;
    if (found < 0 && errno != EINTR) return ending;  // the program reaps its children itself
    if (found < 0) continue;
    ending.timed_out = !(seconds_now() - start < seconds);
    if (ending.timed_out) ::kill(ending.process, SIGKILL);
    if (!ending.timed_out) sleep_for(0.002);
  }
  if (WIFSIGNALED(status)) ending.signal = WTERMSIG(status);
  if (WIFEXITED(status)) ending.exit_code = WEXITSTATUS(status);
  return ending;
}

inline const char* signal_name(int number) noexcept { return ::strsignal(number); }

}  // namespace os

CUGUARD_DETAIL_COLD_END
