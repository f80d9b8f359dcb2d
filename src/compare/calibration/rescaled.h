// A tensor times a factor for each of its rows and columns.
#pragma once

#include <memory>
#include <vector>

#include "core/tensor_source.h"

namespace tolera::calibration {

// Null stands for ones.
using Factors = std::shared_ptr<const std::vector<float>>;

// Columns lie along the last axis, and rows along all the others. A stack of matrices may have columns for each.
TensorSource rescaled(const TensorSource& source, Factors rows, Factors columns);

// The values of a box as f32, in row-major order.
void read_floats(const TensorReader& reader, const Box& box, Scratch& scratch, float* out);

}  // namespace tolera::calibration
