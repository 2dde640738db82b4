// The driver knows only a buffer's pages. These calls answer for the buffer itself, as they would without the fence.
#include "fence.h"

// Null unless the address lies in a live buffer. It takes no lock, since only a faulty program frees that meanwhile.
static const struct buffer* buffer_at(uint64_t address) {
  const struct pages* const pages = pages_near(address);
  const bool is_inside = pages && !pages->buffer.is_freed && address - pages->buffer.address < pages->buffer.size;
  return is_inside ? &pages->buffer : NULL;
}

HOOK(cuMemGetAddressRange_v2, uint64_t* start, size_t* size, uint64_t address) {
  const int status = REAL(cuMemGetAddressRange_v2)(start, size, address);
  const struct buffer* const buffer = status == 0 ? buffer_at(address) : NULL;
  if (buffer && start) *start = buffer->address;
  if (buffer && size) *size = buffer->size;
  return status;
}

static void correct_attribute(int attribute, void* value, uint64_t address) {
  enum { range_start = 11, range_size = 12 };
  const struct buffer* const buffer = attribute == range_start || attribute == range_size ? buffer_at(address) : NULL;
  if (buffer && value) *(uint64_t*)value = attribute == range_start ? buffer->address : buffer->size;
}

HOOK(cuPointerGetAttribute, void* value, int attribute, uint64_t address) {
  const int status = REAL(cuPointerGetAttribute)(value, attribute, address);
  if (status == 0) correct_attribute(attribute, value, address);
  return status;
}

HOOK(cuPointerGetAttributes, unsigned count, int* attributes, void** values, uint64_t address) {
  const int status = REAL(cuPointerGetAttributes)(count, attributes, values, address);
  for (unsigned i = 0; status == 0 && i < count; ++i) correct_attribute(attributes[i], values[i], address);
  return status;
}

// A network library sets this before it registers memory. Mapped pages can have it only through their context.
HOOK(cuPointerSetAttribute, const unsigned* value, int attribute, uint64_t address) {
  enum { synchronous_copies = 6, context_flag = 0x80 };
  unsigned flags;
  if (attribute != synchronous_copies || !value || !buffer_at(address))
    return REAL(cuPointerSetAttribute)(value, attribute, address);
  const int status = CALL(cuCtxGetFlags, &flags);
  return status == 0 && *value ? CALL(cuCtxSetFlags, flags | context_flag) : status;
}

// What the program has freed is there for it to allocate again.
HOOK(cuMemGetInfo_v2, size_t* free_bytes, size_t* total_bytes) {
  void* context = NULL;
  const int status = REAL(cuMemGetInfo_v2)(free_bytes, total_bytes);
  if (status != 0 || !free_bytes || !is_fencing() || CALL(cuCtxGetCurrent, &context) != 0) return status;
  for (const struct heap* heap = first_heap(); heap; heap = heap->next) {
    if (heap->context == context) *free_bytes += heap->idle.bytes + heap->draining.bytes;
  }
  return 0;
}

// The start of a CUDA_RESOURCE_DESC.
struct texture_source {
  int type;
  uint64_t address;
};

// A texture needs more alignment than a buffer that ends at a page may have. The run explains that failure.
HOOK(cuTexObjectCreate, uint64_t* texture, const struct texture_source* source, const void* a, const void* b) {
  enum { linear = 2, pitched = 3, usual_alignment = 512 };
  const int status = REAL(cuTexObjectCreate)(texture, source, a, b);
  const bool has_address = status != 0 && source && (source->type == linear || source->type == pitched);
  const struct buffer* const buffer = has_address ? buffer_at(source->address) : NULL;
  if (buffer && buffer->address % usual_alignment != 0) tally(row_misaligned_texture, buffer->size);
  return status;
}
