// Launches on the stand-in driver, as its argument says. A comment names each line that a test looks for.
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../runtime/include/cuguard/detail/os/run_interface.h"

int cuDevicePrimaryCtxRetain(), cuLaunchKernel(), cuStreamBeginCapture(), cuStreamEndCapture(), cuGraphLaunch(),
    cuGraphInstantiateWithFlags(), cuGraphExecKernelNodeSetParams_v2(), cuGraphExecDestroy(), cuStreamSynchronize(),
    cuStreamDestroy_v2(), cuMemcpyHtoD_v2(), cuMemFree_v2(), cuGetProcAddress_v2();
void stand_in_assertion(const char* file, unsigned line, const char* condition);

// The kernel and the shape in the recorded dump.
static const char *const dumped = "_Z9wild_loadPKfPfl", *const other = "_Z5otherv";
static int good = 0, bad = 1;

#define LAUNCH(kernel, grid, stream, faults) \
  cuLaunchKernel(kernel, grid, 1, 1, 64, 1, 1, 0, (uintptr_t)(stream), (int*[]){&faults}, NULL)

static void lines(void) {
  for (int round = 0; round < 3000; ++round) {
    LAUNCH(dumped, 4, 0, good);  // before
    LAUNCH(other, 4, 0, good);
    LAUNCH(dumped, 4, 0, *(round == 2990 ? &bad : &good));  // guilty
    LAUNCH(dumped, 4, 0, good);                             // after
  }
}

static void overflow(void) {
  LAUNCH(dumped, 4, 0, bad);
  for (int round = 0; round < 3000; ++round) {
    LAUNCH(dumped, 4, 0, good);
    LAUNCH(dumped, 4, 0, good);
  }
  LAUNCH(dumped, 4, 5, good);  // innocent
}

static void after_refusals(void) {
  LAUNCH(dumped, 4, 0, bad);  // before-refusals
  for (int i = 0; i < 3000; ++i) LAUNCH(other, 0, 0, good);
}

static void plug_ins(void) {
  for (int i = 0; i < 2; ++i) {
    void* const library = dlopen(i == 0 ? "./first.so" : "./second.so", RTLD_NOW);
    if (i == 1 && chdir("elsewhere") != 0) exit(9);
    ((void (*)(void))dlsym(library, "run"))();
    dlclose(library);
  }
}

static void flood(void) {
  for (int i = 0; i < 100000; ++i) LAUNCH(dumped, 1 + i % 4, 0, good), LAUNCH(other, 4, 0, good);
}

static void* on_thread(void* stream) {
  LAUNCH(dumped, 4, stream, good);  // on-thread
  return NULL;
}

static void streams(void) {
  pthread_t thread;
  LAUNCH(dumped, 4, 5, good);
  cuStreamSynchronize((uintptr_t)5);
  for (uintptr_t stream = 100; stream < 1000; ++stream) LAUNCH(dumped, 4, stream, good), cuStreamDestroy_v2(stream);
  LAUNCH(dumped, 9, 7, good);
  if (getenv("BESIDE")) pthread_create(&thread, NULL, on_thread, (void*)8), pthread_join(thread, NULL);
  LAUNCH(dumped, 4, 9, bad);  // on-stream
}

static void graph(void) {
  void *captured, *executable;
  cuStreamBeginCapture((uintptr_t)5);
  LAUNCH(dumped, 2, 5, good);  // other-shape
  LAUNCH(dumped, 4, 5, bad);   // captured
  LAUNCH(other, 4, 5, good);
  cuStreamEndCapture((uintptr_t)5, &captured);
  cuGraphInstantiateWithFlags(&executable, captured, 0ull);
  if (getenv("ALTERED")) cuGraphExecKernelNodeSetParams_v2(executable, NULL, NULL);
  LAUNCH(dumped, 4, 6, good);
  cuGraphLaunch(executable, (uintptr_t)6);
  cuGraphLaunch(executable, (uintptr_t)6);  // replayed
  cuGraphLaunch(executable, (uintptr_t)6);
  cuGraphExecDestroy(executable);
}

// As the runtime finds the driver's functions.
static void looked_up(void) {
  int (*find)(const char*, void*, int, uint64_t, void*) =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  int (*launch)(const void*, const char*, int**, void*);
  find("cuLaunchKernelEx", &launch, 12000, 2, NULL);
  launch((unsigned[16]){4, 1, 1, 64, 1, 1}, dumped, (int*[]){&bad}, NULL);  // looked-up
}

