// Finds the limit that a refused launch broke. The status cannot say: many different mistakes share one.
#pragma once

#include "../record/internal_calls.ipp"
#include "../reporting/report.ipp"
#include "launch_attributes.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Compares a request with the limits of the device and the kernel. Each private test that finds a limit broken adds its
// lines to the report, may set `remedy`, and returns true.
class limit_finder {
 public:
  limit_finder(report& into, const void* kernel, const launch_request& request) noexcept
      : out_(into), kernel_(kernel), request_(request) {
    (void)cudaGetDevice(&device_);
    const cudaError_t found = cudaFuncGetAttributes(&attributes_, kernel);
    is_known_ = found == cudaSuccess;
    if (found == cudaErrorInvalidResourceHandle || found == cudaErrorInvalidDeviceFunction) {
      remedy.add("The runtime knows no such kernel. Pass a __global__ function, from the library that defines it.");
    }
  }

  // Describes the first broken limit. Returns false if there is none.
  bool describe() noexcept {
    return shape() || outside("shared_bytes", request_.shared_bytes, 0, 0, "") ||
           (is_known_ && (kernel_threads() || shared_memory() || clusters() || cooperative_grid()));
  }

  text remedy;

 private:
  // Returns an attribute of the device, or 0 if it cannot be queried.
  int limit(int attribute) const noexcept {
    int value = 0;
    (void)cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), device_);
    return value;
  }

  // Reports `value`, and returns true, if it is not between `least` and `most`. A `most` of 0 means no upper limit, and
  // `whose` names what sets that limit. `key` replaces `quantity` in the facts, where that is not one word.
  bool outside(const char* quantity, integer value, unsigned least, int most, const char* whose,
               const char* key = nullptr) noexcept {
    const bool too_small = value.negative() || value.bits < least;
    if (!too_small && (most == 0 || value.bits <= static_cast<unsigned long long>(most))) return false;
    out_.line("%s is %s%llu, ", quantity, value.sign(), value.magnitude());
    if (too_small) {
      out_.current_line().add("and must be at least %u", least);
    } else {
      out_.current_line().add("and this %s's limit is %d", whose, most);
    }
    out_.fact("quantity", "%s", key ? key : quantity);
    out_.fact("value", "%s%llu", value.sign(), value.magnitude());
    out_.fact("limit", "%d", too_small ? static_cast<int>(least) : most);
    return true;
  }

  bool negative_count() noexcept {
    if (request_.counted_axes == 1)
      return outside("the count given to over()", request_.counts.axis[0], 0, 0, "", "over");
    for (int axis = 0; axis < request_.counted_axes; ++axis) {
      if (outside(text().add("the count given to over() for %c", 'x' + axis).c_str(), request_.counts.axis[axis], 0, 0,
                  "", text().add("over.%c", 'x' + axis).c_str()))
        return true;
    }
    return false;
  }

  // Explains a grid that is too large along `axis`. The limits of y and z are low enough for over() to reach them.
  void explain_large_grid(int axis) noexcept {
    if (axis == 0 || request_.counted_axes == 0) {
      remedy.add("Launch fewer blocks, and have each thread loop, as cuguard::grid_stride does.");
      return;
    }
    out_.line("over() needs that many blocks for a count of %llu, since block.%c is %llu",
              request_.counts.axis[axis].bits, 'x' + axis, request_.block.axis[axis].bits);
    remedy.add("Put the largest count on x, raise block.%c, or give a smaller grid and loop with cuguard::grid_stride.",
               'x' + axis);
  }

  bool shape() noexcept {
    if (negative_count()) return true;
    for (int axis = 0; axis < 3; ++axis) {
      const bool one_only = request_.counted_axes != 0 && axis >= request_.counted_axes;
      const integer threads = request_.block.axis[axis], blocks = request_.grid.axis[axis];
      if (outside(text().add("block.%c", 'x' + axis).c_str(), threads, 1,
                  one_only ? 1 : limit(cudaDevAttrMaxBlockDimX + axis), one_only ? "over() launch" : "device")) {
        return true;
      }
      if (outside(text().add("cluster.%c", 'x' + axis).c_str(), request_.cluster.axis[axis], 1,
                  limit(cudaDevAttrMaxGridDimX + axis), "device"))
        return true;
      if (outside(text().add("grid.%c", 'x' + axis).c_str(), blocks, 1, limit(cudaDevAttrMaxGridDimX + axis),
                  "device")) {
        if (blocks.bits == 0) remedy.add("Skip the launch when there is no work, as cuguard::over does.");
        if (blocks.bits != 0 && !blocks.negative()) explain_large_grid(axis);
        return true;
      }
      threads_ *= threads.bits;
      blocks_ *= blocks.bits;
    }
    if (!outside("threads per block", threads_, 1, limit(cudaDevAttrMaxThreadsPerBlock), "device", "threads_per_block"))
      return false;
    remedy.add("Use a smaller block, and more of them.");
    return true;
  }

  // The kernel's limit is the lower of its __launch_bounds__ and what its registers allow. Registers are handed out 8
  // to a thread and 4 warps at a time. If both give the same number, both are broken, and the status picks one.
  bool kernel_threads() noexcept {
    const int most = attributes_.maxThreadsPerBlock, each = attributes_.numRegs;
    if (!outside("threads per block", threads_, 1, most, "kernel", "threads_per_block")) return false;
    const int registers = limit(cudaDevAttrMaxRegistersPerBlock);
    const int by_registers = each > 0 ? registers / ((each + 7) / 8 * 8 * 128) * 128 : most + 1;
    if (most < by_registers || (most == by_registers && out_.entry.code != cudaErrorLaunchOutOfResources)) {
      out_.line("its __launch_bounds__ set that limit");
      out_.fact("resource", "launch_bounds");
      remedy.add("Use a block of at most %d threads, or raise the kernel's __launch_bounds__.", most);
    } else {
      out_.line("it uses %d registers per thread, and a block may have %d in all", each, registers);
      out_.fact("resource", "registers");
      out_.fact("registers_per_thread", "%d", each);
      out_.fact("register_limit", "%d", registers);
      remedy.add(
          "Use a block of at most %d threads, or give the kernel __launch_bounds__(%llu), so that it is compiled with "
          "fewer registers.",
          most, threads_);
    }
    return true;
  }

  bool shared_memory() noexcept {
    // Only the CPU backend can have too much static shared memory here: nvcc would not have built such a kernel.
    if (!CUGUARD_DETAIL_HAS_GPU && outside("static shared memory", attributes_.sharedSizeBytes, 0,
                                           limit(cudaDevAttrMaxSharedMemoryPerBlock), "device", "static_bytes")) {
      remedy.add("Use cuguard::dynamic_shared, with cuguard::shared_opt_in().");
      return true;
    }
    const unsigned long long dynamic = request_.shared_bytes.bits;
    if (dynamic <= static_cast<unsigned>(attributes_.maxDynamicSharedSizeBytes)) return false;
    const std::size_t fixed = attributes_.sharedSizeBytes;
    const auto most = static_cast<std::size_t>(limit(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    out_.line("shared_bytes is %llu, and this kernel's limit is %d", dynamic, attributes_.maxDynamicSharedSizeBytes);
    out_.line("it also has %zu static bytes, and device %d allows %zu in all after an opt-in", fixed, device_, most);
    out_.fact("quantity", "shared_bytes");
    out_.fact("value", "%llu", dynamic);
    out_.fact("limit", "%d", attributes_.maxDynamicSharedSizeBytes);
    out_.fact("static_bytes", "%zu", fixed);
    out_.fact("opt_in_limit", "%zu", most);
    if (dynamic <= most - fixed) {
      remedy.add(
          "Add cuguard::shared_opt_in() to the configuration. An opt-in is per device, and that makes it on each.");
    } else {
      remedy.add("Use at most %zu bytes of dynamic shared memory, with cuguard::shared_opt_in().", most - fixed);
    }
    return true;
  }

  bool clusters() noexcept {
    const int required[] = {attributes_.requiredClusterWidth, attributes_.requiredClusterHeight,
                            attributes_.requiredClusterDepth};
    unsigned long long size = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto fixed = static_cast<unsigned long long>(required[axis]);
      const unsigned long long span = fixed && !request_.has_cluster ? fixed : request_.cluster.axis[axis].bits;
      const unsigned long long blocks = request_.grid.axis[axis].bits;
      size *= span;
      const bool differs = fixed && span != fixed;
      if (!differs && blocks % span == 0) continue;
      if (differs) {
        out_.line("cluster.%c is %llu, and the kernel's __cluster_dims__ require %llu", 'x' + axis, span, fixed);
        remedy.add("Leave cuguard::cluster out of the configuration.");
      } else {
        out_.line("grid.%c is %llu, which clusters of %llu blocks along that axis do not divide", 'x' + axis, blocks,
                  span);
        remedy.add("Round grid.%c up to %llu.", 'x' + axis, (blocks / span + 1) * span);
      }
      out_.fact("quantity", "%s.%c", differs ? "cluster" : "grid", 'x' + axis);
      out_.fact("value", "%llu", differs ? span : blocks);
      out_.fact("limit", "%llu", differs ? fixed : span);
      return true;
    }
    if (size == 1) return false;
    native_config config(request_);
    config.numAttrs = 0;
    int most = 0;
    if (!limit(cudaDevAttrClusterLaunch)) {
      most = 1;
    } else if (cudaOccupancyMaxPotentialClusterSize(&most, kernel_, &config) != cudaSuccess) {
      return false;
    }
    if (!outside("blocks per cluster", size, 1, most, most == 1 ? "device" : "kernel", "blocks_per_cluster"))
      return false;
    remedy.add(most == 1 ? "Launch without clusters."
                         : "Use smaller clusters. Some devices allow more than 8 blocks after "
                           "cudaFuncAttributeNonPortableClusterSizeAllowed is set.");
    return true;
  }

  bool cooperative_grid() noexcept {
    if (!request_.is_cooperative) return false;
    int each = 0;
    const int processors = limit(cudaDevAttrMultiProcessorCount);
    (void)cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel_, static_cast<int>(threads_),
                                                        static_cast<std::size_t>(request_.shared_bytes.bits));
    if (!outside("blocks", blocks_, 1, each * processors, "cooperative launch")) return false;
    out_.line("each of %d multiprocessors holds %d of these blocks at once", processors, each);
    remedy.add("Launch at most %d blocks, and have each thread loop, as cuguard::grid_stride does.", each * processors);
    return true;
  }

  const internal_calls internal_;
  report& out_;
  const void* kernel_;
  const launch_request& request_;
  int device_ = 0;
  cudaFuncAttributes attributes_{};
  bool is_known_;
  unsigned long long threads_ = 1;
  unsigned long long blocks_ = 1;
};

CUGUARD_DETAIL_COLD_END
