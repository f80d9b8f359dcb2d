#include "values.h"

#include "core/number.h"
#include "tensors.h"

namespace tolera::python {
namespace {

Scalar integer_scalar(nb::handle integer, std::string_view name) {
  if (int64_t value = 0; nb::try_cast(integer, value)) return value;
  if (uint64_t value = 0; nb::try_cast(integer, value)) return value;
  const double nearest = PyLong_AsDouble(integer.ptr());
  PyErr_Clear();
  if (!nb::float_(nearest).equal(integer)) {
    fail(ErrorKind::kValue, "{} is an integer that no dtype holds exactly; pass a float to have it rounded", name);
  }
  return nearest;
}

}  // namespace

void refuse(std::string_view name, std::string_view wanted, nb::handle given) {
  fail(ErrorKind::kType, "{} must be {}, not {}", name, wanted, Py_TYPE(given.ptr())->tp_name);
}

std::optional<Scalar> scalar_from(nb::handle object, std::string_view name) {
  PyObject* const pointer = object.ptr();
  if (PyFloat_Check(pointer)) return PyFloat_AS_DOUBLE(pointer);
  if (PyBool_Check(pointer)) return pointer == Py_True;
  if (PyLong_Check(pointer)) return integer_scalar(object, name);
  if (PyComplex_CheckExact(pointer)) {
    return std::complex(PyComplex_RealAsDouble(pointer), PyComplex_ImagAsDouble(pointer));
  }
  if (!is_numpy_scalar(object)) return std::nullopt;
  const Tensor tensor = import_tensor(object, name);
  return Scalar(load_number(tensor.view.dtype, tensor.view.data), tensor.view.dtype);
}

double real_from(nb::handle object, std::string_view name) {
  if (PyFloat_Check(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
  const auto scalar = scalar_from(object, name);
  if (scalar && is_complex(scalar->dtype)) refuse(name, "a real number", object);
  if (scalar) return to_double(scalar->value);
  const double value = call_c_api(PyFloat_AsDouble, object.ptr());
  if (PyErr_Occurred() == nullptr) return value;
  PyErr_Clear();
  refuse(name, "a real number", object);
}

bool flag_from(nb::handle object, std::string_view name) {
  const auto scalar = scalar_from(object, name);
  if (!scalar || !is_integral(scalar->dtype)) refuse(name, "True or False", object);
  return to_double(scalar->value) != 0;
}

int64_t integer_from(nb::handle object, std::string_view name) {
  const nb::object integer = nb::steal(call_c_api(PyNumber_Index, object.ptr()));
  PyErr_Clear();
  if (!integer.is_valid() || PyBool_Check(object.ptr())) refuse(name, "an integer", object);
  int64_t value = 0;
  if (!nb::try_cast(integer, value)) fail(ErrorKind::kValue, "{} does not fit in a signed 64-bit integer", name);
  return value;
}

Dims dims_from(nb::handle object, std::string_view name) {
  if (PySequence_Size(object.ptr()) < 0) {
    PyErr_Clear();
    return {integer_from(object, name)};
  }
  Dims dims;
  for (const nb::handle item : object) {
    if (dims.size() == kMaxRank) fail(ErrorKind::kValue, "{} has more than {} axes", name, kMaxRank);
    dims.push_back(integer_from(item, fmt::format("each item of {}", name)));
  }
  return dims;
}

DType dtype_from(nb::handle object, std::string_view name) {
  return parse_dtype(text_from(call_python(python_function("tolera.inputs._arrays", "dtype_name"), object), name));
}

std::string text_from(nb::handle object, std::string_view name) {
  if (!PyUnicode_Check(object.ptr())) refuse(name, "a str", object);
  const nb::object bytes = checked(PyUnicode_AsEncodedString(object.ptr(), "utf-8", "backslashreplace"));
  return {PyBytes_AS_STRING(bytes.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(bytes.ptr()))};
}

std::vector<std::string> texts_from(nb::handle object, std::string_view name) {
  if (PyUnicode_Check(object.ptr())) return {text_from(object, name)};
  if (PySequence_Check(object.ptr()) == 0 && !PyAnySet_Check(object.ptr())) refuse(name, "a str or a list", object);
  std::vector<std::string> texts;
  for (const nb::handle item : object) texts.push_back(text_from(item, fmt::format("each item of {}", name)));
  return texts;
}

nb::object python_text(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

nb::tuple python_tuple(const Dims& dims) {
  nb::list list;
  for (const int64_t value : dims) list.append(value);
  return nb::tuple(list);
}

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object python_function(const char* module, const char* function) {
  return checked(call_c_api(PyImport_ImportModule, module)).attr(function);
}

std::filesystem::path path_from(nb::handle value, std::string_view name) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), &encoded) == 0) {
    PyErr_Clear();
    refuse(name, "a path", value);
  }
  std::filesystem::path path = nb::steal<nb::bytes>(encoded).c_str();
  if (path.empty()) fail(ErrorKind::kValue, "{} takes a file, not ''", name);
  return path;
}

}  // namespace tolera::python
