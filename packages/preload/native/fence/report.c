// Writes buffers as lines of JSON, which packages/postmortem/src/fence reads.
#include "fence.h"

static void put_extent(FILE* file, const struct buffer* buffer) {
  fprintf(file, "\"serial\":%u,\"address\":%llu,\"size\":%llu,\"owner\":\"%s\"", buffer->serial,
          (unsigned long long)buffer->address, (unsigned long long)buffer->size, name_of_owner(buffer->owner));
}

static void put_moment(FILE* file, const char* key, const struct moment* moment) {
  fprintf(file, ",\"%s\":{\"time\":%llu,\"site\":%u,\"cause\":%u}", key, (unsigned long long)moment->time, moment->site,
          moment->cause);
}

static void put_buffer(const struct buffer* buffer, void* file) {
  const site sites[] = {buffer->allocated.site, buffer->allocated.cause, buffer->freed.site, buffer->freed.cause};
  for (size_t i = 0; i < sizeof sites / sizeof *sites; ++i) put_site_once(file, sites[i]);
  fputs("{\"is\":\"buffer\",", file);
  put_extent(file, buffer);
  put_moment(file, "allocated", &buffer->allocated);
  if (buffer->is_freed) put_moment(file, "freed", &buffer->freed);
  fputs("}\n", file);
}

// A thread that has held the lock for this long is waiting for the driver, which is ending the process.
void put_buffers(FILE* file) {
  if (!is_fencing()) return;
  const bool has_lock = try_lock_fence(0.1);
  visit_buffers(put_buffer, file);
  for (struct heap* heap = first_heap(); heap; heap = heap->next) {
    if (heap->kernel) report_damage(heap);
  }
  if (has_lock) unlock_fence(NULL);
}

static void take_if_same(const struct buffer* buffer, void* wanted) {
  if (buffer->serial == ((struct buffer*)wanted)->serial) *(struct buffer*)wanted = *buffer;
}

static void put_call(FILE* file, const char* key, const struct moment* moment) {
  fprintf(file, ",\"%s\":{\"frames\":", key);
  put_frames(file, moment->site);
  fputs(",\"cause\":", file);
  put_frames(file, moment->cause);
  fputc('}', file);
}

static void put_with_calls(FILE* file, const char* before, const struct buffer* buffer) {
  fprintf(file, "%s{", before);
  put_extent(file, buffer);
  put_call(file, "allocated", &buffer->allocated);
  if (buffer->is_freed) put_call(file, "freed", &buffer->freed);
  fputc('}', file);
}

void write_damage(uint32_t serial, bool is_after_free, uint64_t first, uint64_t last) {
  struct buffer buffer = {.serial = serial};
  char path[1024];
  visit_buffers(take_if_same, &buffer);
  struct buffer earlier = {.serial = buffer.earlier};
  visit_buffers(take_if_same, &earlier);
  own_file("damage", path, sizeof path);
  FILE* const file = fopen(path, "ae");
  if (file) {
    fprintf(file, "{\"is_after_free\":%s,\"first\":%llu,\"last\":%llu,\"process\":", is_after_free ? "true" : "false",
            (unsigned long long)first, (unsigned long long)last);
    put_process(file);
    put_with_calls(file, "]},\"buffer\":", &buffer);
    if (earlier.size) put_with_calls(file, ",\"earlier\":", &earlier);
    fputs("}\n", file);
  }
  if (!file || fclose(file) != 0) note("unwritten", 0);
}
