// Tensors as guarded views. Only .cpp files include this, which keeps PyTorch's headers away from nvcc.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuguard/cuguard.cuh>
#include <type_traits>
#include <vector>

#include "used_devices.hpp"

// PyTorch's name for an element type. Its own 16-bit types have the same bits as CUDA's.
template <class T>
inline constexpr at::ScalarType scalar_type_of = c10::CppTypeToScalarType<T>::value;
template <>
inline constexpr at::ScalarType scalar_type_of<__half> = at::kHalf;
template <>
inline constexpr at::ScalarType scalar_type_of<__nv_bfloat16> = at::kBFloat16;

// Calls `body` with a value of the tensor's element type, or raises TypeError if that is not in element_types.cuh.
template <class Body>
void with_element_type(const at::Tensor& tensor, const char* name, Body body) {
  const at::ScalarType type = tensor.scalar_type();
  if (type == at::kHalf) return body(__half());
  if (type == at::kBFloat16) return body(__nv_bfloat16());
  TORCH_CHECK_TYPE(type == at::kFloat, name, " must hold Float, Half or BFloat16, not ", type);
  body(float());
}

// While it lives, a tensor's device is the current one. It makes views of tensors on that device, and raises TypeError
// or ValueError for one that a kernel could not use as it is. `name` is the tensor's, for those messages.
class on_device_of {
 public:
  on_device_of(const at::Tensor& tensor, const char* name) : device_(cuda_device(tensor, name)), guard_(device_) {
    used_devices::add(device_.index());
  }

  // PyTorch's current stream, so that kernels are ordered with its own work and join its graph captures.
  cudaStream_t stream() const { return c10::cuda::getCurrentCUDAStream(device_.index()).stream(); }

  // Requires a dense tensor of T on this device, as each function below does.
  template <class T>
  void require_usable(const at::Tensor& tensor, const char* name) const {
    constexpr at::ScalarType type = scalar_type_of<std::remove_const_t<T>>;
    TORCH_CHECK_VALUE(tensor.device() == device_, name, " must be on ", device_, ", not ", tensor.device());
    TORCH_CHECK_TYPE(tensor.scalar_type() == type, name, " must hold ", type, ", not ", tensor.scalar_type());
    TORCH_CHECK_VALUE(tensor.layout() == at::kStrided && !tensor.is_nested(), name, " must be a dense tensor");
    TORCH_CHECK_VALUE(!tensor.is_neg() && !tensor.is_conj(), name, " needs resolve_neg() or resolve_conj()");
  }

  // A tensor of `Rank` dimensions with any strides: it may be permuted, sliced or expanded. Unless T is const, its
  // elements must not overlap, since threads would race to write them.
  template <class T, std::size_t Rank>
  cuguard::strided<T, Rank> strided(const at::Tensor& tensor, const char* name) const {
    require_dimensions(tensor, name, Rank);
    return padded<T, Rank>(tensor, name);
  }

  // The same for a tensor of at most `Rank` dimensions. Axes of one element are put before its own.
  template <class T, std::size_t Rank>
  cuguard::strided<T, Rank> padded(const at::Tensor& tensor, const char* name) const {
    require_usable<T>(tensor, name);
    const std::size_t dimensions = tensor.dim();
    TORCH_CHECK_VALUE(dimensions <= Rank, name, " must have at most ", Rank, " dimensions, not ", dimensions);
    const cuguard::strided<T, Rank> view(dimensions == Rank ? tensor : with_leading_axes(tensor, Rank - dimensions));
    TORCH_CHECK_VALUE(std::is_const_v<T> || !view.may_overlap(), name,
                      " is written to, so its elements must not overlap. It has the shape ", tensor.sizes(),
                      " and strides ", tensor.strides());
    return view;
  }

  // All the elements of a contiguous tensor, whatever the shape.
  template <class T>
  cuguard::span<T> span(const at::Tensor& tensor, const char* name) const {
    T* const data = data_of<T>(tensor, name);
    TORCH_CHECK_VALUE(tensor.is_contiguous(), name, " must be contiguous, and has strides ", tensor.strides());
    return {data, tensor.numel()};
  }

  // There may be gaps between the rows, as in matrix[:, :5].
  template <class T>
  cuguard::span2d<T> span2d(const at::Tensor& tensor, const char* name) const {
    T* const data = data_of<T>(tensor, name);
    require_rows(tensor, name, 2);
    return {data, tensor.size(0), tensor.size(1), cuguard::pitch_elements(pitch_of(tensor, 0))};
  }

  template <class T>
  cuguard::span3d<T> span3d(const at::Tensor& tensor, const char* name) const {
    T* const data = data_of<T>(tensor, name);
    require_rows(tensor, name, 3);
    const auto rows = cuguard::pitch_elements(pitch_of(tensor, 1));
    const auto planes = cuguard::pitch_elements(pitch_of(tensor, 0));
    return {data, tensor.size(0), tensor.size(1), tensor.size(2), rows, planes};
  }

 private:
  static at::Device cuda_device(const at::Tensor& tensor, const char* name) {
    TORCH_CHECK_VALUE(tensor.is_cuda(), name, " must be on a CUDA device, not ", tensor.device());
    return tensor.device();
  }

  static at::Tensor with_leading_axes(const at::Tensor& tensor, std::size_t count) {
    std::vector<std::int64_t> shape(count, 1);
    shape.insert(shape.end(), tensor.sizes().begin(), tensor.sizes().end());
    return tensor.expand(shape);
  }

  template <class T>
  T* data_of(const at::Tensor& tensor, const char* name) const {
    require_usable<T>(tensor, name);
    if constexpr (std::is_const_v<T>) {
      return static_cast<T*>(tensor.const_data_ptr());
    } else {
      return static_cast<T*>(tensor.mutable_data_ptr());
    }
  }

  // The elements that one step along `axis` must at least pass over.
  static std::int64_t least_pitch_of(const at::Tensor& tensor, std::int64_t axis) {
    return axis + 1 == tensor.dim() ? 1 : tensor.size(axis + 1) * pitch_of(tensor, axis + 1);
  }

  // A stride means nothing along an axis of one element, or in an empty tensor.
  static std::int64_t pitch_of(const at::Tensor& tensor, std::int64_t axis) {
    return tensor.size(axis) > 1 && tensor.numel() > 0 ? tensor.stride(axis) : least_pitch_of(tensor, axis);
  }

  static void require_dimensions(const at::Tensor& tensor, const char* name, std::int64_t axes) {
    TORCH_CHECK_VALUE(tensor.dim() == axes, name, " must have ", axes, " dimensions, not ", tensor.dim());
  }

  static void require_rows(const at::Tensor& tensor, const char* name, std::int64_t axes) {
    require_dimensions(tensor, name, axes);
    bool fits = pitch_of(tensor, axes - 1) == 1;
    for (std::int64_t axis = 0; axis < axes; ++axis) fits &= pitch_of(tensor, axis) >= least_pitch_of(tensor, axis);
    TORCH_CHECK_VALUE(fits, name, " must have contiguous rows that do not overlap, and has strides ", tensor.strides());
  }

  at::Device device_;
  c10::cuda::CUDAGuard guard_;
};
