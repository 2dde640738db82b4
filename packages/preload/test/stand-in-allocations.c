// Allocates from stand-in-memory.c. A comment with a word in it marks a line that a report must name.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct arguments {
  uint64_t address, size, value;
};
struct handle {
  char bytes[64];
};
int cuMemAlloc_v2(char**, size_t), cuMemFree_v2(char*), cuMemAllocAsync(char**, size_t, long),
    cuMemFreeAsync(char*, long);
int cuMemAllocPitch_v2(char**, size_t*, size_t, size_t, unsigned), cuMemAllocManaged(char**, size_t, unsigned);
int cuLaunchKernel(void (*)(struct arguments), int, int, int, int, int, int, int, long, void**, void**);
int cuStreamSynchronize(long), cuCtxSynchronize(void), cuStreamBeginCapture_v2(long, int),
    cuStreamEndCapture(long, void*);
int cuMemcpyDtoH_v2(void*, char*, size_t), cuMemGetInfo_v2(size_t*, size_t*);
int cuDevicePrimaryCtxRetain(void**, int), cuDevicePrimaryCtxReset_v2(int);
int cuIpcGetMemHandle(struct handle*, char*), cuIpcOpenMemHandle_v2(char**, struct handle, int),
    cuIpcCloseMemHandle(char*);
int cuArrayCreate_v2(char**, size_t*, unsigned);
// It is in a library that has the name of PyTorch's.
char* new_tensor(size_t size);

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: expected %s\n", __LINE__, #condition), _exit(9)))

static void fill(struct arguments given) { memset((char*)given.address, (int)given.value, given.size); }

static void check(struct arguments given) {
  const unsigned char* const bytes = (unsigned char*)given.address;
  EXPECT(bytes[0] == given.value && memcmp(bytes, bytes + 1, given.size - 1) == 0);
}

static void check_fresh(struct arguments given) {
  for (const float* at = (float*)given.address; at < (float*)(given.address + given.size); ++at) EXPECT(isnan(*at));
}

static void launch(void (*kernel)(struct arguments), long stream, char* address, size_t size, int value) {
  struct arguments given = {(uintptr_t)address, size, (uint64_t)value};
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void*[]){&given}, NULL);
}

static char* allocate(size_t size) {
  char* address = NULL;
  EXPECT(cuMemAlloc_v2(&address, size) == 0);  // allocated
  return address;
}

static void release(char* address) {
  EXPECT(cuMemFree_v2(address) == 0);  // freed
}

static void use_up_budget(void) {
  for (int i = 0; i < 30; ++i) release(allocate(100));
}

// Buffers come and go on several streams, with no waits, and each must keep what was written to it.
static void churn(int seed, int is_stream_ordered) {
  struct {
    char* address;
    size_t size;
    long stream;
    int value;
  } slots[24] = {0};
  srand((unsigned)seed);
  for (int turn = 0; turn < 6000; ++turn) {
    __typeof__(*slots)* const slot = &slots[rand() % 24];
    if (slot->address) {
      launch(check, slot->stream, slot->address, slot->size, slot->value);
      EXPECT((is_stream_ordered ? cuMemFreeAsync(slot->address, slot->stream) : cuMemFree_v2(slot->address)) == 0);
      slot->address = NULL;
      continue;
    }
    slot->size = 4 * (1 + (size_t)rand() % (rand() % 4 ? 100 : 50000));
    slot->stream = turn / 500 % 2 && rand() % 3 == 0 ? 3 + rand() % 3 : 0;
    slot->value = 1 + turn % 100;
    if (is_stream_ordered) EXPECT(cuMemAllocAsync(&slot->address, slot->size, slot->stream) == 0);
    if (!is_stream_ordered) slot->address = new_tensor(slot->size);
    launch(check_fresh, slot->stream, slot->address, slot->size, 0);
    launch(fill, slot->stream, slot->address, slot->size, slot->value);
    if (rand() % 50 == 0) cuStreamSynchronize(slot->stream);
  }
}

static void capture(void) {
  char *const before = new_tensor(100), *const plain = allocate(100), *other;
  cuStreamBeginCapture_v2(3, 0);
  char* const during = new_tensor(100);
  release(during);
  release(before);
  EXPECT(cuMemAlloc_v2(&other, 100) == 900 && cuMemFree_v2(plain) == 900);
  cuStreamEndCapture(3, NULL);
  release(plain);
  launch(fill, 3, during, 100, 1);
}

// The first buffers take a page each, and then the program asks for all that should be left.
static void crowd(void) {
  size_t left, total;
  cuMemGetInfo_v2(&left, &total);
  for (int i = 0; i < 100000; ++i) launch(check_fresh, 0, allocate(16), 16, 0);
  const size_t rest = left - 100000 * 16 - (1 << 20);
  char *const large = allocate(rest), *more;
  launch(fill, 0, large, rest, 1);
  EXPECT(cuMemAlloc_v2(&more, 8 << 20) == 2);
  release(large);
}

