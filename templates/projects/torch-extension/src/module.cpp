// The functions of the module _C, and how a failure gets to Python.
#include <ATen/ops/empty.h>
#include <torch/csrc/Exceptions.h>
#include <torch/csrc/utils/pybind.h>

#include <string>

#include "row_sums.hpp"
#include "saxpy.hpp"
#include "tensors.hpp"

namespace py = pybind11;

namespace {

at::Tensor saxpy_of(float a, const at::Tensor& x, const at::Tensor& y) {
  const on_device_of device(x, "x");
  const auto x_view = device.span<const float>(x, "x");
  device.span<const float>(y, "y");
  TORCH_CHECK_VALUE(x.sizes() == y.sizes(), "x has the shape ", x.sizes(), ", and y has ", y.sizes());
  const at::Tensor result = y.clone();
  saxpy(a, x_view, device.span<float>(result, "the result"), device.stream());
  return result;
}

at::Tensor row_sums_of(const at::Tensor& matrix) {
  const on_device_of device(matrix, "matrix");
  const auto view = device.span2d<const float>(matrix, "matrix");
  const at::Tensor sums = at::empty({matrix.size(0)}, matrix.options());
  row_sums(view, device.span<float>(sums, "the result"), device.stream());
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
  define(module, "row_sums", row_sums_of);
  define(module, "synchronize", wait_for_devices);
}
