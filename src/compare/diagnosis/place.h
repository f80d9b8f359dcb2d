// The tests of "the fault lies here", for patterns that name a part of the tensor.
#pragma once

#include <functional>

#include "compare/diagnosis/sampled_failure.h"
#include "core/layout.h"

namespace tolera::diagnosis {

// A place is reported only if evenly scattered mismatches would fall into one like it less often than this.
inline constexpr double kChanceLimit = 1e-5;

Box bounding_box(const SampledFailure& failure);

Pattern::Ranges ranges_of(const Box& box);
int64_t volume_of(const std::vector<Pattern::Ranges>& boxes);
// "[:, 3, 16:32]"
std::string slices_text(const Box& box, const Dims& shape);

// That all the mismatches, if drawn at random, would fall in a part of so many elements.
double chance_of_falling_in(double part, const TensorReport& report);

// Whether the errors at a place are of another order than the noise that the rest of the tensor has. A tolerance cuts
// through noise wherever it is largest, so mismatches also gather in a row that merely has larger values.
// The place is the bounding box, less the indices for which `includes` is false.
bool stands_out(const SampledFailure& failure, const std::function<bool(const Dims& index)>& includes);

}  // namespace tolera::diagnosis
