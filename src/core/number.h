// Single elements whose dtype is known only at run time.
#pragma once

#include "tolera/dtype.h"
#include "tolera/scalar.h"

namespace tolera {

// Integers come back as int64_t, except that u64 comes back as uint64_t.
Number load_number(DType dtype, const void* address);

// Converts as the Cast operator does.
void store_number(const Number& number, DType dtype, void* address);

// The nearest double; of a complex number, to its real part.
double to_double(const Number& number);

}  // namespace tolera
