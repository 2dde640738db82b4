// Limits the time that goes into unmapping freed buffers, and into mapping the pages that replace them.
//
// The budget starts at two seconds, and refills at a twentieth of the time that passes. Its last second is kept for
// buffers whose pair of lines has not been seen before, so that a busy loop cannot use up the turn of a rare free.
#include "fence.h"

static const double capacity = 2, reserve = 1, share = 0.05, longest_wait = 0.25;

static double spent, spent_time;
static uint64_t unreplaced;  // unmappings that no mapping has followed yet
static struct table seen;

static uint64_t key_of(const struct buffer* buffer) {
  return mix(mix(0, buffer->allocated.site), buffer->freed.site) | 1;
}

double time_to_unmap(const struct buffer* buffer) {
  const double now = seconds_now();
  spent -= share * (now - spent_time);
  if (spent < 0) spent = 0;
  spent_time = now;
  const bool is_repeat = table_get(&seen, key_of(buffer)) != NULL;
  if (!is_repeat) table_set(&seen, key_of(buffer), &seen);
  return spent < capacity - (is_repeat ? reserve : 0) ? longest_wait : 0;
}

void charge_unmapping(double seconds, bool has_unmapped) {
  spent += seconds;
  unreplaced += has_unmapped;
}

void charge_mapping(double seconds) {
  if (unreplaced == 0) return;
  --unreplaced;
  spent += seconds;
}
