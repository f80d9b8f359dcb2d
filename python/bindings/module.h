// Each function adds one part of tolera._core. python/tolera/_core.pyi describes what they add.
#pragma once

#include <nanobind/nanobind.h>

namespace tolera::python {

namespace nb = nanobind;

void bind_closeness(nb::module_& module);
void bind_comparisons(nb::module_& module);
void bind_files(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_raw_bytes(nb::module_& module);
void bind_replacement(nb::module_& module);
void bind_replay(nb::module_& module);
void bind_tensors(nb::module_& module);

}  // namespace tolera::python
