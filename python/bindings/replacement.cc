#include "core/replacement.h"

#include <nanobind/ndarray.h>

#include <cerrno>
#include <system_error>

#include "long_call.h"
#include "module.h"
#include "values.h"

namespace tolera::python {
namespace {

// Python's own writes fail in the same way, with FileNotFoundError, PermissionError and so on.
[[noreturn]] void raise_os_error(const std::system_error& error, nb::handle path) {
  const nb::object name = nb::steal(PyOS_FSPath(path.ptr()));
  errno = error.code().value();
  PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, name.ptr());
  throw nb::python_error();
}

void replace_file(nb::handle path, nb::handle pieces) {
  try {
    Replacement replacement(path_from(path, "path"));
    const nb::object iterator = checked(call_c_api(PyObject_GetIter, pieces.ptr()));
    while (const nb::object piece = nb::steal(call_c_api(PyIter_Next, iterator.ptr()))) {
      const auto bytes = nb::cast<nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>>(piece);
      const std::string_view data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      long_call(std::ssize(data), [&](const Progress& /*progress*/) { replacement.append(data); });
    }
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    long_call(kUnknownElements, [&](const Progress& /*progress*/) { replacement.commit(); });
  } catch (const std::system_error& error) {
    raise_os_error(error, path);
  }
}

}  // namespace

void bind_replacement(nb::module_& module) { module.def("replace_file", replace_file); }

}  // namespace tolera::python
