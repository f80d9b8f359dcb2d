#pragma once

#include "tolera/dims.h"

namespace tolera::cpu {

// Copies a box of elements of 1, 2, 4, 8 or 16 bytes between two layouts that do not overlap. Strides are in elements.
void copy_strided(const Dims& extent, int element_size, const void* from, const Dims& from_strides, void* to,
                  const Dims& to_strides);

}  // namespace tolera::cpu
