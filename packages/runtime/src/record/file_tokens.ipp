// Sets each source file's `file_token`, the device variable through which views that a kernel makes for itself report
// their faults. file_token.hpp defines it.
#pragma once

#include <cuguard/detail/views/file_token.hpp>

#include "../os/clock.ipp"
#include "contexts.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Copies the context's token into a file's variable. The copy has a stream of its own, since the launch's may be in a
// capture. It may still share a hardware queue with a kernel that is waiting for this launch, so the wait for it has a
// time limit. Until the copy arrives, views without a token report only through their failed assertion.
inline void set_file_token(source_file& file, const context_info& context) noexcept {
  const guard_token base = context.token;
  const context_switch inside(context);
  const internal_calls internal;
  cudaStream_t stream = nullptr;
  if (base && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess) {
    (void)cudaMemcpyToSymbolAsync(file.token, &base, sizeof base, 0, cudaMemcpyHostToDevice, stream);
    const double limit = os::seconds_now() + 0.05;
    while (cudaStreamQuery(stream) == cudaErrorNotReady && os::seconds_now() < limit) os::yield();
    (void)cudaStreamDestroy(stream);
  }
  __atomic_store_n(&file.token_set_in[context.id % 64], context.id, __ATOMIC_RELAXED);
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Sets the token of a file, and of the others with the same stem, unless that has been done in this context.
[[gnu::always_inline]] inline void set_file_tokens(source_file* file, const context_info& context) noexcept {
  for (; file && context.id; file = __atomic_load_n(&file->next_with_same_stem, __ATOMIC_RELAXED)) {
    if (CUGUARD_DETAIL_RARELY(__atomic_load_n(&file->token_set_in[context.id % 64], __ATOMIC_RELAXED) != context.id))
      set_file_token(*file, context);
  }
}

CUGUARD_DETAIL_SOURCE_END
