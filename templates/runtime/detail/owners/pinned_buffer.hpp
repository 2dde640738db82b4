#pragma once

#include "buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct pinned_memory {
  using handle = allocation;
  static constexpr bool is_on_host = true;
  static constexpr const char* allocate_call = "cudaMallocHost";
  static constexpr const char* fenced_call = "cudaHostRegister";
  static constexpr const char* release_call = "cudaFreeHost";
  CUGUARD_DETAIL_LOCAL static cudaError_t allocate(handle& memory) noexcept {
    return cudaMallocHost(&memory.data, memory.bytes);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t allocate_fenced(handle& memory, fence_mode mode) noexcept {
    return can_fence_on_host() ? allocate_fenced_on_host(memory, mode) : allocate(memory);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t release(const handle& memory) noexcept {
    return memory.mapped ? free_fenced_on_host(memory) : cudaFreeHost(memory.data);
  }
};
}  // namespace detail

/// Owns an array in page-locked host memory, which both host and kernels can index. Move-only; a moved-from buffer is
/// empty. Further members are in buffer.hpp.
template <class T>
class pinned_buffer : public detail::buffer<T, detail::pinned_memory> {
 public:
  pinned_buffer() noexcept = default;
  CUGUARD_DETAIL_MAY_FAIL explicit pinned_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : detail::buffer<T, detail::pinned_memory>(count, where) {}

  /// Throws on a bad index.
  CUGUARD_DETAIL_MAY_FAIL T& operator[](detail::located_index index) { return this->data()[checked(index)]; }
  CUGUARD_DETAIL_MAY_FAIL const T& operator[](detail::located_index index) const {
    return this->data()[checked(index)];
  }

  T* begin() noexcept { return this->data(); }
  T* end() noexcept { return this->data() + this->size(); }
  const T* begin() const noexcept { return this->data(); }
  const T* end() const noexcept { return this->data() + this->size(); }

 private:
  CUGUARD_DETAIL_MAY_FAIL unsigned long long checked(const detail::located_index& index) const {
    detail::guard_index<guard_mode::stop>(0, detail::axis::none, index, this->size());
    return index.value.bits;
  }
};

CUGUARD_DETAIL_END
