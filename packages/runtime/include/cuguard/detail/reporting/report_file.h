// Writes failures to a file in the folder that CUGUARD_REPORT names, for C and C++. It is valid JSON after each one.
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../os/process.h"

CUGUARD_DETAIL_C_BEGIN

typedef struct cuguard_detail_failure {
  const char* kind;
  const char* delivery;
  bool fatal;
  const char* library;
  int code;
  const char* name;
  const char* file;
  int line;
  const char* message;
  const char* facts;  // each is "name=value", followed by \x1e
} cuguard_detail_failure;

// Writes `before`, then `text` up to `stop` as a JSON string, and returns the text after `stop`. A byte that is not
// valid UTF-8, as in an old file name, is treated as Latin-1.
CUGUARD_DETAIL_C_FUNCTION const char* cuguard_detail_put_string(FILE* file, const char* before, const char* text,
                                                                char stop) {
  fprintf(file, "%s\"", before);
  for (; *text && *text != stop; ++text) {
    const int first = text[0] & 0xff;
    const int second = text[1] & 0xff;
    const int wanted = first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    const bool is_valid = second >= (first == 0xe0   ? 0xa0
                                     : first == 0xf0 ? 0x90
                                                     : 0x80) &&
                          second <= (first == 0xed   ? 0x9f
                                     : first == 0xf4 ? 0x8f
                                                     : 0xbf);
    int more = 0;
    while (is_valid && more < wanted && (text[more + 1] & 0xc0) == 0x80) ++more;
    if (wanted > 0 && more == wanted) {
      fprintf(file, "%.*s", more + 1, text);
      text += more;
    } else if (first == '\n' || first == '"' || first == '\\') {
      fprintf(file, "\\%c", first == '\n' ? 'n' : first);
    } else {
      fprintf(file, first < ' ' || first > '~' ? "\\u%04x" : "%c", first);
    }
  }
  fputc('"', file);
  return *text ? text + 1 : text;
}

// Writes the start of a new report file: the format, the host, the process id, and the rank in a distributed job.
CUGUARD_DETAIL_C_FUNCTION void cuguard_detail_put_process(FILE* file, const char* host) {
  // The innermost launcher comes first: torchrun may run under mpirun, and either under Slurm.
  const char* const names[] = {
      "RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID", NULL};
  const char* const* name = getenv("WORLD_SIZE") ? names : names + 1;  // RANK alone could be anything
  long rank = -1;
  for (; *name; ++name) {
    const char* const value = getenv(*name);
    char* end = NULL;
    if (value && *value) rank = strtol(value, &end, 10);
    if (end && !*end && rank >= 0 && rank <= 0x7fffffff) break;
  }
  cuguard_detail_put_string(file, "{\"format\":\"cuguard-report\",\"version\":1,\"host\":", host, 0);
  fprintf(file, ",\"pid\":%d,", cuguard_detail_process_id());
  fprintf(file, *name ? "\"rank\":%ld,\"rank_from\":\"%s\"" : "\"rank\":null,\"rank_from\":null", rank, *name);
  fputs(",\"failures\":[", file);
}

// Writes a failure on a line of its own, and closes the JSON. `dropped` counts the earlier failures that it replaces.
CUGUARD_DETAIL_C_FUNCTION void cuguard_detail_put_failure(FILE* file, const cuguard_detail_failure* failure,
                                                          long dropped) {
  fprintf(file, "\n{\"time_us\":%lld,\"kind\":\"%s\",\"fatal\":%s,\"delivery\":\"%s\",", cuguard_detail_microseconds(),
          failure->kind, failure->fatal ? "true" : "false", failure->delivery);
  if (dropped > 0) fprintf(file, "\"dropped_before\":%ld,", dropped);
  fprintf(file, "\"status\":{\"library\":\"%s\",\"code\":%d,", failure->library, failure->code);
  cuguard_detail_put_string(file, "\"name\":", failure->name, 0);
  cuguard_detail_put_string(file, "},\"file\":", failure->file, 0);
  fprintf(file, ",\"line\":%d,\"thread\":%ld,", failure->line, CUGUARD_DETAIL_THREAD_ID());
  cuguard_detail_put_string(file, "\"message\":", failure->message, 0);
  fputs(",\"facts\":{", file);
  for (const char* rest = failure->facts; *rest;) {
    rest = cuguard_detail_put_string(file, rest == failure->facts ? "" : ",", rest, '=');
    rest = cuguard_detail_put_string(file, ":", rest, '\x1e');
  }
  fputs("}}\n]}\n", file);
}

