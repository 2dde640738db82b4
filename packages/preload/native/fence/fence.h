// `cuguard run --fence`. Each allocation gets pages of its own, with unmapped addresses around them:
//
//   unmapped | slack, full of the pattern | the buffer | unmapped
//
// After a free the pages are unmapped if there is time for that. Otherwise they are filled with the pattern, and wait
// for another allocation.
#pragma once

#include "../../../runtime/include/cuguard/detail/os/fence.h"
#include "../record.h"
#include "hooks.h"

// Whose allocation it is. The names are in tally.c.
enum owner {
  owner_program,
  owner_torch_tensor,
  owner_cupy_array,
  owner_network,
  owner_torch_pool,
  owner_cupy_pool,
  owner_jax_pool,
  owner_tensorflow_pool,
  owner_onnx_pool,
  owner_count,
};

// Whether the buffer is one array of PyTorch or CuPy. Their pools never wait at a free, so neither may the fence.
static inline bool is_tensor(enum owner owner) { return owner == owner_torch_tensor || owner == owner_cupy_array; }

// A call that allocates or frees.
struct moment {
  uint64_t time;  // by the count of launches
  site site, cause;
};

static inline struct moment this_moment(void) {
  struct moment moment = {.time = launch_time()};
  moment.site = current_site(&moment.cause);
  return moment;
}

struct buffer {
  uint64_t address, size;
  uint32_t serial;   // from 1
  uint32_t earlier;  // the serial number of the buffer whose poisoned pages it took over, or 0
  enum owner owner;
  bool is_stream_ordered, is_freed;
  bool is_kept;  // a graph has captured its address, so it outlives its free
  struct moment allocated, freed;
};

// The memory that holds one buffer at a time.
struct pages {
  struct pages *previous, *next;
  struct list* list;
  struct heap* heap;  // null while they are unmapped
  struct band* band;  // null for an ordinary allocation, which has nothing unmapped around it
  uint64_t start, size, on_host;
  uint16_t pattern;
  bool is_shared;
  bool is_rechecked;     // job_recheck has run early, so the next buffer needs no job
  struct buffer buffer;  // the latest
  // What has to finish before they can be used on any stream. See ordering.c.
  uint64_t checkpoint, period, stream_id;
  void* event;
  bool is_event_pending;
};

// Oldest first.
struct list {
  struct pages *first, *last;
  uint64_t count, bytes;
};

// The fence's memory in one context.
struct heap {
  struct heap* next;
  void* context;
  uint64_t context_id;
  int device;
  cuguard_detail_page_kind kind;
  size_t page_size;  // 0 if this device cannot map pages
  size_t total_bytes;
  void *stream, *kernel;  // the fence's own
  struct damage_table* damage;
  struct list live;            // given to the program
  struct list draining;        // freed, but a kernel may still be using them
  struct list idle;            // freed, and filled with the pattern
  uint64_t asked, most_asked;  // the bytes that live buffers asked for, and their peak
  uint64_t most_live;          // the peak of live.bytes, which includes slack
  uint64_t on_host;
  size_t free_bytes;
  double free_bytes_time;
  void *checkpoint_event, *default_stream_event;
  uint64_t checkpoints_set, checkpoints_passed, work_at_checkpoint, draining_limit;
};

// heaps.c

extern cuguard_detail_fence_mode fence_mode;
extern cuguard_detail_paging paging;
// False if the driver cannot map pages.
bool find_paging(void);

// The heap of a stream's context, or of the current context if `stream` is null. It is made on first use, so the
// caller must not hold the fence's lock. Null if the fence cannot start there.
struct heap* heap_of(void* stream);
void* context_of(void* stream);
// False once the program has more than one context with work, as far as the fence can tell.
bool is_only_heap(const struct heap* heap);
struct heap* first_heap(void);
// One lock guards all of the fence. With a heap, these also make its context current.
void lock_fence(struct heap* heap);
void unlock_fence(struct heap* heap);
// For a process that is ending, in which the holder of the lock may be stuck.
bool try_lock_fence(double seconds);
// The GPU's free memory. The driver is asked at most twice a second, so other allocators' changes show late.
size_t free_bytes_of(struct heap* heap);
// Moves pages to the end of a list, or with null out of any.
void move_pages(struct pages* pages, struct list* list);

