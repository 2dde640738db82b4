// Finds the device assertions that have failed. A light dump lacks their text, and the driver may abort the process
// before it prints them. But a kernel reports one as it would a printf, to a buffer in the host's memory.
//
// NVIDIA does not document that buffer. With driver 580 it is a shared anonymous mapping, made of chunks that each
// start with a header. A message takes whole chunks, and has its arguments, its format, and then its strings. Where a
// driver does otherwise, the format is not found in its place and nothing is reported.
#include <string.h>

#include "record.h"

enum { chunk_size = 256, header_size = 8, line_offset = 0x30, format_offset = 0x78 };
enum { largest_buffer = 256 << 20, longest_text = 4096, most_assertions = 8 };

static const char format[] = "%s:%u: %s: block: [%d,%d,%d], thread: [%d,%d,%d] Assertion `%s` failed.\n";

struct assertion {
  char file[longest_text], function[longest_text], condition[longest_text];
  uint32_t line;
};

static struct assertion found[most_assertions];
static unsigned count;

// Each string follows a byte of its own. Gives the place after it, or null if the buffer ends first.
static const char* read_text(const char* at, const char* end, char text[longest_text]) {
  for (size_t length = 0, taken = 0; at && at < end; ++at) {
    if ((uintptr_t)at % chunk_size < header_size || taken++ == 0) continue;
    text[length] = length + 1 < longest_text ? *at : '\0';
    if (*at == '\0') return at + 1;
    length += length + 1 < longest_text;
  }
  return NULL;
}

// The fault stops other threads in the middle of their messages, so the longest for each line is kept.
static void read_message(const char* start, const char* end) {
  struct assertion* const next = &found[count];
  memcpy(&next->line, start + line_offset, sizeof next->line);
  const char* at = read_text(start + format_offset + sizeof format, end, next->file);
  at = read_text(at, end, next->function);
  if (!read_text(at, end, next->condition) || !next->condition[0]) return;
  struct assertion* known = found;
  while (known->line != next->line || strcmp(known->file, next->file) != 0) ++known;
  if (known == next) ++count;
  if (strlen(next->condition) > strlen(known->condition)) *known = *next;
}

static bool search_mapping(const char* line, void* unused) {
  char *start, *end, path[16];
  (void)unused;
  if (sscanf(line, "%p-%p rw-s %*s %*s %*s %15s", (void**)&start, (void**)&end, path) != 3) return false;
  if (strcmp(path, "/dev/zero") != 0 || end - start > largest_buffer) return false;
  for (const char* chunk = start; chunk < end && count < most_assertions; chunk += chunk_size) {
    if (memcmp(chunk + format_offset, format, sizeof format) == 0) read_message(chunk, end);
  }
  return count > 0;
}

void put_assertions(FILE* file) {
  any_mapping(search_mapping, NULL);
  for (const struct assertion* each = found; each != found + count; ++each) {
    fprintf(file, "{\"is\":\"assertion\",\"line\":%u", each->line);
    put_text(file, ",\"file\":", each->file);
    put_text(file, ",\"function\":", each->function);
    put_text(file, ",\"condition\":", each->condition);
    fputs("}\n", file);
  }
}
