// Python's plain values, to and from ours. `name` is the argument that an error names.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dtypes.h"
#include "core/fail.h"
#include "interpreter_exit.h"
#include "module.h"
#include "tolera/dims.h"
#include "tolera/scalar.h"

namespace tolera::python {

// A TypeError: "NAME must be WANTED, not TYPE".
[[noreturn]] void refuse(std::string_view name, std::string_view wanted, nb::handle given);

// Of a number of Python or NumPy; none for anything else.
std::optional<Scalar> scalar_from(nb::handle object, std::string_view name);

double real_from(nb::handle object, std::string_view name);
bool flag_from(nb::handle object, std::string_view name);
int64_t integer_from(nb::handle object, std::string_view name);
// One integer or a sequence of them.
Dims dims_from(nb::handle object, std::string_view name);
DType dtype_from(nb::handle object, std::string_view name);
std::string text_from(nb::handle object, std::string_view name);
std::filesystem::path path_from(nb::handle value, std::string_view name);
// One str or a sequence of them.
std::vector<std::string> texts_from(nb::handle object, std::string_view name);

// Bytes that are not UTF-8 are spelled out.
nb::object python_text(std::string_view text);
nb::tuple python_tuple(const Dims& dims);

// Takes over a new reference from Python's C interface, where null means that an exception is set.
nb::object checked(PyObject* result);

// In place of `function(arguments...)`, which would abort the process if Python exits meanwhile.
template <class... Objects>
nb::object call_python(nb::handle function, const Objects&... arguments) {
  PyObject* const pointers[] = {arguments.ptr()...};
  return checked(call_c_api(PyObject_Vectorcall, function.ptr(), pointers, sizeof...(arguments), nullptr));
}

// Likewise: `module.function`.
nb::object python_function(const char* module, const char* function);

}  // namespace tolera::python
