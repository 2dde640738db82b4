// Validates, records and queues a launch, for cuguard::launch and the generated launchers.
#pragma once

#include <cstring>

#include "../record/buffer_names.ipp"
#include "cpu_launch.ipp"
#include "direct_launch.ipp"
#include "launch_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Moves `path` to the start of its stem, such as "ops" in "src/ops.cu", and returns the stem's length.
inline std::size_t find_stem(const char*& path) noexcept {
  if (const char* const slash = std::strrchr(path, '/')) path = slash + 1;
  const char* const dot = std::strrchr(path, '.');
  return dot ? static_cast<std::size_t>(dot - path) : std::strlen(path);
}

inline source_file* find_file(const char* path) noexcept {
  const std::size_t length = find_stem(path);
  source_file *first = nullptr, *last = nullptr;
  for (source_file* file = source_files; file; file = file->next) {
    const char* other = file->path;
    if (find_stem(other) != length || std::memcmp(path, other, length) != 0) continue;
    if (last) __atomic_store_n(&last->next_with_same_stem, file, __ATOMIC_RELAXED);
    if (!first) first = file;
    last = file;
  }
  return first;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Whether the request is for over() with a count of 0, which launches nothing. A negative count is still refused.
[[gnu::always_inline]] inline bool is_empty(const launch_request& request) noexcept {
  const auto& [x, y, z] = request.counts.axis;
  return (x.bits == 0 || y.bits == 0 || z.bits == 0) && !has_negative_count(request);
}

// Checks that no error is pending, and refuses the mistakes that CUDA could not notice, such as a number that does not
// fit in 32 bits, or a block that extends along an axis that over() lacks, which would repeat the work. CUDA checks the
// rest.
[[gnu::always_inline]] inline launch_outcome validate_launch(const launch_call& call) noexcept {
  if (call.out_of_range) return {launch_outcome::malformed, cudaErrorInvalidValue};
  const cudaError_t pending = cudaGetLastError();
  if (pending != cudaSuccess) return {launch_outcome::error_was_pending, pending};
  const launch_request& request = call.request;
  unsigned long long all = request.shared_bytes.bits;
  for (int axis = 0; axis < 3; ++axis)
    all |= request.grid.axis[axis].bits | request.block.axis[axis].bits | request.cluster.axis[axis].bits;
  const bool block_suits_counts = (request.counted_axes >= 2 || request.block.axis[1].bits == 1) &&
                                  (request.counted_axes == 3 || request.block.axis[2].bits == 1);
  const bool has_cluster_size =
      request.cluster.axis[0].bits && request.cluster.axis[1].bits && request.cluster.axis[2].bits;
  const bool is_well_formed = all >> 32 == 0 && has_cluster_size &&
                              (request.counted_axes == 0 || (block_suits_counts && !has_negative_count(request)));
  if (!is_empty(request) && !is_well_formed) return {launch_outcome::malformed, cudaErrorInvalidValue};
  return {launch_outcome::done, cudaSuccess};
}

// Sets the token of each view among the arguments. Each named view gets a launch site of its own, so that a guard's
// report can say which one it was. The name of a view's buffer goes with it to the new site.
[[gnu::always_inline]] inline void set_view_tokens(const launch_call& call, const launch_in_progress& launch) noexcept {
  for (const view_argument* view = call.views; view != call.views + call.view_count; ++view) {
    guard_token token = launch_token(launch.context, call.kernel, view->name, call.request.where, call.can_store_views);
    if (token == 0) continue;
    if (*view->token % launch_site_count != 0) token = with_name_of(token, *view->token);
    // A launch in a capture has no origin, since any thread may replay its graph on any stream.
    *view->token = view->skips && launch.stream.id ? token | enter_origin(*launch.record, launch.stream.id) : token;
  }
}

[[gnu::always_inline]] inline launch_description description_of(const launch_call& call) noexcept {
  const launch_request& request = call.request;
  launch_description described(launch_kind::kernel, request.stream, request.where, call.name);
  described.kernel = call.kernel;
  described.grid = to_dim3(request.grid);
  described.block = to_dim3(request.block);
  described.arguments = call.arguments;
  described.argument_count = call.argument_count;
  described.has_visible_pointers = call.has_visible_pointers;
  return described;
}

inline failure* run_launch(const launch_call& call, source_file* file) noexcept {
  const launch_request& request = call.request;
  const launch_outcome validated = validate_launch(call);
  if (CUGUARD_DETAIL_RARELY(validated.how != validated.done)) return failed_launch(call, validated);
  if (CUGUARD_DETAIL_RARELY(is_empty(request))) return nullptr;

  launch_in_progress launch;
  locate_launch(launch, record_for_new_work(), launch_kind::kernel, request.stream);
  set_view_tokens(call, launch);
  prepare_backend(launch.context, call.kernel, request.where);
  start_launch(launch, description_of(call), file ? file : request.file);
  const cudaError_t code = CUGUARD_DETAIL_RARELY(request.has_options)
                               ? launch_with_options(call.kernel, request, call.addresses)
                               : launch_without_options(call.kernel, request, call.addresses, launch);
  const cudaError_t fault = end_launch(launch, code);
  if (CUGUARD_DETAIL_RARELY(code != cudaSuccess)) return failed_launch(call, {launch_outcome::refused, code});
  if (CUGUARD_DETAIL_RARELY(fault != cudaSuccess))
    return failed_launch(call, {launch_outcome::failed_when_traced, fault});
  return nullptr;
}

CUGUARD_DETAIL_SOURCE_END
