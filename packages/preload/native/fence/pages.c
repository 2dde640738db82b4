// Decides at which addresses pages lie.
//
// An index that wraps at 32 bits is wrong by 4 GiB times the size of an element. A process does not have enough
// addresses to keep that much free around every buffer, so buffers lie together in bands that are narrower than that:
//
//   32 GiB unmapped | slot | slot | ... 2 GiB in all | 32 GiB unmapped
//
// A band's slots are all of one size, and the pages take at most half of a slot, in its middle. A slot whose pages have
// been unmapped is not used again for a long while, so that a stale pointer still faults.
#include <stdlib.h>

#include "fence.h"

enum { smallest_class = 25, class_count = 42, most_bands = 512, resting_bands = 16, history_capacity = 1 << 14 };
static const uint64_t band_width = 2ull << 30, gap = 32ull << 30;

struct band {
  struct band* next;
  uint64_t start;  // of its first slot
  unsigned size_class, slot_count, used;
  struct pages slots[];
};

static struct band* bands;
static unsigned band_count;
static struct band* newest[class_count];
static struct list unmapped[class_count];

static struct buffer history[history_capacity];
static uint64_t history_count;

static unsigned slots_in_band(unsigned size_class) { return band_width >> size_class ? band_width >> size_class : 1; }
static uint64_t width_of(const struct band* band) { return (uint64_t)band->slot_count << band->size_class; }

static struct band* add_band(unsigned size_class) {
  const unsigned slot_count = slots_in_band(size_class);
  struct band* const band = band_count < most_bands ? calloc(1, sizeof *band + slot_count * sizeof *band->slots) : NULL;
  char* reserved;
  if (!band) return NULL;
  *band = (struct band){.next = bands, .size_class = size_class, .slot_count = slot_count};
  if (paging.reserve(&reserved, width_of(band) + 2 * gap, 0, NULL, 0) != 0) {
    if (!bands) NOTE_ONCE("unfenced", 0);
    return free(band), NULL;
  }
  band->start = (uintptr_t)reserved + gap;
  ++band_count;
  __atomic_store_n(&bands, band, __ATOMIC_RELEASE);
  return newest[size_class] = band;
}

// Gives a slot that is in the list of unmapped ones, or null.
static struct pages* take_slot(unsigned size_class) {
  struct list* const resting = &unmapped[size_class];
  if (resting->count >= resting_bands * slots_in_band(size_class)) return resting->first;
  struct band* band = newest[size_class];
  if (!band || band->used == band->slot_count) band = add_band(size_class);
  if (!band) return resting->first;
  struct pages* const slot = &band->slots[band->used];
  slot->band = band;
  slot->start = band->start + ((uint64_t)band->used++ << size_class) + (1ull << size_class) / 4;
  move_pages(slot, resting);
  return slot;
}

// Each of these is a NaN as a half, a bfloat16, a float and a double. They differ, or a kernel that copied one buffer's
// slack to another's would change nothing.
static uint16_t next_pattern(void) {
  static unsigned count;
  return (uint16_t)(0x7ff1 + count++ % 14);
}

static struct pages* hand_out(struct pages* pages, struct heap* heap, uint64_t size) {
  move_pages(pages, NULL);
  pages->heap = heap;
  pages->size = size;
  pages->pattern = next_pattern();
  heap->free_bytes -= size < heap->free_bytes ? size : heap->free_bytes;
  return pages;
}

static bool map_parts(struct heap* heap, char* start, uint64_t on_device, uint64_t on_host) {
  const cuguard_detail_page_kind host_kind = {.type = 1, .where = {3, 0}};  // the first NUMA node
  if (on_device && cuguard_detail_map_pages(&paging, start, on_device, &heap->kind, heap->device) != 0) return false;
  if (!on_host || cuguard_detail_map_pages(&paging, start + on_device, on_host, &host_kind, heap->device) == 0)
    return true;
  if (on_device) paging.unmap(start, on_device);
  return false;
}

struct pages* map_pages(struct heap* heap, uint64_t size, uint64_t on_host) {
  unsigned size_class = smallest_class;
  while (size_class < class_count && 1ull << size_class < 2 * size) ++size_class;
  struct pages* const pages = size_class < class_count ? take_slot(size_class) : NULL;
  if (!pages || !map_parts(heap, (char*)pages->start, size - on_host, on_host)) return NULL;
  heap->on_host += pages->on_host = on_host;
  return hand_out(pages, heap, size);
}

struct pages* allocate_ordinary(struct heap* heap, uint64_t size) {
  struct pages* const pages = calloc(1, sizeof *pages);
  if (!pages || CALL(cuMemAlloc_v2, &pages->start, size) != 0) return free(pages), NULL;
  return hand_out(pages, heap, size);
}

// A context that has ended took its events and its ordinary allocations with it, but not its mappings.
void release_pages(struct pages* pages) {
  struct heap* const heap = pages->heap;
  if (pages->is_shared) stop_sharing(&pages->buffer);
  if (pages->event && heap->context) CALL(cuEventDestroy_v2, pages->event);
  heap->on_host -= pages->on_host;
  heap->free_bytes += pages->size;
  move_pages(pages, NULL);
  if (!pages->band) {
    if (heap->context) CALL(cuMemFree_v2, pages->start);
    remember_buffer(&pages->buffer);
    free(pages);
    return;
  }
  const uint64_t on_device = pages->size - pages->on_host;
  if (on_device) paging.unmap((char*)pages->start, on_device);
  if (pages->on_host) paging.unmap((char*)pages->start + on_device, pages->on_host);
  *pages = (struct pages){.band = pages->band, .start = pages->start, .buffer = pages->buffer};
  move_pages(pages, &unmapped[pages->band->size_class]);
}

static struct band* band_within(uint64_t address, uint64_t margin) {
  struct band* band = __atomic_load_n(&bands, __ATOMIC_ACQUIRE);
  while (band && address - (band->start - margin) >= width_of(band) + 2 * margin) band = band->next;
  return band;
}

bool is_fence_address(uint64_t address) { return band_within(address, gap) != NULL; }

struct pages* pages_near(uint64_t address) {
  struct band* const band = band_within(address, 0);
  return band ? &band->slots[(address - band->start) >> band->size_class] : NULL;
}

void remember_buffer(const struct buffer* buffer) {
  if (buffer->serial) history[history_count++ % history_capacity] = *buffer;
}

void visit_buffers(void (*visit)(const struct buffer*, void*), void* state) {
  for (size_t i = 0; i < history_capacity && i < history_count; ++i) visit(&history[i], state);
  for (size_t i = 0; i < class_count; ++i) {
    for (const struct pages* pages = unmapped[i].first; pages; pages = pages->next) {
      if (pages->buffer.serial) visit(&pages->buffer, state);
    }
  }
  for (const struct heap* heap = first_heap(); heap; heap = heap->next) {
    const struct list* const lists[] = {&heap->live, &heap->draining, &heap->idle};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; ++i) {
      for (const struct pages* pages = lists[i]->first; pages; pages = pages->next) visit(&pages->buffer, state);
    }
  }
}
