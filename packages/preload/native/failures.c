// Tells the run of launches and calls that fail. Each group of like failures has a line of JSON in the process's file.
// Its count is rewritten in place, so the file is right however the process ends.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../../runtime/include/cuguard/detail/os/run_interface.h"
#include "record.h"

enum { most_groups_with_stacks = 256 };

#define COUNT_FORMAT "{\"count\":%15llu"

struct group {
  struct group* next;
  const char *call, *kernel;
  int status;
  site site;
  long position;  // of its line
  unsigned long long count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct group* groups;
static unsigned group_count;

static PER_THREAD struct group* latest_failure;
static PER_THREAD bool has_just_failed;  // it was the last call that is watched
static PER_THREAD bool is_overtaken;     // a later call, which is not watched, has failed with the same status

// The driver logs a reason, and then a line that says what the call returns.
static PER_THREAD struct {
  char text[256];
  bool is_finished;
} reason;

int note_unwatched(int status) {
  if (latest_failure && latest_failure->status == status) is_overtaken = true;
  return status;
}

static void on_driver_log(void* unused, int level, char* message, size_t length) {
  (void)unused, (void)level;
  char line[sizeof reason.text];
  snprintf(line, sizeof line, "%.*s", (int)length, message);
  int status;
  const bool is_return = sscanf(line, "Returning %d", &status) == 1;
  if (!is_return) strcpy(reason.text, line);
  if (is_return) note_unwatched(status);
  if (is_return && reason.is_finished) reason.text[0] = '\0';
  reason.is_finished = is_return;
}

void listen_to_driver_log(void) {
  void* handle;
  CALL(cuLogsRegisterCallback, on_driver_log, NULL, &handle);
}

static void change_count(struct group* group, int change) {
  char path[1024], text[32];
  own_file("failures", path, sizeof path);
  group->count += (unsigned long long)change;
  const int length = snprintf(text, sizeof text, COUNT_FORMAT, group->count);
  const int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0 || pwrite(file, text, (size_t)length, group->position) != length) NOTE_ONCE("unwritten", 0);
  if (file >= 0) close(file);
}

static bool write_group(struct group* group, const struct failed_call* call, const char* why, site cause) {
  char path[1024];
  own_file("failures", path, sizeof path);
  FILE* const file = fopen(path, "ae");
  if (!file) return false;
  fseek(file, 0, SEEK_END);
  group->position = ftell(file);
  fprintf(file, COUNT_FORMAT ",\"status\":%d,\"call\":\"%s\",\"process\":", 0ull, group->status, group->call);
  put_process(file);
  put_text(file, "]},\"kernel\":", group->kernel);
  put_text(file, ",\"reason\":", why[0] ? why : NULL);
  fprintf(file, ",\"arguments\":[\"%llu\",\"%llu\",\"%llu\"],\"shape\":", (unsigned long long)call->arguments[0],
          (unsigned long long)call->arguments[1], (unsigned long long)call->arguments[2]);
  const struct shape shape = call->shape ? *call->shape : (struct shape){0};
  fprintf(file, call->shape ? "{\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u],\"shared_bytes\":%u}" : "null", shape.grid[0],
          shape.grid[1], shape.grid[2], shape.block[0], shape.block[1], shape.block[2], shape.shared_bytes);
  fputs(",\"limits\":", file);
  put_limits(file, call->kernel);
  fputs(",\"frames\":", file);
  put_frames(file, group->site);
  fputs(",\"cause\":", file);
  put_frames(file, cause);
  fputs("}\n", file);
  return fclose(file) == 0;
}

static struct group* find_group(const struct group* wanted) {
  struct group* group = groups;
  while (group && (group->call != wanted->call || group->kernel != wanted->kernel || group->status != wanted->status ||
                   group->site != wanted->site)) {
    group = group->next;
  }
  return group;
}

static struct group* count_failure(int status, const struct failed_call* call) {
  char why[sizeof reason.text];
  snprintf(why, sizeof why, "%s", call->reason ? call->reason : reason.text);  // before our own questions are logged
  site cause;
  const struct kernel* const kernel = kernel_of(call->kernel);
  struct group wanted = {.call = call->name, .status = status, .site = current_site(&cause)};
  if (kernel) wanted.kernel = kernel->name;
  if (call->kernel_name) wanted.kernel = intern(call->kernel_name, strlen(call->kernel_name) + 1);
  reason.text[0] = '\0';

  pthread_mutex_lock(&lock);
  struct group* group = find_group(&wanted);
  if (!group && group_count >= most_groups_with_stacks) {
    wanted.site = cause = 0;
    group = find_group(&wanted);
  }
  if (!group && write_group(&wanted, call, why, cause) && (group = malloc(sizeof *group))) {
    *group = wanted;
    group->next = groups;
    groups = group;
    ++group_count;
  }
  group ? change_count(group, 1) : note("unwritten", 0);
  pthread_mutex_unlock(&lock);
  return group;
}

static void withdraw_latest(void) {
  if (!is_recording()) return;
  const int callers_error = errno;
  pthread_mutex_lock(&lock);
  change_count(latest_failure, -1);
  pthread_mutex_unlock(&lock);
  latest_failure = NULL;
  errno = callers_error;
}

static bool lacks_context(int status) { return status == status_invalid_context || status == status_context_destroyed; }

// Memory goes with its context, so a destructor that frees it later loses nothing.
static bool is_routine(int status, const char* call) {
  return status == status_out_of_memory || status == status_not_ready || status == status_not_initialized ||
         status == status_shutting_down || (lacks_context(status) && (strstr(call, "Free") || strstr(call, "Destroy")));
}

int note_outcome(int status, const struct failed_call* call) {
  // The runtime may find that a thread has no context by making the call, and then makes it again.
  if (has_just_failed && latest_failure && latest_failure->call == call->name && lacks_context(latest_failure->status))
    withdraw_latest();
  has_just_failed = status != 0;
  if (status == 0 || !is_recording()) return status;
  const int callers_error = errno;
  latest_failure = is_routine(status, call->name) ? NULL : count_failure(status, call);
  is_overtaken = false;
  errno = callers_error;
  return status;
}

// Whether a check that met this status of this library has met the latest failure.
static bool is_latest(const char* library, int status) {
  enum { invalid_configuration = 9 };  // what older runtimes make of a launch's invalid value
  const int own = latest_failure->status;
  if (strcmp(library, "runtime") == 0 || strcmp(library, "driver") == 0)
    return status == own || (status == invalid_configuration && own == status_invalid_value);
  // Another library has statuses of its own, so the evidence is that the failed call came from inside it.
  return has_just_failed && passes_through(latest_failure->site, library);
}

// cuguard's own checks call this.
EXPORTED void note_handled(const char* library, int status) __asm__(CUGUARD_DETAIL_HANDLED_SYMBOL);
void note_handled(const char* library, int status) {
  if (latest_failure && !is_overtaken && is_latest(library, status)) withdraw_latest();
}
