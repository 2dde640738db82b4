// Finds which architectures a module was built for. The runtime cannot say, so this reads the module's file. That holds
// one fat binary for each .cu file: a header, and then an image for each architecture.
#pragma once

#include <cstdio>
#include <cstring>

#include "../os/modules.ipp"
#include "../record/internal_calls.ipp"
#include "report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether an image built for one architecture can run on `architecture`. `suffix` is "a" for code that runs on its own
// architecture alone, "f" for code that stays within its family, or empty.
inline bool image_runs(long built_for, const char* suffix, bool is_ptx, int architecture) noexcept {
  if (built_for == architecture) return true;
  if (built_for > architecture || *suffix == 'a') return false;
  const bool same_major = built_for / 10 == architecture / 10;
  if (*suffix == 'f') return same_major && built_for != 101 && architecture != 101;  // 10.1 is a family of its own
  return is_ptx || same_major;
}

// Appends the names of one fat binary's images. Returns true if one of them can run on a GPU of that `architecture`,
// such as 90. PTX counts only if `ptx_runs` is set.
inline bool list_images(std::FILE* file, long start, long end, int architecture, bool ptx_runs, text& names) noexcept {
  constexpr long one_architecture = 1 << 20, one_family = 1 << 21;  // among an image's flags
  bool runs = false;
  text seen;
  for (long at = start; at < end && os::number_at(file, at + 4, 4) >= 64;) {
    const long kind = os::number_at(file, at, 2), built_for = os::number_at(file, at + 28, 4);
    const long flags = os::number_at(file, at + 40, 4);
    const char* const suffix = flags & one_architecture ? "a" : flags & one_family ? "f" : "";
    const bool is_ptx = kind == 1;
    if (is_ptx || kind == 2) {
      text name, key;
      name.add(is_ptx ? "compute_%ld%s (PTX)" : "sm_%ld%s", built_for, suffix);
      if (!std::strstr(seen.c_str(), key.add("<%s>", name.c_str()).c_str())) {
        seen.add("%s", key.c_str());
        names.add("%s%s", names.empty() ? "" : ", ", name.c_str());
      }
      runs |= (ptx_runs || !is_ptx) && image_runs(built_for, suffix, is_ptx, architecture);
    }
    at += os::number_at(file, at + 4, 4) + os::number_at(file, at + 8, 7);
  }
  return runs;
}

// Appends the architectures of each fat binary that has no code for this GPU, from the module that contains `address`.
// Identical lists appear once.
inline void add_unusable_builds(const void* address, int architecture, bool ptx_runs, text& builds) noexcept {
  text path, seen;
  os::add_file_of(address, path);
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (!file) return;
  for (long index = 0, at, end; os::find_section(file, index, at, end); ++index) {
    while (at < end && os::number_at(file, at, 4) == 0xba55ed50 && os::number_at(file, at + 6, 2) >= 16) {
      const long start = at + os::number_at(file, at + 6, 2);
      at = start + os::number_at(file, at + 8, 7);
      text names, key;
      if (!list_images(file, start, at, architecture, ptx_runs, names) && !names.empty() &&
          !std::strstr(seen.c_str(), key.add("<%s>", names.c_str()).c_str())) {
        seen.add("%s", key.c_str());
        builds.add("%s%s", builds.empty() ? "" : "; or for ", names.c_str());
      }
      at = (at + 7) / 8 * 8;
      while (at < end && os::number_at(file, at, 4) == 0) at += 8;
    }
  }
  std::fclose(file);
}

// If the status means that a kernel has no code for this GPU, says what it was built for, writes `remedy`, and returns
// true. `address` is the kernel's, or any other in its module.
inline bool describe_missing_code(report& out, const void* address, text& remedy) noexcept {
  const bool is_too_new = out.entry.code == cudaErrorUnsupportedPtxVersion;
  const bool cannot_compile =
      out.entry.code == cudaErrorJitCompilationDisabled || out.entry.code == cudaErrorJitCompilerNotFound;
  if (!is_too_new && !cannot_compile && out.entry.code != cudaErrorNoKernelImageForDevice) return false;
  const internal_calls internal;
  int device = 0, major = 0, minor = 0, driver = 0;
  (void)cudaGetDevice(&device);
  (void)cudaDriverGetVersion(&driver);
  (void)cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) != cudaSuccess) return false;
  const int architecture = 10 * major + minor;

  text builds;
  add_unusable_builds(address, architecture, !is_too_new && !cannot_compile, builds);
  out.line("device %d is sm_%d, and the kernel ", device, architecture);
  out.current_line().add(builds.empty() ? "has no code that runs there%s" : "was built for %s", builds.c_str());
  out.fact("architecture", "sm_%d", architecture);
  if (!builds.empty()) out.fact("built_for", "%s", builds.c_str());
  if (is_too_new)
    out.line("its PTX is too new for the driver, whose CUDA version is %d.%d", driver / 1000, driver % 1000 / 10);
  remedy.add("Build it with -gencode arch=compute_%d,code=sm_%d, or add %d to CMAKE_CUDA_ARCHITECTURES.%s",
             architecture, architecture, architecture, is_too_new ? " A newer driver would also do." : "");
  return true;
}

CUGUARD_DETAIL_COLD_END
