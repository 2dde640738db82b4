// What the buffers whose elements the host can reach have in common.
#pragma once

#include "buffer.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The failure for an index that is out of range. `name` is the buffer's.
CUGUARD_DETAIL_API failure* bad_index_failure(const located_index& index, std::size_t size, const char* name) noexcept;

// The base of pinned_buffer and managed_buffer.
template <class T, memory_kind Kind>
class host_buffer : public buffer<T> {
 public:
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

 protected:
  host_buffer() noexcept = default;
  CUGUARD_DETAIL_MAY_FAIL host_buffer(integer count, buffer_name name, source_location where)
      : buffer<T>({Kind}, {}, count, name, where) {}

 private:
  CUGUARD_DETAIL_MAY_FAIL unsigned long long checked(const located_index& index) const {
    if (CUGUARD_DETAIL_RARELY(index.value.bits >= this->size()))
      raise_failure(bad_index_failure(index, this->size(), this->name()));
    return index.value.bits;
  }
};

}  // namespace detail
CUGUARD_DETAIL_END
