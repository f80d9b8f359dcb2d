// Generated from the definitions in src/ops by `make generate`. Do not edit.
// Each function has done its work when it returns. docs/operators.md gives dtypes and defaults.
#pragma once

#include <optional>

#include "tolera/input.h"

namespace tolera {

// True where |self - other| <= atol + rtol * |other| in real arithmetic. An infinity is close only to itself.
TOLERA_API void is_close(const View& self, const Input& other, const MutableView& out, double rtol = 1e-05,
                         double atol = 1e-08, bool equal_nan = false);

// Whether the shapes are the same and all values are exactly equal. NaN equals nothing; -0 equals +0.
TOLERA_API bool equal(const View& self, const Input& other);

// Counts where |x1 - x2| > atol + rtol * |x2| in f32. Beware: a NaN, or an infinite x2, never counts.
TOLERA_API float data_compare(const View& x1, const Input& x2, double atol = 1e-05, double rtol = 0.001);

// The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.
TOLERA_API void sqrt(const View& self, const MutableView& out);

// Converts to dtype. Floats round to nearest even; to an integer they truncate and saturate, and NaN gives 0.
TOLERA_API void cast(const View& self, DType dtype, const MutableView& out);

// Broadcasts src into self, converting as cast does.
TOLERA_API void copy(const MutableView& self, const Input& src);

// A copy of self broadcast to size, in which -1 keeps a dimension.
TOLERA_API void expand(const View& self, const Dims& size, const MutableView& out);

}  // namespace tolera
