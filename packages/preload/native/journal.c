// Tells `cuguard run` which processes have this library, and what it saw in them.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload.h"

static char folder[900];  // a copy, since a program may clear its environment
static pid_t owner, noted;

bool is_watched(void) { return owner == getpid(); }

void run_file(const char* name, char* path, size_t capacity) { snprintf(path, capacity, "%s/%s", folder, name); }

void own_file(const char* kind, char* path, size_t capacity) {
  snprintf(path, capacity, "%s/%s.%d", folder, kind, (int)getpid());
}

void note(const char* event, int number) {
  const int callers_error = errno;
  char path[1024], line[64];
  run_file("journal", path, sizeof path);
  const int length = snprintf(line, sizeof line, "%d %s %d\n", (int)getpid(), event, number);
  const int journal = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (journal >= 0) {
    const ssize_t written = write(journal, line, (size_t)length);
    (void)written;  // a process that is missing from the journal is reported as unwatched
    close(journal);
  }
  errno = callers_error;
}

void note_cuda_use(void) {
  if (is_watched() && __atomic_exchange_n(&noted, owner, __ATOMIC_RELAXED) != owner) note("watched", 0);
}

bool has_used_cuda(void) { return __atomic_load_n(&noted, __ATOMIC_RELAXED) == getpid(); }

static void watch(void) { owner = getpid(); }

__attribute__((constructor)) static void join_run(void) {
  const char* const named = getenv("CUGUARD_RUN_FOLDER");
  if (!named || strlen(named) >= sizeof folder) return;
  strcpy(folder, named);
  watch();
  pthread_atfork(NULL, NULL, watch);
}
