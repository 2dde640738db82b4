// Sees each access of code compiled with -fsanitize=address, before AddressSanitizer's own library does.
#pragma once

#include "c_library.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

#define CUDA_ON_CPU_WRAP_ACCESS(name, kind, bytes)                                     \
  void __real___asan_##name##bytes(void*);                                             \
  void __wrap___asan_##name##bytes(void* at) {                                         \
    on_access(at, bytes, access_kind::kind, nullptr), __real___asan_##name##bytes(at); \
  }

#define CUDA_ON_CPU_WRAP_ACCESSES(name, kind)                                             \
  CUDA_ON_CPU_WRAP_ACCESS(name, kind, 1)                                                  \
  CUDA_ON_CPU_WRAP_ACCESS(name, kind, 2)                                                  \
  CUDA_ON_CPU_WRAP_ACCESS(name, kind, 4)                                                  \
  CUDA_ON_CPU_WRAP_ACCESS(name, kind, 8)                                                  \
  CUDA_ON_CPU_WRAP_ACCESS(name, kind, 16)                                                 \
  void __real___asan_##name##N(void*, std::size_t);                                       \
  void __wrap___asan_##name##N(void* at, std::size_t bytes) {                             \
    on_access(at, bytes, access_kind::kind, nullptr), __real___asan_##name##N(at, bytes); \
  }

// What -fsanitize=alignment,object-size says of a pointer.
struct pointer_description {
  const char* file;
  unsigned line, column;
  const void* type;
  unsigned char log_alignment;
  unsigned char use;  // 0 for a load, 1 for a store, and more for a cast or a reference
};

extern "C" {

CUDA_ON_CPU_WRAP_ACCESSES(load, read)
CUDA_ON_CPU_WRAP_ACCESSES(store, write)

// A leak is no finding, and the host's locals have to stay on its stack to be told from device memory.
const char* __asan_default_options() { return "detect_leaks=0:detect_stack_use_after_return=0"; }

void __asan_on_error() {
  if (current_actor == actor::kernel) acting_as{actor::backend}, the_check().introduce_crash();
}

// What a kernel allocates with malloc or new is device memory.
void __sanitizer_malloc_hook(const void* start, std::size_t bytes) {
  if (current_actor == actor::kernel) acting_as{actor::backend}, checks->add_memory(start, bytes, cudaMemoryTypeDevice);
}

void __sanitizer_free_hook(const void* start) {
  if (current_actor == actor::kernel) acting_as{actor::backend}, checks->remove_memory(start, 0);
  if (current_actor == actor::host && checks && cuda_pages.may_have(address_of(start), 1))
    acting_as{actor::backend}, the_check().host_frees(start);
}

void __wrap___ubsan_handle_type_mismatch_v1(const pointer_description* about, address pointer) {
  const actor who = current_actor;
  const std::size_t alignment = std::size_t{1} << about->log_alignment;
  const acting_as backend(actor::backend);
  if (who == actor::kernel) return the_check().check_pointer(pointer, alignment);
  if (who != actor::backend && about->use <= 1 && pointer % alignment == 0)
    the_check().report_overrun(who, "an access is outside the object that its pointer was made from");
}

void __wrap___ubsan_handle_out_of_bounds(const void*, std::ptrdiff_t) {
  const actor who = current_actor;
  if (who != actor::backend)
    acting_as{actor::backend}, the_check().report_overrun(who, "an index is outside its array");
}

#ifdef __clang__
// clang's library has handlers of its own for what conversions.hpp stops at. They print a line, and then call this.
void __ubsan_on_report() {
  if (current_actor == actor::kernel)
    stop_grid(
        {cudaErrorLaunchFailure, false, {"", 0, "(unknown)"}, "a conversion or a shift has another result on a GPU"});
}
#endif
}

}  // namespace checking
CUDA_ON_CPU_END

#ifdef __clang__
CUDA_ON_CPU_WRAP_COPY(__asan_memcpy)
CUDA_ON_CPU_WRAP_COPY(__asan_memmove)
CUDA_ON_CPU_WRAP_FILL(__asan_memset)
#endif
