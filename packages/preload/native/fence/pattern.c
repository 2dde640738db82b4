// The kernel that writes and checks the pattern, and the jobs that it is given.
#include <string.h>

#include "fence.h"

enum { jobs_in_launch = 8, damage_capacity = 4096, threads_in_block = 256, most_blocks = 1024, chunk_size = 16 };

// The bytes that one job found changed. It lies in the host's memory.
struct damage {
  uint64_t ticket;  // 0 while no job has claimed it
  uint64_t first, last;
};

struct damage_table {
  uint32_t has_changed;
  struct damage found[damage_capacity], reported[damage_capacity];
};

// Every byte from `start` to `end` must have the pattern, except those from `skip_from` to `skip_to`.
struct job {
  uint64_t start, end, skip_from, skip_to;
  struct damage* damage;
  uint64_t ticket;
  uint32_t pattern, writes;
};
_Static_assert(sizeof(struct job) == 56 && jobs_in_launch * sizeof(struct job) == 448, "the kernel has these numbers");

// It is PTX, since this library is built without the toolkit. A row of blocks does one job, 16 bytes at a time.
static const char kernel_source[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry cuguard_fence(.param .u64 flag, .param .align 8 .b8 jobs[448]) {\n"
    "  .reg .pred test, other, writes;\n"
    "  .reg .b32 a, b, half;\n"
    "  .reg .b64 job, at, after, end, from, to, step, pattern, low, high, byte, first, last, damage, ticket;\n"
    "  mov.u64 job, jobs;\n"
    "  mov.u32 a, %ctaid.y;\n"
    "  mad.wide.u32 job, a, 56, job;\n"
    "  ld.param.u64 at, [job];\n"
    "  ld.param.u64 end, [job+8];\n"
    "  ld.param.u64 from, [job+16];\n"
    "  ld.param.u64 to, [job+24];\n"
    "  ld.param.u32 half, [job+48];\n"
    "  ld.param.u32 a, [job+52];\n"
    "  setp.ne.u32 writes, a, 0;\n"
    "  mov.b64 pattern, {half, half};\n"
    "  mov.u32 a, %ctaid.x;\n"
    "  mov.u32 b, %tid.x;\n"
    "  mad.lo.u32 a, a, 256, b;\n"
    "  mad.wide.u32 at, a, 16, at;\n"
    "  mov.u32 a, %nctaid.x;\n"
    "  mul.wide.u32 step, a, 4096;\n"
    "  mov.u64 first, -1;\n"
    "  mov.u64 last, 0;\n"
    "CHUNK:\n"
    "  setp.ge.u64 test, at, end;\n"
    "  @test bra DONE;\n"
    "  add.u64 after, at, 16;\n"
    "  setp.ge.u64 test, at, from;\n"
    "  setp.le.and.u64 test, after, to, test;\n"
    "  @test bra WRITE;\n"
    "  ld.global.v2.u64 {low, high}, [at];\n"
    "  setp.eq.u64 test, low, pattern;\n"
    "  setp.eq.and.u64 test, high, pattern, test;\n"
    "  @test bra STEP;\n"
    "  mov.u64 byte, at;\n"
    "BYTE:\n"  // notes the byte if it differs, and is not skipped
    "  ld.global.u8 a, [byte];\n"
    "  cvt.u32.u64 b, byte;\n"
    "  and.b32 b, b, 1;\n"
    "  shl.b32 b, b, 3;\n"
    "  bfe.u32 b, half, b, 8;\n"
    "  setp.lt.u64 other, byte, from;\n"
    "  setp.ge.or.u64 other, byte, to, other;\n"
    "  setp.ne.and.u32 test, a, b, other;\n"
    "  @test min.u64 first, first, byte;\n"
    "  @test max.u64 last, last, byte;\n"
    "  add.u64 byte, byte, 1;\n"
    "  setp.lt.u64 test, byte, after;\n"
    "  @test bra BYTE;\n"
    "WRITE:\n"
    "  @writes st.global.v2.u64 [at], {pattern, pattern};\n"
    "STEP:\n"
    "  add.u64 at, at, step;\n"
    "  bra CHUNK;\n"
    "DONE:\n"  // a record that another job has claimed is left to that job
    "  setp.eq.u64 test, last, 0;\n"
    "  @test ret;\n"
    "  ld.param.u64 damage, [job+32];\n"
    "  ld.param.u64 ticket, [job+40];\n"
    "  atom.global.cas.b64 low, [damage], 0, ticket;\n"
    "  setp.ne.u64 test, low, 0;\n"
    "  setp.ne.and.u64 test, low, ticket, test;\n"
    "  @test ret;\n"
    "  red.global.min.u64 [damage+8], first;\n"
    "  red.global.max.u64 [damage+16], last;\n"
    "  membar.sys;\n"
    "  ld.param.u64 low, [flag];\n"
    "  st.volatile.global.u32 [low], 1;\n"
    "  ret;\n"
    "}\n";

static struct {
  struct heap* heap;
  void* stream;
  unsigned count;
  struct job jobs[jobs_in_launch];
} queue;

bool load_pattern_kernel(struct heap* heap) {
  enum { mapped = 2 };
  void* module;
  if (CALL(cuMemHostAlloc, (void**)&heap->damage, sizeof *heap->damage, mapped) != 0) return false;
  memset(heap->damage, 0, sizeof *heap->damage);
  for (size_t i = 0; i < damage_capacity; ++i) heap->damage->found[i].first = UINT64_MAX;
  return CALL(cuModuleLoadData, &module, kernel_source) == 0 &&
         CALL(cuModuleGetFunction, &heap->kernel, module, "cuguard_fence") == 0;
}

bool has_queued_jobs(void) { return __atomic_load_n(&queue.count, __ATOMIC_RELAXED) > 0; }

void drop_jobs(void) { __atomic_store_n(&queue.count, 0, __ATOMIC_RELAXED); }

int run_jobs(void) {
  if (queue.count == 0) return 0;
  uint64_t blocks = 1;
  for (const struct job* job = queue.jobs; job != queue.jobs + queue.count; ++job) {
    const uint64_t wanted = (job->end - job->start) / (4 * chunk_size * threads_in_block);
    if (wanted > blocks) blocks = wanted < most_blocks ? wanted : most_blocks;
  }
  uint32_t* flag = &queue.heap->damage->has_changed;
  void* values[] = {&flag, queue.jobs};
  const int status = CALL(cuLaunchKernel, queue.heap->kernel, (unsigned)blocks, queue.count, 1, threads_in_block, 1, 1,
                          0, queue.stream, values, NULL);
  __atomic_store_n(&queue.count, 0, __ATOMIC_RELAXED);
  if (status != 0) NOTE_ONCE("pattern", status);
  note_jobs(queue.heap, queue.stream);
  return status;
}

// Damage of one kind to the buffers from one line is recorded once. Lines share records only if there are thousands.
static size_t record_for(const struct buffer* buffer, bool is_after_free) {
  static struct table numbers;
  static uintptr_t count;
  const uint64_t key = own_frames_of(buffer->allocated.site) | 1;
  uintptr_t number = (uintptr_t)table_get(&numbers, key);
  if (!number) table_set(&numbers, key, (void*)(number = ++count));
  return (2 * number + is_after_free) % damage_capacity;
}

void queue_job(struct pages* pages, enum job_kind kind, void* stream) {
  if (queue.heap != pages->heap || queue.stream != stream) run_jobs();
  // Pages that have not been erased yet cannot have been written since, and two jobs for them would run together.
  for (unsigned i = 0; kind == job_recheck && i < queue.count; ++i) {
    if (queue.jobs[i].start == pages->start) return;
  }
  if (queue.count == jobs_in_launch) run_jobs();
  const struct buffer* const buffer = &pages->buffer;
  const bool is_after_free = kind == job_recheck;
  struct job job = {.start = pages->start,
                    .end = pages->start + cuguard_detail_round_up(pages->size, chunk_size),
                    .damage = &pages->heap->damage->found[record_for(buffer, is_after_free)],
                    .ticket = 2 * (uint64_t)buffer->serial + is_after_free,
                    .pattern = pages->pattern * 0x10001u,
                    .writes = kind != job_inspect};
  if (kind != job_recheck) {
    job.skip_from = kind == job_fill ? job.start : buffer->address;
    job.skip_to = kind == job_fill ? job.end : buffer->address + buffer->size;
  }
  queue.heap = pages->heap;
  queue.stream = stream;
  queue.jobs[queue.count] = job;
  __atomic_store_n(&queue.count, queue.count + 1, __ATOMIC_RELAXED);
}

// A job may still be running, so a record can be reported again with more in it.
void report_damage(struct heap* heap) {
  struct damage_table* const table = heap->damage;
  if (!__atomic_load_n(&table->has_changed, __ATOMIC_ACQUIRE)) return;
  __atomic_store_n(&table->has_changed, 0, __ATOMIC_SEQ_CST);
  for (size_t i = 0; i < damage_capacity; ++i) {
    const struct damage found = table->found[i];
    if (found.first > found.last || memcmp(&found, &table->reported[i], sizeof found) == 0) continue;
    table->reported[i] = found;
    write_damage((uint32_t)(found.ticket / 2), found.ticket % 2, found.first, found.last);
  }
}