// pages.c

// Each gives null if there is no room. The first puts `on_host` of the bytes in the host's memory.
struct pages* map_pages(struct heap* heap, uint64_t size, uint64_t on_host);
struct pages* allocate_ordinary(struct heap* heap, uint64_t size);
// No kernel may be using them.
void release_pages(struct pages* pages);
// Whether an address is among those that the fence has reserved, and which pages it is nearest to. Needs no lock.
bool is_fence_address(uint64_t address);
struct pages* pages_near(uint64_t address);
// Keeps the record of a buffer whose pages are about to hold another.
void remember_buffer(const struct buffer* buffer);
// Visits each buffer that is on record.
void visit_buffers(void (*visit)(const struct buffer*, void*), void* state);

// buffers.c

// `stream` is null unless the call is stream-ordered. These give the driver's statuses.
int allocate_buffer(struct heap* heap, struct buffer* buffer, void* stream);
int free_buffer(struct pages* pages, struct moment when, void* stream);
// The pages of the live buffer that starts at an address, or null.
struct pages* find_live(uint64_t address);
// Gives back what freed buffers still hold. The caller has the lock.
void release_idle(struct heap* heap);
// Gives back all that ends with a context.
void release_heap(struct heap* heap, struct moment when);

// budget.c

// How many seconds may be spent on unmapping this buffer. 0 if it is to be poisoned instead.
double time_to_unmap(const struct buffer* buffer);
void charge_unmapping(double seconds, bool has_unmapped);
void charge_mapping(double seconds);

// ordering.c. A `patience` is the longest time to wait, in seconds.

bool is_capture_open(void);
// To be called after jobs have been launched.
void note_jobs(struct heap* heap, void* stream);
// Moves the draining pages that are no longer in use to the idle list, and waits up to `patience` for them.
void drain(struct heap* heap, double patience);
// The stream for the jobs of an allocation or a free that names none.
void* stream_for_jobs(struct heap* heap, enum owner owner);
// Launches the job that has been queued for these pages, and notes how to tell when it is done.
void start_job(struct pages* pages, void* stream);
// To be called after a job for these idle pages is queued on the default stream, so that other streams wait for it.
void tie_to_default_stream(struct pages* pages);
// Whether work on `stream` may use these idle pages at once.
bool is_usable_on(struct pages* pages, void* stream);
// Whether nothing is using these idle pages, after waiting up to `patience`.
bool await_pages(struct pages* pages, double patience);
// Finishes the jobs on the default stream, and puts no more there until it is safe again.
void leave_default_stream(void);
// To be called when a context has ended.
void forget_work(void* context);

// pattern.c

// A job is one pass of the fence's kernel over a buffer's pages.
enum job_kind {
  job_fill,     // write the pattern everywhere
  job_erase,    // check the slack, and write the pattern over the buffer
  job_recheck,  // check that a freed buffer still has the pattern
  job_inspect,  // check the slack of a live buffer
};
bool load_pattern_kernel(struct heap* heap);
// Jobs are gathered, and launched together by run_jobs. They are all for one heap and one stream.
void queue_job(struct pages* pages, enum job_kind kind, void* stream);
int run_jobs(void);
bool has_queued_jobs(void);
void drop_jobs(void);
// Tells the run what the jobs have found so far.
void report_damage(struct heap* heap);

// owners.c

enum owner owner_of(site which);

// sharing.c

void stop_sharing(const struct buffer* buffer);
// Fills in the address and size of another process's buffer, if the address lies in its pages.
bool find_opened(uint64_t address, struct buffer* found);

// tally.c

enum row {
  row_fenced,
  row_unmapped,
  row_poisoned,
  row_most_asked,
  row_most_held,
  row_on_host,
  row_crowded,
  row_misaligned_texture,
  row_capacity,
  row_unsupported,
  row_managed,
  row_graph,
  row_own_mapping,
  row_special_pool,
  row_of_owners,  // followed by one for each owner
};
void tally(enum row row, uint64_t bytes);
void tally_peak(enum row row, uint64_t bytes);
const char* name_of_owner(enum owner owner);

// report.c

// Tells the run that the bytes from `first` to `last` were changed, around a buffer or after it was freed.
void write_damage(uint32_t serial, bool is_after_free, uint64_t first, uint64_t last);
