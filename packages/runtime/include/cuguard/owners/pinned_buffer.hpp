#pragma once

#include "../detail/owners/buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct pinned_memory {
  using handle = allocation;
  static constexpr const char* release_call = "cudaFreeHost";
  CUGUARD_DETAIL_LOCAL static failure* allocate(handle& memory, integer count, std::size_t element_bytes,
                                                source_location where) noexcept {
    return allocate_pinned(memory, count, element_bytes, where);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t release(const handle& memory) noexcept { return free_pinned(memory); }
};
}  // namespace detail

/// Owns an array of plain data in page-locked host memory, which both the host and kernels can access. Move-only; a
/// moved-from buffer is empty. The other accessors and the copies are inherited from detail::buffer.
///
///   cuguard::pinned_buffer<float> result(values.size());
///   values.copy_to_async(result, stream);
///   stream.synchronize();
///   const float first = result[0];
template <class T>
class pinned_buffer : public detail::buffer<T, detail::pinned_memory> {
 public:
  /// An empty buffer. Makes no CUDA call.
  pinned_buffer() noexcept = default;

  /// Allocates `count` uninitialised elements. Throws out_of_memory_error if there is no room, and error if `count` is
  /// negative or impossibly large, or if CUDA fails for another reason.
  CUGUARD_DETAIL_MAY_FAIL explicit pinned_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : detail::buffer<T, detail::pinned_memory>(count, where) {}

  /// Accesses an element from the host, without waiting for the GPU. Throws if `index` is out of range, whatever the
  /// file's guard mode.
  CUGUARD_DETAIL_MAY_FAIL T& operator[](detail::located_index index) { return this->data()[checked(index)]; }
  CUGUARD_DETAIL_MAY_FAIL const T& operator[](detail::located_index index) const {
    return this->data()[checked(index)];
  }

  /// Iterators over the elements. They are plain pointers, so access through them is not checked.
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