static void share(const char* program) {
  char* const data = allocate(100);
  struct handle handle;
  int ends[2], status;
  EXPECT(pipe(ends) == 0 && cuIpcGetMemHandle(&handle, data) == 0 && write(ends[1], &handle, 64) == 64);
  if (fork() == 0) dup2(ends[0], STDIN_FILENO), execl(program, program, "open", NULL);
  EXPECT(wait(&status) > 0 && status == 0);
  launch(check, 0, data, 100, 7);
  release(data);
}

static void open_shared(void) {
  struct handle handle;
  char *data, *again;
  EXPECT(read(STDIN_FILENO, &handle, 64) == 64 && cuIpcOpenMemHandle_v2(&data, handle, 1) == 0);
  EXPECT(cuIpcOpenMemHandle_v2(&again, handle, 1) == 0 && again == data && cuIpcCloseMemHandle(again) == 0);
  launch(fill, 0, data, 100, 7);
  EXPECT(cuIpcCloseMemHandle(data) == 0);
}

static void outlive_reset(void) {
  char* data;
  cuMemAllocAsync(&data, 100, 3);
  launch(fill, 3, data, 100, 5);
  cuDevicePrimaryCtxReset_v2(0);
  launch(check, 3, data, 100, 5);
  EXPECT(cuMemFreeAsync(data, 3) == 0);
}

// Poisoned pages hold most of the device, and then the driver itself needs it.
static void make_room(void) {
  char *all[20], *array;
  for (int i = 0; i < 20; ++i) all[i] = allocate(12 << 20);
  for (int i = 0; i < 20; ++i) release(all[i]);
  EXPECT(cuArrayCreate_v2(&array, &(size_t){200 << 20}, 0) == 0);
}

// Writes through the pointer to a larger buffer, whose pages have been given to a new one.
static void write_into_successor(void) {
  char* stale[60];
  for (int i = 0; i < 60; ++i) release(stale[i] = allocate(1024));
  char* const next = new_tensor(16);
  for (int i = 0; i < 60; ++i) {
    if (stale[i] + 1024 == next + 16) launch(fill, 0, stale[i], 1, 1);
  }
}

// Writes to one of many freed tensors, whose pages are then all used again.
static void write_between_steps(long which) {
  char* stale[90];
  for (int i = 0; i < 90; ++i) stale[i] = new_tensor(100);
  for (int i = 0; i < 90; ++i) release(stale[i]);
  launch(fill, 0, stale[which] + 8, 4, 1);
  for (int i = 0; i < 90; ++i) launch(check_fresh, 0, new_tensor(100), 100, 0);
}

int main(int argc, char** argv) {
  const long number = argc > 2 ? atol(argv[2]) : 0;
  char *data, host[200];
  size_t pitch;
  void* context;
  cuDevicePrimaryCtxRetain(&context, 0);
#define WHEN(name) if (strcmp(argv[1], name) == 0)
  WHEN("write") launch(fill, 0, allocate(100) + number, 1, 1);
  WHEN("write-and-free") launch(fill, 0, (data = allocate(100)) + number, 1, 1), release(data);
  WHEN("write-and-reset") launch(fill, 0, allocate(100) + number, 1, 1), cuDevicePrimaryCtxReset_v2(0), allocate(1);
  WHEN("copy-slack") data = allocate(100), memcpy(allocate(100), data, 104);
  WHEN("pitched") cuMemAllocPitch_v2(&data, &pitch, 100, 3, 4), launch(fill, 0, data + number, 3 * pitch, 1);
  WHEN("after-free") release(data = allocate(100)), allocate(100), launch(fill, 0, data, 1, 1);
  WHEN("after-async-free") cuMemAllocAsync(&data, 100, 3), cuMemFreeAsync(data, 3), launch(fill, 3, data, 1, 1);
  WHEN("after-reset") data = allocate(100), cuDevicePrimaryCtxReset_v2(0), launch(fill, 0, data, 1, 1);
  WHEN("after-rare-free") use_up_budget(), release(data = allocate(100)), launch(fill, 0, data, 1, 1);
  WHEN("poisoned") {
    for (int i = 0; i < 30; ++i) launch(fill, 0, data = allocate(100), 100, 1), release(data);
    launch(check_fresh, 0, data, 100, 0);
    launch(fill, 0, data + 8, (size_t)number, 1);
  }
  WHEN("second-free") release(data = allocate(100)), cuMemFree_v2(data);
  WHEN("copy") cuMemcpyDtoH_v2(host, allocate(100), (size_t)number);
  WHEN("refusals") EXPECT(cuMemAlloc_v2(&data, 0) == 1 && cuMemAlloc_v2(&data, SIZE_MAX) == 2);
  WHEN("unfenced") cuMemAllocManaged(&data, 2048, 1), new_tensor(4096);
  WHEN("tensors") churn((int)number, 0);
  WHEN("stream-ordered") churn((int)number, 1);
  WHEN("capture") capture();
  WHEN("outlive-reset") outlive_reset();
  WHEN("make-room") make_room();
  WHEN("between-steps") write_between_steps(number);
  WHEN("successor") write_into_successor();
  WHEN("reset-capture")
  cuStreamBeginCapture_v2(3, 0), cuDevicePrimaryCtxReset_v2(0), *(allocate(16) + 16) = 1;
  WHEN("crowd") crowd();
  WHEN("share") share(argv[0]);
  WHEN("open") open_shared();
  return cuCtxSynchronize();
}
