// The state of the one simulated device.
#pragma once

#include <cstddef>

#include "../list.hpp"
#include "../os/process.hpp"
#include "../threads/grid.hpp"
#include "../threads/kernels.hpp"
#include "device_types.hpp"
#include "graph_types.hpp"

CUDA_ON_CPU_BEGIN

// The limits are an H100's. There are fewer multiprocessors, so that a grid which is sized by their number stays quick.
constexpr uint3 largest_block{1024, 1024, 64};
constexpr uint3 largest_grid{2147483647, 65535, 65535};
constexpr std::size_t most_shared_bytes = 227 * 1024;
constexpr std::size_t reserved_shared_bytes = 1024;  // for each block
constexpr std::size_t most_parameter_bytes = 32764;
constexpr int multiprocessors = 4;
constexpr int blocks_per_multiprocessor = 32;
constexpr int threads_per_multiprocessor = 2048;
constexpr int cache_bytes = 50 << 20;
constexpr int highest_priority = -5;
constexpr int cycles_per_nanosecond = 4;

// Where a region of memory came from. The last two are a __device__ or __constant__ variable, and a __managed__ one.
enum class origin { allocated, stream_ordered, registered, mapped, symbol, managed };

struct memory_region : range {
  cudaMemoryType type;
  origin from;
  cudaMemPool_t pool = nullptr;
  // A graph's allocation keeps its address for as long as a node refers to it. It is live only from a run of the node
  // that allocates it until it is freed.
  unsigned nodes = 0;
  bool is_live = false;
  bool has_given_address = false;  // of a symbol: whether the host may have the device's address of it
};

struct pool_state : range {
  std::size_t most_bytes = 0;  // 0 for no limit
  std::uint64_t used = 0, most_used = 0, most_reserved = 0, release_threshold = 0;
  int reuse_policies[3] = {1, 1, 1};
};

using node_list = list<cudaGraphNode_t>;

// An open capture. Its range starts at the handle of its graph, which is also its id.
struct capture_state : range {
  const void* first_stream;
  cudaStreamCaptureMode mode;
  const void* thread;
  bool is_invalid = false;
};

// The `start` of a stream or an event is its handle, and also its timeline for the checks.
struct stream_state : range {
  unsigned flags = cudaStreamDefault;
  int priority = 0;
  unsigned long long id = 0;
  bool is_per_thread = false;
  cudaAccessPolicyWindow window = {};
  capture_state* capture = nullptr;
  node_list last_nodes = {};  // those that the next captured node will depend on
};

struct event_state : range {
  bool is_timed;
  long long recorded_at = 0;      // in nanoseconds; 0 until the event is recorded
  const void* capture = nullptr;  // the id of the capture in which it was last recorded
  node_list last_nodes = {};
};

// What a program can set, and read back. None of it changes how work runs.
struct device_settings {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::size_t limits[cudaLimitPersistingL2CacheSize + 1] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
};

struct device_state {
  os::mutex turn;
  std::size_t used_bytes = 0;
  std::uintptr_t handles = 1;
  unsigned long long context_id = 1;  // also the id of the legacy stream; it is drawn from `handles`
  table<memory_region> memory;
  std::uintptr_t start_of_symbols = ~std::uintptr_t{0}, end_of_symbols = 0;  // around every region of a symbol
  table<range> searched_segments;                                            // for __managed__ variables
  table<stream_state> streams;
  table<pool_state> pools;
  table<event_state> events;
  table<capture_state> captures;
  kernel_table kernels;
  cudaMemPool_t current_pool = nullptr;  // null for the default pool
  device_settings settings;
  bool fault_was_noticed = false;
  bool was_used = false, was_forked = false;
};

inline device_state device;

// Returns a handle that has never been used before.
inline void* new_handle() noexcept { return reinterpret_cast<void*>(++device.handles * 16); }

// The handle of a stream, a pool, a graph and so on, which converts to the type that the runtime gives it.
struct handle_of {
  explicit handle_of(const range& state) noexcept : handle(const_cast<void*>(state.start)) {}
  template <class T>
  operator T*() const noexcept {
    return static_cast<T*>(handle);
  }

  void* handle;
};

CUDA_ON_CPU_END
