// ThreadSanitizer fails at start-up where the kernel randomises addresses widely, so a program that links this starts
// itself again with that turned off. It runs before the sanitizer does, and so makes only direct system calls.
#include <sys/personality.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((no_sanitize("thread"))) static void fix_addresses(int, char** arguments, char** environment) {
  const long current = syscall(SYS_personality, 0xffffffff);
  if (current < 0 || (current & ADDR_NO_RANDOMIZE) || syscall(SYS_personality, current | ADDR_NO_RANDOMIZE) < 0) return;
  syscall(SYS_execve, "/proc/self/exe", arguments, environment);
}

__attribute__((used, section(".preinit_array"))) static auto* const before_everything = fix_addresses;