static void in_frame_of(size_t size, int* faults) {
  memset(alloca(size), 0, size);
  LAUNCH(dumped, 4, 0, *faults);  // in-frame
}

static void through_larger_frame(void) {
  volatile char room[256] = {0};
  in_frame_of(256 + room[0], &good);
}

// The stack is as deep both times, but the caller's return address is elsewhere.
static void varying_frames(void) {
  for (size_t size = 256; size < 1024; size += 16) {
    through_larger_frame();
    in_frame_of(size, size == 560 ? &bad : &good);  // calls-frame
  }
}

static void assertions(void) {
  stand_in_assertion("a.c", 700, "");  // these two are cut short
  stand_in_assertion("a.cu", 700, "i <");
  for (int thread = 0; thread < 100; ++thread) stand_in_assertion("a.cu", 700, getenv("CONDITION"));
  stand_in_assertion("b.cu", 800, "j < m");
  LAUNCH("_Z9assertingi", 1, 0, bad);
}

static void refusals(void) {
  for (int i = 0; i < 5; ++i) LAUNCH(dumped, 0, 0, good);                     // empty-grid
  cuLaunchKernel(other, 1, 70000, 1, 64, 1, 1, 0, (uintptr_t)0, NULL, NULL);  // tall-grid
  cuMemcpyHtoD_v2((uintptr_t)0x1000, (uintptr_t)0x2000, (size_t)1);           // copy
  cuMemFree_v2((uintptr_t)1);                                                 // free
  if (getenv("KILLED")) raise(SIGKILL);
}

static void routine(void) {
  const size_t statuses[] = {2, 4, 600, 201, 0};  // the last two are a call that is made again, with a context
  for (int i = 0; i < 5; ++i) cuMemcpyHtoD_v2((uintptr_t)0, NULL, statuses[i]);
  cuMemFree_v2((uintptr_t)709);
  if (fork() == 0) _exit(cuMemFree_v2((uintptr_t)1));
  wait(NULL);
}

static void handled(void) {
  LAUNCH(dumped, 0, 0, good);  // unhandled
  cuguard_detail_mark_handled("runtime", 700);
  LAUNCH(other, 0, 0, good);
  cuguard_detail_mark_handled("runtime", 1);
  cuguard_detail_mark_handled("runtime", 1);
}

// A check handles a status of cuBLAS, which either had a launch refused or did not ask the driver.
static void in_library(void) {
  int (*multiply)(int) = dlsym(dlopen("./libcublasLt.so.13", RTLD_NOW), "multiply");
  cuguard_detail_mark_handled("cublas", multiply(0));
  LAUNCH(dumped, 0, 0, good);  // before-library
  cuguard_detail_mark_handled("cublas", multiply(-1));
}

// A check handles the status that LATER gives to a second call, and then the launch's own, if that is another.
static void overtaken(void) {
  const int later = atoi(getenv("LATER"));
  int (*encode)();
  cuGetProcAddress_v2("cuTensorMapEncodeIm2colWide", &encode, 12080, (uint64_t)0, NULL);
  LAUNCH(dumped, 0, 0, good);  // overtaken
  const int status = encode(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, later);
  if (status != later) exit(9);
  cuguard_detail_mark_handled("runtime", status);
  if (later != 1) cuguard_detail_mark_handled("runtime", 1);
  LAUNCH(other, 0, 0, good);
  cuguard_detail_mark_handled("runtime", 1);
}

int main(int argc, char** argv) {
#define SCENARIO(name) {#name, name}
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {SCENARIO(lines),      SCENARIO(overflow),  SCENARIO(flood),          SCENARIO(streams),
                   SCENARIO(graph),      SCENARIO(looked_up), SCENARIO(varying_frames), SCENARIO(refusals),
                   SCENARIO(routine),    SCENARIO(handled),   SCENARIO(after_refusals), SCENARIO(plug_ins),
                   SCENARIO(assertions), SCENARIO(overtaken), SCENARIO(in_library)};
  void* context;
  cuDevicePrimaryCtxRetain(&context, 0);
  bad = !getenv("HEALTHY");
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0) scenarios[i].run();  // runs
  }
}
