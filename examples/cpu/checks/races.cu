// The races between a kernel's threads that `cuguard cc --check races` finds, and idioms that it must let pass.
#include <cuda/atomic>
#include <new>

#include "cases.cuh"

__global__ void mirror(int* out, bool waits) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;  // @tile_write
  if (waits) __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];  // @tile_read
}

// Only the lanes of `mask` meet, and each reads the lane eight above it.
__global__ void across_lanes(int* out, unsigned mask) {
  extern __shared__ int lanes[];
  lanes[threadIdx.x] = 1;  // @lane_write
  if (mask >> threadIdx.x & 1) __syncwarp(mask);
  if (threadIdx.x < 8) out[threadIdx.x] = lanes[threadIdx.x + 8];  // @lane_read
}

__global__ void add_block_totals(int* total, bool is_atomic) {
  __syncthreads();
  if (threadIdx.x == 0 && is_atomic) atomicAdd(total, 1);
  if (threadIdx.x == 0 && !is_atomic) *total += 1;  // @add
  __syncthreads();
}

__global__ void store_bytes(char* bytes, int step) { bytes[threadIdx.x / step] = char(threadIdx.x); }  // @byte

__global__ void raise_flag(int* flag, bool is_same) { *flag = is_same ? 1 : int(blockIdx.x); }  // @flag

__global__ void keep_greatest(int* greatest, bool peeks) {
  const int own = 64 - int(threadIdx.x);
  if (peeks) {
    if (*greatest < own)         // @peek
      atomicMax(greatest, own);  // @max
    return;
  }
  for (int old = *greatest; old < own;) old = atomicCAS(greatest, old, own);
}

__device__ unsigned blocks_done;

__global__ void last_block_sums(int* parts, bool fences) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = 1;  // @part
    if (fences) __threadfence();
    is_last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x == 1) parts[gridDim.x] = parts[0] + parts[1];  // @sum
}

__global__ void greatest_of_warps(int* out, int warps) {
  __shared__ int partial[32];
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = int(threadIdx.x);
  __syncthreads();
  for (int i = 0; threadIdx.x == 0 && i < warps; ++i) *out = max(*out, partial[i]);  // @partial
}

__global__ void count_in_block(int* totals, int stride) {
  atomicAdd_block(&totals[blockIdx.x * stride], 1);  // @scoped
}

__global__ void under_lock(int* lock_and_total, bool is_block_fence) {
  while (atomicCAS(lock_and_total, 0, 1) != 0) {
  }
  __threadfence();
  lock_and_total[1] += 1;  // @locked
  is_block_fence ? __threadfence_block() : __threadfence();
  atomicExch(lock_and_total, 0);
}

template <cuda::thread_scope Scope>
__global__ void under_scoped_lock(int* lock_and_total) {
  const cuda::atomic_ref<int, Scope> lock(*lock_and_total);
  while (lock.exchange(1) != 0) {  // @take
  }
  lock_and_total[1] += 1;
  __threadfence();
  lock.store(0);  // @give
}

enum class slip { none, after_unlock, other_lock, after_fence, before_fence };

// Each thread adds to both totals, which have a lock each.
__global__ void update_totals(int* locks, int* totals, slip mistake) {
  for (int i = 0; i < 2; ++i) {
    int* const lock = locks + (mistake == slip::other_lock ? blockIdx.x : i);
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    if (mistake != slip::before_fence) __threadfence();
    if (mistake != slip::after_unlock && mistake != slip::after_fence) totals[i] += 1;  // @inside
    __threadfence();
    if (mistake == slip::after_fence) totals[i] += 1;  // @unfenced
    atomicExch(lock, 0);
    if (mistake == slip::after_unlock) totals[i] += 1;  // @outside
  }
}

void update_totals_with(slip mistake, bool is_wrong) {
  const int blocks = is_wrong ? 2 : 40, threads = is_wrong ? 1 : 64;
  update_totals<<<blocks, threads>>>(zeros<int>(2), zeros<int>(2), is_wrong ? mistake : slip::none);  // @totals
}

