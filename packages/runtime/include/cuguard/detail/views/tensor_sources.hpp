// Reads DLPack's DLTensor and PyTorch's at::Tensor, on the host. They are detected by their members, and never
// included.
#pragma once

#ifndef __CUDACC_RTC__

#include "../../views/dlpack_type.hpp"
#include "mdspan_sources.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

template <class Tensor, class = void>
constexpr bool is_dlpack_tensor = false;
template <class Tensor>
constexpr bool is_dlpack_tensor<Tensor, decltype(void(&Tensor::byte_offset), void(&Tensor::ndim))> = true;

template <class Tensor, class = void>
constexpr bool is_torch_tensor = false;
template <class Tensor>
constexpr bool is_torch_tensor<Tensor, decltype(void(std::declval<const Tensor&>().scalar_type()),
                                                void(std::declval<const Tensor&>().is_conj()))> = true;

template <class Tensor>
struct if_tensor : std::enable_if<is_dlpack_tensor<Tensor> || is_torch_tensor<Tensor>, int> {};

// A tensor's type and rank are input, which the compiler cannot check. So these checks stay when guards are off.
template <class... Values>
CUGUARD_DETAIL_MAY_FAIL void guard_tensor(bool condition, const call_site& at, const char* message,
                                          const Values&... values) {
  detail::guard<guard_mode::stop>(condition, 0, violation_kind::bad_view, axis::none, at, message, values...);
}

CUGUARD_DETAIL_MAY_FAIL void guard_rank(long long found, std::size_t wanted, const call_site& at) {
  guard_tensor(found == static_cast<long long>(wanted), at,
               "the tensor has rank {rank}, and the view has rank {needed}", found, wanted);
}

CUGUARD_DETAIL_MAY_FAIL void refuse_type(const char* found, const char* wanted, const call_site& at) {
  char message[160];
  __builtin_snprintf(message, sizeof message, "the tensor holds %.48s, and the view holds %.48s", found, wanted);
  guard_tensor(false, at, message);
}

// A name such as "bfloat16" or "float32x4".
struct dlpack_type_name {
  explicit dlpack_type_name(dlpack_type type) noexcept {
    const char* const names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
    const int length = type.code < sizeof names / sizeof *names
                           ? __builtin_snprintf(text, sizeof text, "%s%u", names[type.code], type.bits)
                           : __builtin_snprintf(text, sizeof text, "type code %u with bits %u", type.code, type.bits);
    if (type.lanes != 1)
      __builtin_snprintf(text + length, sizeof text - static_cast<unsigned>(length), "x%u", type.lanes);
  }

  char text[64];
};

template <class T, std::size_t Rank, class Tensor>
CUGUARD_DETAIL_MAY_FAIL foreign_view<T, Rank> read_dlpack(const Tensor& tensor, const call_site& at) {
  constexpr dlpack_type wanted = dlpack_type_of<std::remove_cv_t<T>>;
  static_assert(wanted.bits != 0,
                "DLPack's name for this element type is not known: specialise cuguard::dlpack_type_of");
  guard_rank(tensor.ndim, Rank, at);
  const dlpack_type held{tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes};
  if (held.code != wanted.code || held.bits != wanted.bits || held.lanes != wanted.lanes) {
    refuse_type(dlpack_type_name(held).text, dlpack_type_name(wanted).text, at);
  }
  constexpr int cpu = 1, cuda = 2, pinned = 3, managed = 13;
  const int device = tensor.device.device_type;
  guard_tensor(device == cpu || device == cuda || device == pinned || device == managed, at,
               "the tensor's device type {device_type} is neither CUDA nor the CPU", device);
  guard_tensor(tensor.shape != nullptr, at, "the tensor's shape is null");

  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset;
  foreign_view<T, Rank> found{reinterpret_cast<T*>(address), {}, {}};
  bool is_empty = false;
  unsigned long long dense = 1;  // before DLPack 1.2, null strides mean a dense row-major tensor
  for (std::size_t i = Rank; i-- > 0;) {
    found.extents[i] = tensor.shape[i];
    found.strides[i] = tensor.strides ? tensor.strides[i] : static_cast<long long>(dense);
    dense *= static_cast<unsigned long long>(tensor.shape[i]);
    is_empty |= tensor.shape[i] == 0;
  }
  guard_tensor(is_empty || tensor.data != nullptr, at, "the tensor has elements, and its data is null");
  guard_tensor(is_empty || address % alignof(T) == 0, at, "address {address} is not a multiple of {alignment}",
               found.data, alignof(T));
  return found;
}

// The at::ScalarType of a tensor that holds T. PyTorch knows neither CUDA's 16-bit types nor `long long`.
template <class T, class Tensor>
auto torch_type_of(const Tensor& tensor) {
  using types = decltype(tensor.scalar_type());
  if constexpr (std::is_same_v<T, __half>) {
    return types::Half;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return types::BFloat16;
  } else {
    using known = std::conditional_t<std::is_same_v<T, long long>, std::int64_t,
                                     std::conditional_t<std::is_same_v<T, unsigned long long>, std::uint64_t, T>>;
    return decltype(tensor.dtype())::template Make<known>().toScalarType();
  }
}

template <class T, std::size_t Rank, class Tensor>
CUGUARD_DETAIL_MAY_FAIL foreign_view<T, Rank> read_torch(const Tensor& tensor, const call_site& at) {
  guard_tensor(tensor.defined(), at, "the tensor is undefined");
  guard_tensor(tensor.layout() == decltype(tensor.layout())::Strided && !tensor.is_nested(), at,
               "the tensor is sparse, nested or opaque, so it has no strides");
  guard_tensor(tensor.is_cuda() || tensor.is_cpu(), at, "the tensor's device is neither CUDA nor the CPU");
  guard_tensor(!tensor.is_neg() && !tensor.is_conj(), at, "the tensor needs resolve_neg() or resolve_conj()");
  guard_rank(tensor.dim(), Rank, at);
  const auto wanted = detail::torch_type_of<std::remove_cv_t<T>>(tensor);
  if (tensor.scalar_type() != wanted) refuse_type(toString(tensor.scalar_type()), toString(wanted), at);

  foreign_view<T, Rank> found{};
  if constexpr (std::is_const_v<T>) {
    found.data = static_cast<T*>(tensor.const_data_ptr());
  } else {
    found.data = static_cast<T*>(tensor.mutable_data_ptr());
  }
  guard_tensor(tensor.numel() == 0 || found.data != nullptr, at, "the tensor has elements, and its data is null");
  for (std::size_t i = 0; i < Rank; ++i) {
    found.extents[i] = tensor.sizes()[i];
    found.strides[i] = tensor.strides()[i];
  }
  return found;
}

template <class T, std::size_t Rank, class Tensor>
CUGUARD_DETAIL_MAY_FAIL foreign_view<T, Rank> read_tensor(const Tensor& tensor, const call_site& at) {
  if constexpr (is_dlpack_tensor<Tensor>) {
    return detail::read_dlpack<T, Rank>(tensor, at);
  } else {
    return detail::read_torch<T, Rank>(tensor, at);
  }
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
