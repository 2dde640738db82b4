// Counts what was fenced and what was not. The counts are in a mapped file, so they are right however the process ends.
// packages/runner/src/fence.ts reads it.
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fence.h"

enum { row_count = row_of_owners + owner_count };

static const char* const names[row_count] = {
    [row_fenced] = "fenced",
    [row_unmapped] = "unmapped",
    [row_poisoned] = "poisoned",
    [row_most_asked] = "most_asked",
    [row_most_held] = "most_held",
    [row_on_host] = "on_host",
    [row_crowded] = "crowded",
    [row_misaligned_texture] = "texture",
    [row_capacity] = "capacity",
    [row_unsupported] = "unsupported",
    [row_managed] = "managed",
    [row_graph] = "graph",
    [row_own_mapping] = "own_mapping",
    [row_special_pool] = "special_pool",
    [row_of_owners + owner_program] = "program",
    [row_of_owners + owner_torch_tensor] = "torch_tensor",
    [row_of_owners + owner_cupy_array] = "cupy_array",
    [row_of_owners + owner_network] = "network",
    [row_of_owners + owner_torch_pool] = "torch_pool",
    [row_of_owners + owner_cupy_pool] = "cupy_pool",
    [row_of_owners + owner_jax_pool] = "jax_pool",
    [row_of_owners + owner_tensorflow_pool] = "tensorflow_pool",
    [row_of_owners + owner_onnx_pool] = "onnx_pool",
};

static struct counted {
  char name[16];
  uint64_t count, bytes;
}* rows;

const char* name_of_owner(enum owner owner) { return names[row_of_owners + owner]; }

// After an exec the file is there already, and the counts go on.
static void map_rows(void) {
  char path[1024];
  own_file("tally", path, sizeof path);
  const size_t size = row_count * sizeof *rows;
  const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const bool has_room = file >= 0 && posix_fallocate(file, 0, size) == 0;
  void* const mapped = has_room ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  if (mapped == MAP_FAILED) return note("unwritten", 0);
  rows = mapped;
  for (size_t i = 0; i < row_count; ++i) snprintf(rows[i].name, sizeof rows[i].name, "%s", names[i]);
}

static bool has_rows(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, map_rows);
  return rows != NULL;
}

void tally(enum row row, uint64_t bytes) {
  if (!has_rows()) return;
  __atomic_add_fetch(&rows[row].count, 1, __ATOMIC_RELAXED);
  __atomic_add_fetch(&rows[row].bytes, bytes, __ATOMIC_RELAXED);
}

void tally_peak(enum row row, uint64_t bytes) {
  if (has_rows() && bytes > __atomic_load_n(&rows[row].bytes, __ATOMIC_RELAXED))
    __atomic_store_n(&rows[row].bytes, bytes, __ATOMIC_RELAXED);
}
