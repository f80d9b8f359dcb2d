#include "module.h"

#include "core/advice.h"
#include "cuda/gpu.h"
#include "values.h"

namespace tolera::python {
namespace {

void translate_error(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const cuda::Failure& failure) {
    PyErr_SetString(failure.status() == cuda::kOutOfMemory ? PyExc_MemoryError : PyExc_RuntimeError, failure.what());
  } catch (const Error& error) {
    PyObject* const type = error.kind() == ErrorKind::kType   ? PyExc_TypeError
                           : error.kind() == ErrorKind::kFile ? PyExc_OSError
                                                              : PyExc_ValueError;
    PyErr_SetObject(type, python_text(error.what()).ptr());
  }
}

}  // namespace
}  // namespace tolera::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace tolera::python;
  // Test runners and notebooks keep reports alive until the interpreter is gone.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  tolera::advice::spell_for_python();
  module.attr("version") = TOLERA_VERSION;
  watch_interpreter_exit();
  bind_tensors(module);
  bind_operators(module);
  bind_closeness(module);
  bind_comparisons(module);
  bind_files(module);
  bind_parts(module);
  bind_replay(module);
  bind_raw_bytes(module);
  bind_replacement(module);
}