// Every thread writes a part and fences. One then counts its block, and the last block sums and resets the counter.
__global__ void sum_all_parts(int* parts, unsigned* done, bool waits) {
  __shared__ bool is_last;
  parts[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // @own_part
  __threadfence();
  if (waits) __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(done, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last || threadIdx.x != 0) return;
  for (unsigned i = 1; i < gridDim.x * blockDim.x; ++i) parts[0] += parts[i];  // @all_parts
  *done = 0;
}

// Volatile data needs the fence too. A volatile flag needs none, although its threads also share an atomic.
__global__ void sum_volatile_parts(volatile int* parts, volatile int* has_started, unsigned* done, bool fences) {
  if (!*has_started) *has_started = 1;
  parts[blockIdx.x] = 1;  // @volatile_part
  if (fences) __threadfence();
  if (atomicAdd(done, 1) == 1) parts[2] = parts[0] + parts[1];  // @volatile_sum
}

// Each block passes the first one's value on through a flag of its own, in the order in which the blocks start.
__global__ void relay(int* value, unsigned* tickets, volatile int* flags, bool waits) {
  const unsigned own = atomicAdd(tickets, 1);
  if (own == 0) *value = 1;  // @relayed
  while (waits && own > 0 && !flags[own - 1]) {
  }
  const int seen = *value;  // @received
  __threadfence();
  flags[own] = seen;
}

// A shuffle may come between a read and a write, but it does not make a write visible.
__global__ void through_shuffle(int* out, bool waits) {
  __shared__ int lanes[32];
  lanes[threadIdx.x] = 1;  // @before_shuffle
  int sum = __shfl_xor_sync(~0u, 1, 1);
  if (waits) __syncwarp();
  sum += lanes[threadIdx.x ^ 1];  // @after_shuffle
  out[threadIdx.x] = lanes[threadIdx.x] = __shfl_xor_sync(~0u, sum, 1);
}

// Both reads are first guesses, although other accesses lie between them and their atomicCAS.
__global__ void add_to_two(int* pair, bool swaps_both) {
  int first = pair[0];
  int second = pair[1];  // @second
  for (int seen; (seen = atomicCAS(pair, first, first + 1)) != first;) first = seen;
  if (!swaps_both) atomicAdd(pair + 1, second);  // @not_swapped
  for (int seen; swaps_both && (seen = atomicCAS(pair + 1, second, second + 1)) != second;) second = seen;
}

__attribute__((no_sanitize("thread"))) __device__ int peek(const int* value) { return *value; }

__global__ void peek_at_total(int* total, bool is_excused) {
  if ((is_excused ? peek(total) : *total) < 8)  // @plain
    atomicAdd(total, 1);                        // @counted
}

__global__ void hand_over(int* out, bool fences) {
  __shared__ volatile int is_ready;
  __shared__ int value;
  if (threadIdx.x == 0) is_ready = 0;
  __syncthreads();
  if (threadIdx.x == 32) {
    value = 1;
    if (fences) __threadfence_block();
    is_ready = 1;  // @ready
  }
  if (threadIdx.x != 0) return;
  while (!is_ready) {  // @spin
  }
  *out = value;
}

struct shape {  // @shape
  __device__ virtual int sides() const { return 4; }
};

__attribute__((noinline)) __device__ int sides_of(const shape* each) { return each->sides(); }  // @virtual

__global__ void share_object(int* out, bool waits) {
  __shared__ long storage;
  if (threadIdx.x == 0) new (&storage) shape;  // @constructed
  if (waits) __syncthreads();
  out[threadIdx.x] = sides_of(reinterpret_cast<shape*>(&storage));  // @sides
}

const test_case cases[] = {
    {"barrier", [](bool is_wrong) { mirror<<<2, 64>>>(zeros<int>(128), !is_wrong); }},                       // @barrier
    {"warp", [](bool is_wrong) { across_lanes<<<1, 32, 128>>>(zeros<int>(8), is_wrong ? 0xff : 0xffff); }},  // @warp
    {"blocks", [](bool is_wrong) { add_block_totals<<<2, 1024>>>(zeros<int>(1), !is_wrong); }},              // @blocks
    {"bytes", [](bool is_wrong) { store_bytes<<<1, 8>>>(zeros<char>(8), 1 + is_wrong); }},                   // @bytes
    {"same-value", [](bool is_wrong) { raise_flag<<<2, 32>>>(zeros<int>(1), !is_wrong); }},                  // @same
    {"first-guess", [](bool is_wrong) { keep_greatest<<<1, 64>>>(zeros<int>(1), is_wrong); }},               // @guess
    {"fence", [](bool is_wrong) { last_block_sums<<<2, 32>>>(zeros<int>(3), !is_wrong); }},                  // @fence
    {"unwritten",
     [](bool is_wrong) { greatest_of_warps<<<1, 128>>>(zeros<int>(1), is_wrong ? 32 : 4); }},     // @unwritten
    {"block-atomic", [](bool is_wrong) { count_in_block<<<2, 2>>>(zeros<int>(2), !is_wrong); }},  // @scope
    {"block-fence", [](bool is_wrong) { under_lock<<<2, 2>>>(zeros<int>(2), is_wrong); }},        // @lock
    {"scoped-lock",
     [](bool is_wrong) {
       const auto kernel =
           is_wrong ? under_scoped_lock<cuda::thread_scope_block> : under_scoped_lock<cuda::thread_scope_device>;
       kernel<<<2, 1>>>(zeros<int>(2));  // @scoped_lock
     }},
    {"after-unlock", [](bool is_wrong) { update_totals_with(slip::after_unlock, is_wrong); }},
    {"other-lock", [](bool is_wrong) { update_totals_with(slip::other_lock, is_wrong); }},
    {"after-fence", [](bool is_wrong) { update_totals_with(slip::after_fence, is_wrong); }},
    {"before-fence", [](bool is_wrong) { update_totals_with(slip::before_fence, is_wrong); }},
    {"last-block",
     [](bool is_wrong) {
       const int blocks = is_wrong ? 2 : 1000;
       sum_all_parts<<<blocks, 4>>>(zeros<int>(blocks * 4), zeros<unsigned>(1), !is_wrong);  // @last_block
     }},
    {"volatile-data",
     [](bool is_wrong) {
       sum_volatile_parts<<<2, 1>>>(zeros<int>(3), zeros<int>(1), zeros<unsigned>(1), !is_wrong);  // @volatile
     }},
    {"relay",
     [](bool is_wrong) { relay<<<8, 1>>>(zeros<int>(1), zeros<unsigned>(1), zeros<int>(8), !is_wrong); }},  // @relay
    {"shuffle", [](bool is_wrong) { through_shuffle<<<1, 32>>>(zeros<int>(32), !is_wrong); }},              // @shuffle
    {"two-guesses", [](bool is_wrong) { add_to_two<<<1, 4>>>(zeros<int>(2), !is_wrong); }},                 // @two
    {"excused", [](bool is_wrong) { peek_at_total<<<1, 4>>>(zeros<int>(1), !is_wrong); }},                  // @excused
    {"shared-flag", [](bool is_wrong) { hand_over<<<1, 64>>>(zeros<int>(1), !is_wrong); }},                 // @hand
    {"virtual", [](bool is_wrong) { share_object<<<1, 2>>>(zeros<int>(2), !is_wrong); }},                   // @object
};

int main(int, char** arguments) { return run_case(cases, arguments); }
