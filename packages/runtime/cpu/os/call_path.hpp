// Identifies the chain of calls by which a thread reached a function.
#pragma once

#include <unwind.h>

#include <cstdint>

CUDA_ON_CPU_BEGIN
namespace os {

// A hash of the return addresses on this stack, up to the frame at `base`.
inline std::uintptr_t call_path(const void* base) noexcept {
  struct walk {
    std::uintptr_t base, hash;
  } own{reinterpret_cast<std::uintptr_t>(base), 0};
  const auto visit = [](_Unwind_Context* frame, void* data) {
    walk& its = *static_cast<walk*>(data);
    if (_Unwind_GetCFA(frame) > its.base) return _URC_END_OF_STACK;
    its.hash = (its.hash + _Unwind_GetIP(frame)) * 0x9e3779b97f4a7c15;
    return _URC_NO_REASON;
  };
  (void)_Unwind_Backtrace(visit, &own);
  return own.hash;
}

}  // namespace os
CUDA_ON_CPU_END