// Opens this process's report file, and creates it and its folders if need be. Null, with errno set, on failure.
CUGUARD_DETAIL_C_FUNCTION FILE* cuguard_detail_open_report(const char* folder, const char* host) {
  char path[4096];
  const int length = snprintf(path, sizeof path, "%s/%s-%.*s-%d-%06x.json", folder, "cuguard", 64, host,
                              cuguard_detail_process_id(), cuguard_detail_run_id());
  errno = ENAMETOOLONG;
  if (length >= 4096) return NULL;
  for (char* slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    cuguard_detail_make_folder(path, 0777);
    *slash = '/';
  }
  FILE* const file = fopen(path, "r+e");
  return file ? file : fopen(path, "wxe");
}

// The size at which the file counts as full for a failure of this severity. More severe failures get more room.
CUGUARD_DETAIL_C_FUNCTION long cuguard_detail_size_limit_for(bool fatal, const char* delivery) {
  return fatal ? 4 << 20 : strcmp(delivery, "returned") != 0 ? 2 << 20 : 1 << 20;
}

// The offset of the last newline before the offset `end`, or 0 if none is found.
CUGUARD_DETAIL_C_FUNCTION long cuguard_detail_find_line(FILE* file, long end) {
  long found = 0;
  for (long start = end - 1024; start >= 0 && !found && fseek(file, start, SEEK_SET) == 0; start -= 1024) {
    for (long at = start; at < start + 1024; ++at) {
      if (fgetc(file) == '\n') found = at;
    }
  }
  return found;
}

// A program that fails in a loop must neither fill the disk nor crowd out the failure that ends it. So a failure that
// was written to a full file is replaced by the next one that is at least as severe. This moves `end`, the end of the
// list, back over such failures. It returns their number, including the failures that they had replaced.
CUGUARD_DETAIL_C_FUNCTION long cuguard_detail_make_room(FILE* file, long* end, long room) {
  long dropped = 0;
  while (*end > 1 << 20) {
    const long line = cuguard_detail_find_line(file, *end);
    char fatal[6] = "", delivery[16] = "";
    long earlier = 0;
    if (fseek(file, line, SEEK_SET) != 0 || fscanf(file,
                                                   " {\"time_us\":%*[0-9],\"kind\":\"%*[a-z_]\",\"fatal\":%5[a-z],"
                                                   "\"delivery\":\"%15[a-z]\",\"dropped_before\":%ld",
                                                   fatal, delivery, &earlier) < 2) {
      break;
    }
    const long its_room = cuguard_detail_size_limit_for(strcmp(fatal, "true") == 0, delivery);
    if (line < its_room || its_room > room) break;
    dropped += earlier + 1;
    *end = line - 1;  // its comma goes too
  }
  return dropped;
}

CUGUARD_DETAIL_C_FUNCTION bool cuguard_detail_add_failure(FILE* file, const cuguard_detail_failure* failure,
                                                          const char* host) {
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  long end = size - 4, dropped = 0;  // before the closing brackets
  if (size == 0) {
    cuguard_detail_put_process(file, host);
  } else {
    dropped = cuguard_detail_make_room(file, &end, cuguard_detail_size_limit_for(failure->fatal, failure->delivery));
    if (fseek(file, end, SEEK_SET) != 0) return false;
    fputc(',', file);
  }
  cuguard_detail_put_failure(file, failure, dropped);
  return fflush(file) == 0 && cuguard_detail_resize(cuguard_detail_descriptor(file), ftell(file)) == 0;
}

CUGUARD_DETAIL_C_FUNCTION void cuguard_detail_write_report(const cuguard_detail_failure* failure) {
  static bool has_complained = false;
  const char* const folder = getenv("CUGUARD_REPORT");
  char host[256] = "";
  if (!folder || !*folder) return;
  cuguard_detail_host_name(host, sizeof host - 1);

  cuguard_detail_lock(stderr);
  FILE* const file = cuguard_detail_open_report(folder, host);
  const bool is_added = file && cuguard_detail_add_failure(file, failure, host);
  const bool is_closed = file && fclose(file) == 0;
  if (!(is_added && is_closed) && !__atomic_exchange_n(&has_complained, true, __ATOMIC_RELAXED)) {
    fprintf(stderr, "cuguard: cannot write a report in %s, which CUGUARD_REPORT names: %s\n", folder, strerror(errno));
  }
  cuguard_detail_unlock(stderr);
}

CUGUARD_DETAIL_C_END
