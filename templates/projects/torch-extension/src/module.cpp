// The functions of the module _C, and how a failure gets to Python.
#include <ATen/ops/empty.h>
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/utils/pybind.h>

#include <string>

#include "row_sums.hpp"
#include "saxpy.hpp"
#include "strided_saxpy.hpp"
#include "tensors.hpp"

namespace py = pybind11;

namespace {

void saxpy_in_place(float a, const at::Tensor& x, const at::Tensor& y) {
  const on_device_of device(x, "x");
  with_element_type(x, "x", [&](auto element) {
    using T = decltype(element);
    device.require_usable<T>(x, "x");
    device.require_usable<T>(y, "y");
    TORCH_CHECK_VALUE(x.sizes() == y.sizes(), "x has the shape ", x.sizes(), ", and y has ", y.sizes());
    // If they share memory, as y.t() and y do, one thread could overwrite what another has yet to read.
    const at::Tensor input = x.is_alias_of(y) ? x.clone() : x;
    if (std::is_same_v<T, float> && input.is_contiguous() && y.is_contiguous()) {
      saxpy(a, device.span<const float>(input, "x"), device.span<float>(y, "y"), device.stream());
    } else {
      strided_saxpy<T>(a, device.padded<const T, 8>(input, "x"), device.padded<T, 8>(y, "y"), device.stream());
    }
  });
}

at::Tensor saxpy_of(float a, const at::Tensor& x, const at::Tensor& y) {
  const at::Tensor result = y.clone();
  saxpy_in_place(a, x, result);
  return result;
}

at::Tensor row_sums_of(const at::Tensor& matrix) {
  const on_device_of device(matrix, "matrix");
  at::Tensor sums;
  with_element_type(matrix, "matrix", [&](auto element) {
    using T = decltype(element);
    const auto view = device.strided<const T, 2>(matrix, "matrix");
    sums = at::empty({matrix.size(0)}, matrix.options());
    row_sums<T>(view, device.span<T>(sums, "the result"), device.stream());
  });
  return sums;
}

void wait_for_devices() {
  const py::gil_scoped_release unlocked;
  used_devices::synchronize();
}

// A report holds file names, which need not be UTF-8.
py::object text_of(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

[[noreturn]] void raise_in_python(const py::object& errors, const cuguard::error& failure) {
  py::dict facts;
  failure.for_each_fact(
      [&](const std::string& name, const std::string& value) { facts[text_of(name)] = text_of(value); });
  const auto [library, code, name] = failure.status();
  const auto [file, line] = failure.location();
  const py::object raised =
      errors.attr("from_report")(text_of(failure.what()), failure.kind_name(), failure.fatal(),
                                 py::make_tuple(library, code, name), py::make_tuple(text_of(file), line), facts);
  PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
  throw py::error_already_set();
}

// Adds a function whose CUDA failures become the exceptions of errors.py, and whose TORCH_CHECKs become PyTorch's.
template <class Result, class... Parameters>
void define(py::module_& module, const char* name, Result (*function)(Parameters...)) {
  const std::string own_name = py::str(module.attr("__name__"));
  const std::string errors = own_name.substr(0, own_name.rfind('.')) + ".errors";
  module.def(name, [function, errors](Parameters... arguments) {
    try {
      return function(arguments...);
    } catch (const cuguard::error& failure) {
      raise_in_python(py::module_::import(errors.c_str()), failure);
    } catch (const c10::Error&) {
      torch::translate_exception_to_python(std::current_exception());
      throw py::error_already_set();
    }
  });
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  define(module, "saxpy", saxpy_of);
  define(module, "saxpy_", saxpy_in_place);
  define(module, "row_sums", row_sums_of);
  define(module, "synchronize", wait_for_devices);
}
