// Writes failures to the folder that CUGUARD_REPORT names, for C and C++. The file is whole JSON after each one.
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../os/process.h"

CUGUARD_DETAIL_BOTH_BEGIN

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

// Writes `before`, then `text` up to `stop` as a JSON string, and returns what follows. A byte that is not UTF-8, as in
// the name of an old file, is taken for Latin-1.
CUGUARD_DETAIL_BOTH const char* cuguard_detail_put(FILE* file, const char* before, const char* text, char stop) {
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

CUGUARD_DETAIL_BOTH void cuguard_detail_put_process(FILE* file, const char* host) {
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
  cuguard_detail_put(file, "{\"format\":\"cuguard-report\",\"version\":1,\"host\":", host, 0);
  fprintf(file, ",\"pid\":%d,", cuguard_detail_process_id());
  fprintf(file, *name ? "\"rank\":%ld,\"rank_from\":\"%s\"" : "\"rank\":null,\"rank_from\":null", rank, *name);
  fputs(",\"failures\":[", file);
}

CUGUARD_DETAIL_BOTH void cuguard_detail_put_failure(FILE* file, const cuguard_detail_failure* failure) {
  fprintf(file, "\n{\"time_us\":%lld,\"kind\":\"%s\",\"fatal\":%s,\"delivery\":\"%s\",", cuguard_detail_microseconds(),
          failure->kind, failure->fatal ? "true" : "false", failure->delivery);
  fprintf(file, "\"status\":{\"library\":\"%s\",\"code\":%d,", failure->library, failure->code);
  cuguard_detail_put(file, "\"name\":", failure->name, 0);
  cuguard_detail_put(file, "},\"file\":", failure->file, 0);
  fprintf(file, ",\"line\":%d,\"thread\":%ld,", failure->line, CUGUARD_DETAIL_THREAD_ID());
  cuguard_detail_put(file, "\"message\":", failure->message, 0);
  fputs(",\"facts\":{", file);
  for (const char* rest = failure->facts; *rest;) {
    rest = cuguard_detail_put(file, rest == failure->facts ? "" : ",", rest, '=');
    rest = cuguard_detail_put(file, ":", rest, '\x1e');
  }
  fputs("}}\n]}\n", file);
}

// Null, with errno set, on failure. The folders on the way are made if need be.
CUGUARD_DETAIL_BOTH FILE* cuguard_detail_open_report(const char* folder, const char* host) {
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

CUGUARD_DETAIL_BOTH void cuguard_detail_write_report(const cuguard_detail_failure* failure) {
  static bool has_complained = false;
  const char* const folder = getenv("CUGUARD_REPORT");
  char host[256] = "";
  if (!folder || !*folder) return;
  cuguard_detail_host_name(host, sizeof host - 1);

  cuguard_detail_lock(stderr);
  FILE* const file = cuguard_detail_open_report(folder, host);
  const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  // A program that fails in a loop must neither fill the disk nor crowd out the failure that ends it.
  const long limit = failure->fatal ? 4 << 20 : strcmp(failure->delivery, "returned") != 0 ? 2 << 20 : 1 << 20;
  if (size == 0) cuguard_detail_put_process(file, host);
  if (size > 0 && size < limit && fseek(file, -4, SEEK_END) == 0) fputc(',', file);
  if (size >= 0 && size < limit) cuguard_detail_put_failure(file, failure);
  if ((!file || fclose(file) != 0) && !__atomic_exchange_n(&has_complained, true, __ATOMIC_RELAXED)) {
    fprintf(stderr, "cuguard: cannot write a report in %s, which CUGUARD_REPORT names: %s\n", folder, strerror(errno));
  }
  cuguard_detail_unlock(stderr);
}

CUGUARD_DETAIL_BOTH_END
