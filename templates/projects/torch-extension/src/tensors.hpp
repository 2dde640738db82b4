// Tensors as guarded views. Only .cpp files include this, which keeps PyTorch's headers away from nvcc.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include <cuguard/cuguard.cuh>
#include <type_traits>

#include "used_devices.hpp"

// While it lives, a tensor's device is the current one. It makes views of tensors on that device, and raises TypeError
// or ValueError for one that a kernel could not use as it is. `name` is the tensor's, for those messages.
class on_device_of {
 public:
  on_device_of(const at::Tensor& tensor, const char* name) : device_(cuda_device(tensor, name)), guard_(device_) {
    used_devices::add(device_.index());
  }

  // PyTorch's current stream, so that kernels are ordered with its own work and join its graph captures.
  cudaStream_t stream() const { return c10::cuda::getCurrentCUDAStream(device_.index()).stream(); }

  // All the elements, whatever the shape.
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

  template <class T>
  T* data_of(const at::Tensor& tensor, const char* name) const {
    constexpr at::ScalarType type = c10::CppTypeToScalarType<std::remove_const_t<T>>::value;
    TORCH_CHECK_VALUE(tensor.device() == device_, name, " must be on ", device_, ", not ", tensor.device());
    TORCH_CHECK_TYPE(tensor.scalar_type() == type, name, " must hold ", type, ", not ", tensor.scalar_type());
    TORCH_CHECK_VALUE(tensor.layout() == at::kStrided && !tensor.is_nested(), name, " must be a dense tensor");
    TORCH_CHECK_VALUE(!tensor.is_neg() && !tensor.is_conj(), name, " needs resolve_neg() or resolve_conj()");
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

  static void require_rows(const at::Tensor& tensor, const char* name, std::int64_t axes) {
    TORCH_CHECK_VALUE(tensor.dim() == axes, name, " must have ", axes, " dimensions, not ", tensor.dim());
    bool fits = pitch_of(tensor, axes - 1) == 1;
    for (std::int64_t axis = 0; axis < axes; ++axis) fits &= pitch_of(tensor, axis) >= least_pitch_of(tensor, axis);
    TORCH_CHECK_VALUE(fits, name, " must have contiguous rows that do not overlap, and has strides ", tensor.strides());
  }

  at::Device device_;
  c10::cuda::CUDAGuard guard_;
};
