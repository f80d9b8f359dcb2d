// The tests of "the fault lies here", for patterns that name a part of the tensor.
#pragma once

#include <functional>

#include "compare/diagnosis/sampled_failure.h"
#include "core/layout.h"

namespace tolera::diagnosis {

// A place is reported only if evenly scattered mismatches would fall into one like it less often than this.
inline constexpr double kChanceLimit = 1e-5;
// One that takes more of the tensor says little.
inline constexpr double kMostShareOfPlace = 0.75;

// Its indices count from the corner of the box.
Sample sample_of(const SampledFailure& failure, const Box& box);

Pattern::Ranges ranges_of(const Box& box);
int64_t volume_of(const std::vector<Pattern::Ranges>& boxes);
// "[:, 3, 16:32]", or "[:, 3:4, 16:32]" if it `keeps_axes`.
std::string slices_text(const Box& box, const Dims& shape, bool keeps_axes = false);

// Whether mismatches that are drawn at random from the elements are unlikely to fall in a part of this size, which was
// one of exp(log_choices).
bool is_no_accident(double part, double mismatches, double log_choices, double elements, double limit = kChanceLimit);

// Whether the errors at a place are of another order than the noise that the rest of the tensor has. A tolerance cuts
// through noise wherever it is largest, so mismatches also gather in a row that merely has larger values.
// The place is the bounding box, less the indices for which `includes` is false.
bool stands_out(const SampledFailure& failure, const std::function<bool(const Dims& index)>& includes);

// Whether the box is a range along one axis, at whose ends the error jumps, and all along which it stands out. That
// makes it a place however large it is, and however few of its errors are mismatches.
bool is_a_range(const SampledFailure& failure, const Box& box);

}  // namespace tolera::diagnosis
