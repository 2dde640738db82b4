// The functions that take a ptr as they take a plain pointer: comparisons, and CUDA's atomics, loads and stores. Each
// is a friend of a base class, so that only a call with a ptr among its arguments can find it.
#pragma once

#include "pointer_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

class comparable_pointer {
  // One side of a comparison: a ptr, a plain pointer, or any spelling of null.
  struct side {
    CUGUARD_DETAIL_INLINE side(const comparable_pointer& pointer) noexcept : address(pointer.state_.address()) {}
    CUGUARD_DETAIL_INLINE side(const volatile void* pointer) noexcept
        : address(reinterpret_cast<std::uintptr_t>(pointer)) {}

    std::uintptr_t address;
  };

  // The templates outrank the built-in comparison, which would convert the ptr to the other side's type.
#define CUGUARD_DETAIL_COMPARE(op)                                                                          \
  friend CUGUARD_DETAIL_INLINE bool operator op(side a, side b) noexcept { return a.address op b.address; } \
  template <class T>                                                                                        \
  friend CUGUARD_DETAIL_INLINE bool operator op(const comparable_pointer& a, T* b) noexcept {               \
    return side(a) op side(b);                                                                              \
  }                                                                                                         \
  template <class T>                                                                                        \
  friend CUGUARD_DETAIL_INLINE bool operator op(T* a, const comparable_pointer& b) noexcept {               \
    return side(a) op side(b);                                                                              \
  }
  CUGUARD_DETAIL_COMPARE(==)
  CUGUARD_DETAIL_COMPARE(!=)
  CUGUARD_DETAIL_COMPARE(<)
  CUGUARD_DETAIL_COMPARE(<=)
  CUGUARD_DETAIL_COMPARE(>)
  CUGUARD_DETAIL_COMPARE(>=)
#undef CUGUARD_DETAIL_COMPARE

 protected:
  pointer_state state_;
};

// `Pointer` is the derived ptr, and `Element` its element type. Each function checks the element, and then calls CUDA's
// function of the same name.
template <class Pointer, class Element, guard_mode Mode>
class pointer_operators : public comparable_pointer {
#if CUGUARD_DETAIL_HAS_KERNELS
  using value = std::decay_t<Element>;

  __device__ __forceinline__ static Element* checked(const pointer_operators& pointer, const call_site& at) {
    return &element_at<Element, Mode>(pointer.state_, 0, at);
  }

#define CUGUARD_DETAIL_CALLER call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()}
#define CUGUARD_DETAIL_LOAD(name) \
  friend __device__ __forceinline__ value name(Pointer p, CUGUARD_DETAIL_CALLER) { return name(checked(p, at)); }
#define CUGUARD_DETAIL_UPDATE(Result, name)                                                  \
  friend __device__ __forceinline__ Result name(Pointer p, value v, CUGUARD_DETAIL_CALLER) { \
    return name(checked(p, at), v);                                                          \
  }
#define CUGUARD_DETAIL_ATOMICS(scope)                                                          \
  CUGUARD_DETAIL_UPDATE(value, atomicAdd##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicSub##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicExch##scope)                                              \
  CUGUARD_DETAIL_UPDATE(value, atomicMin##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicMax##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicInc##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicDec##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicAnd##scope)                                               \
  CUGUARD_DETAIL_UPDATE(value, atomicOr##scope)                                                \
  CUGUARD_DETAIL_UPDATE(value, atomicXor##scope)                                               \
  friend __device__ __forceinline__ value atomicCAS##scope(Pointer p, value expected, value v, \
                                                           CUGUARD_DETAIL_CALLER) {            \
    return atomicCAS##scope(checked(p, at), expected, v);                                      \
  }

  CUGUARD_DETAIL_LOAD(__ldg)
  CUGUARD_DETAIL_LOAD(__ldca)
  CUGUARD_DETAIL_LOAD(__ldcg)
  CUGUARD_DETAIL_LOAD(__ldcs)
  CUGUARD_DETAIL_LOAD(__ldcv)
  CUGUARD_DETAIL_LOAD(__ldlu)
  CUGUARD_DETAIL_UPDATE(void, __stcg)
  CUGUARD_DETAIL_UPDATE(void, __stcs)
  CUGUARD_DETAIL_UPDATE(void, __stwb)
  CUGUARD_DETAIL_UPDATE(void, __stwt)
  CUGUARD_DETAIL_ATOMICS()
  CUGUARD_DETAIL_ATOMICS(_block)
  CUGUARD_DETAIL_ATOMICS(_system)

#undef CUGUARD_DETAIL_ATOMICS
#undef CUGUARD_DETAIL_UPDATE
#undef CUGUARD_DETAIL_LOAD
#undef CUGUARD_DETAIL_CALLER
#endif
};

}  // namespace detail
CUGUARD_DETAIL_END
