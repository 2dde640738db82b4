// A driver before CUDA 12.9 has no log, so nothing tells of a failure in a call that has no hook. On such a driver,
// each function that the program looks up is replaced by a relay, which makes the call and shows its status to
// failures.c. C cannot make a function at run time, so there is a fixed stock of relays.
#include "record.h"

// Those drivers have fewer than 700 functions, and none takes more than 16 words.
enum { relay_count = 0x300 };
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p
typedef int driver_call(WORDS(uint64_t));

static void* targets[relay_count];
static PER_THREAD unsigned called_relay;

__attribute__((noinline)) static int call_target(WORDS(uint64_t)) {
  return note_unwatched(((driver_call*)targets[called_relay])(WORDS()));
}

// Each of the first two adds a hexadecimal digit to a relay's number.
// clang-format off
#define TIMES_16(X, n) \
  X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
  X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define TIMES_256(X, n) \
  TIMES_16(X, n##0) TIMES_16(X, n##1) TIMES_16(X, n##2) TIMES_16(X, n##3) \
  TIMES_16(X, n##4) TIMES_16(X, n##5) TIMES_16(X, n##6) TIMES_16(X, n##7) \
  TIMES_16(X, n##8) TIMES_16(X, n##9) TIMES_16(X, n##a) TIMES_16(X, n##b) \
  TIMES_16(X, n##c) TIMES_16(X, n##d) TIMES_16(X, n##e) TIMES_16(X, n##f)
#define EACH_RELAY(X) TIMES_256(X, 0x0) TIMES_256(X, 0x1) TIMES_256(X, 0x2)
// clang-format on

#define DEFINE_RELAY(number) \
  static int relay_##number(WORDS(uint64_t)) { return called_relay = number, call_target(WORDS()); }
EACH_RELAY(DEFINE_RELAY)

#define LIST_RELAY(number) relay_##number,
static driver_call* const relays[relay_count] = {EACH_RELAY(LIST_RELAY)};

void* relay_for(void* function) {
  for (unsigned i = 0; function && i < relay_count; ++i) {
    void* target = NULL;
    const bool was_free =
        __atomic_compare_exchange_n(&targets[i], &target, function, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    if (was_free || target == function) return (void*)relays[i];
  }
  return function;
}
