// The driver refuses a copy or a set that leaves its allocation. Under the fence it knows only the pages, so these
// functions make that check against the buffer. The structures have the layout of the driver's.
#include "fence.h"

// Sizes come from the program, so a total that does not fit stays at the largest number instead of wrapping.
static uint64_t multiply_add(uint64_t count, uint64_t size, uint64_t more) {
  uint64_t total;
  return __builtin_mul_overflow(count, size, &total) || __builtin_add_overflow(total, more, &total) ? UINT64_MAX
                                                                                                    : total;
}

const char* check_range(uint64_t address, uint64_t size) {
  static PER_THREAD char why[96];
  struct buffer buffer = {0};
  if (size == 0 || (!is_fence_address(address) && !find_opened(address, &buffer))) return NULL;
  const struct pages* const pages = pages_near(address);
  if (pages) buffer = pages->buffer;
  const uint64_t offset = address - buffer.address;
  if (offset >= buffer.size) return "it starts outside any buffer";
  if (buffer.is_freed) return "the buffer has been freed";
  if (size <= buffer.size - offset) return NULL;
  snprintf(why, sizeof why, "it ends at byte %llu of a buffer of %llu",
           (unsigned long long)multiply_add(1, offset, size), (unsigned long long)buffer.size);
  return why;
}

const char* check_copy(uint64_t to, uint64_t from, uint64_t size) {
  return check_range(to, size) ?: check_range(from, size);
}

const char* check_batch(const uint64_t* to, const uint64_t* from, const uint64_t* sizes, uint64_t count) {
  const char* why = NULL;
  for (uint64_t i = 0; to && from && sizes && !why && i < count; ++i) why = check_copy(to[i], from[i], sizes[i]);
  return why;
}

struct extent {
  uint64_t width, height, depth;  // the width is in bytes
};

// The last row needs no padding after it.
static const char* check_box(uint64_t address, uint64_t pitch, uint64_t layer_rows, struct extent size) {
  if (!size.width || !size.height || !size.depth) return NULL;
  const uint64_t last_row = multiply_add(size.depth - 1, layer_rows, size.height - 1);
  return check_range(address, multiply_add(last_row, pitch, size.width));
}

const char* check_rows(uint64_t address, uint64_t pitch, uint64_t element, uint64_t width, uint64_t height) {
  return check_box(address, pitch, 0, (struct extent){multiply_add(width, element, 0), height, 1});
}

// One side of a copy in two or three dimensions.
struct place {
  int type;
  uint64_t host, device, array;
};

static const char* check_place(const struct place* place, uint64_t offset, uint64_t pitch, uint64_t layer_rows,
                               struct extent size) {
  enum { on_device = 2, unified = 4 };
  const bool has_address = place->type == on_device || place->type == unified;
  return has_address ? check_box(place->device + offset, pitch, layer_rows, size) : NULL;
}

// CUDA_MEMCPY2D
struct copy_2d {
  struct side_2d {
    uint64_t x, y;
    struct place place;
    uint64_t pitch;
  } sides[2];
  uint64_t width, height;
};

const char* check_copy_2d(const struct copy_2d* copy) {
  const char* why = NULL;
  for (int i = 0; copy && !why && i < 2; ++i) {
    const struct side_2d* const side = &copy->sides[i];
    why = check_place(&side->place, side->y * side->pitch + side->x, side->pitch, 0,
                      (struct extent){copy->width, copy->height, 1});
  }
  return why;
}

// CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER
struct copy_3d {
  struct side_3d {
    uint64_t x, y, z, level;
    struct place place;
    uint64_t context, pitch, layer_rows;
  } sides[2];
  struct extent size;
};

const char* check_copy_3d(const struct copy_3d* copy) {
  const char* why = NULL;
  for (int i = 0; copy && !why && i < 2; ++i) {
    const struct side_3d* const side = &copy->sides[i];
    const uint64_t offset = (side->z * side->layer_rows + side->y) * side->pitch + side->x;
    why = check_place(&side->place, offset, side->pitch, side->layer_rows, copy->size);
  }
  return why;
}

// The bytes in an element of a CUDA array, as the driver counts them in a batched copy. The element of a compressed
// format is a block of 4 by 4 pixels. The driver refuses such a copy for a video format that has several planes.
static uint64_t element_size(uint64_t array) {
  struct {  // CUDA_ARRAY3D_DESCRIPTOR
    struct extent size;
    unsigned format, channels, flags;
  } about;
  if (CALL(cuArray3DGetDescriptor_v2, &about, array) != 0) return 1;
  switch (about.format) {
    case 0x01:
    case 0x08:
    case 0xc0 ... 0xc2:
    case 0xc6 ... 0xc8:  // integers of 8 bits, plain or normalised
      return about.channels;
    case 0x02:
    case 0x09:
    case 0x10:
    case 0xc3 ... 0xc5:
    case 0xc9 ... 0xcb:  // the same of 16 bits, and half
      return 2 * about.channels;
    case 0x03:
    case 0x0a:
    case 0x20:  // integers of 32 bits, and float
      return 4 * about.channels;
    case 0x50:           // four channels packed into 32 bits
    case 0xa5 ... 0xa9:  // the packed video formats, from YUY2 to Y410
      return 4;
    case 0x91:
    case 0x92:
    case 0x97:
    case 0x98:  // BC1 and BC4
    case 0xb1:  // Y416
      return 8;
    case 0x93 ... 0x96:
    case 0x99 ... 0x9e:  // the other compressed formats
      return 16;
    default:
      return 1;
  }
}

// CUDA_MEMCPY3D_BATCH_OP. Its widths count elements, which are bytes unless one side is a CUDA array.
struct batched_copy {
  struct operand {
    int type;
    uint64_t address, row_length, layer_rows, hint;  // for an array, `address` is its handle
  } sides[2];
  struct extent size;
  unsigned order, flags;
};

const char* check_batch_3d(uint64_t count, const struct batched_copy* copies) {
  enum { pointer = 1, array = 2 };
  const char* why = NULL;
  for (uint64_t i = 0; copies && !why && i < 2 * count; ++i) {
    const struct operand* const side = &copies[i / 2].sides[i % 2];
    const struct operand* const other = &copies[i / 2].sides[1 - i % 2];
    if (side->type != pointer) continue;
    const uint64_t element = other->type == array ? element_size(other->address) : 1;
    struct extent size = copies[i / 2].size;
    const uint64_t pitch = multiply_add(side->row_length ?: size.width, element, 0);
    size.width = multiply_add(size.width, element, 0);
    why = check_box(side->address, pitch, side->layer_rows ?: size.height, size);
  }
  return why;
}

// CUDA_MEMSET_NODE_PARAMS
struct set_node {
  uint64_t address, pitch;
  unsigned value, element;
  uint64_t width, height;
};

const char* check_set_node(const struct set_node* set) {
  return set ? check_rows(set->address, set->pitch, set->element, set->width, set->height) : NULL;
}

// The start of a CUgraphNodeParams.
struct graph_node {
  int type, reserved[3];
  union {
    struct set_node set;
    struct {
      uint64_t flags, context;
      struct copy_3d copy;
    };
  };
};

const char* check_node(const struct graph_node* node) {
  enum { copy_node = 1, set_node = 2 };
  if (node && node->type == copy_node) return check_copy_3d(&node->copy);
  return node && node->type == set_node ? check_set_node(&node->set) : NULL;
}
