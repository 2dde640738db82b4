// One call of a kernel from JavaScript: its arguments go to the device, and those that it can write come back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <stdexcept>
#include <type_traits>
#include <vector>

CUGUARD_DETAIL_BEGIN
namespace detail::node {

// These two are laid out as calls.ts packs them.
struct launch_numbers {
  std::int64_t line, device, has_count, grid[3], block[3], shared_bytes;
};
struct extents {
  std::int64_t planes, rows, columns;
};

// The memory is a copy that no JavaScript can reach until the call has ended.
struct host_argument {
  void* data;
  std::size_t bytes;
  extents shape;
};

struct request {
  launch_numbers numbers;
  source_location where;
  std::vector<host_argument> arguments;
};

class call {
 public:
  explicit call(const request& asked) : asked_(asked), stream_(stream_for(asked)), copies_(asked.arguments.size()) {}

  launch_config config() const {
    const launch_numbers& n = asked_.numbers;
    const block threads(n.block[0], n.block[1], n.block[2]);
    const shared_bytes shared(n.shared_bytes);
    const auto with = [&](auto blocks) {
      return n.shared_bytes == 0 ? launch_config(blocks, threads, stream_)
                                 : launch_config(blocks, threads, stream_, shared, shared_opt_in());
    };
    return n.has_count ? with(over(n.grid[0], asked_.where))
                       : with(grid(n.grid[0], n.grid[1], n.grid[2], asked_.where));
  }

  template <class Parameter>
  Parameter get(std::size_t index) {
    const host_argument& given = asked_.arguments.at(index);
    if constexpr (std::is_pointer_v<Parameter>) {
      return upload<std::remove_pointer_t<Parameter>>(index).data();
    } else if constexpr (is_view<Parameter>) {
      using element = typename Parameter::element_type;
      const span<element, Parameter::mode> elements = upload<element>(index);
      if constexpr (std::is_same_v<const Parameter, decltype(elements)>) {
        return elements;
      } else if constexpr (std::is_same_v<Parameter, span2d<element, Parameter::mode>>) {
        return Parameter(elements, given.shape.rows, given.shape.columns);
      } else {
        return Parameter(elements, given.shape.planes, given.shape.rows, given.shape.columns);
      }
    } else {
      Parameter value;
      if (given.bytes != sizeof value) throw std::invalid_argument("an argument has the wrong size for its parameter");
      std::memcpy(&value, given.data, sizeof value);
      return value;
    }
  }

  // The first wait gives a kernel's fault its own report, which a copy would otherwise meet.
  void finish() {
    stream_.synchronize(asked_.where);
    for (std::size_t index = 0; index < copies_.size(); ++index) {
      if (copies_[index].is_written) copies_[index].bytes.copy_to_async(bytes_of(index), stream_, asked_.where);
    }
    stream_.synchronize(asked_.where);
  }

 private:
  struct device_copy {
    device_buffer<unsigned char> bytes;
    bool is_written = false;
  };

  static stream stream_for(const request& asked) {
    check(cudaSetDevice(static_cast<int>(asked.numbers.device)), "cudaSetDevice", asked.where);
    return stream(cudaStreamNonBlocking, 0, asked.where);
  }

  span<unsigned char> bytes_of(std::size_t index) const {
    return {static_cast<unsigned char*>(asked_.arguments[index].data), asked_.arguments[index].bytes};
  }

  template <class T>
  span<T> upload(std::size_t index) {
    device_copy& copy = copies_[index];
    copy = {device_buffer<unsigned char>(bytes_of(index).size(), asked_.where), !std::is_const_v<T>};
    copy.bytes.copy_from_async(bytes_of(index), stream_, asked_.where);
    return {reinterpret_cast<T*>(copy.bytes.data()), copy.bytes.size() / sizeof(T)};
  }

  const request& asked_;
  stream stream_;
  std::vector<device_copy> copies_;
};

// A list of these ends with an empty one.
struct binding {
  const char* signature;
  void (*launch)(call&);
};

}  // namespace detail::node
CUGUARD_DETAIL_END
