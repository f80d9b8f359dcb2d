// Takes the fingerprints of tensors. NaN counts as 0, and of complex values only the real parts count.
#pragma once

#include "compare/derive/relaid.h"
#include "compare/match/fingerprint.h"

namespace tolera {

// The relative error that a dtype or an encoding explains.
double relative_rounding(const TensorSource& source);

// Up to `count` values, at row-major positions that depend on the number of elements alone.
std::vector<float> sampled_values(const TensorReader& reader, int64_t count);

// Of such values, with the outliers clipped. It reads little of a large tensor.
Fingerprint sampled_fingerprint(const TensorSource& source, const Relayout& layout);
// Of half as many, where memory is short.
Fingerprint short_fingerprint(const TensorSource& source, const Relayout& layout);
// The usual size, but every element counts.
Fingerprint folded_fingerprint(const TensorSource& source, const Relayout& layout);
// The order of the slices along the axis does not change it.
Fingerprint orderless_fingerprint(const TensorSource& source, const Relayout& layout, int axis);

// Any vocabulary.
inline constexpr int64_t kMostSlicesToOrder = 1 << 18;

// The same few values of each slice along an axis.
struct SliceSamples {
  // The part of a tensor to read: some elements around an index, in `count` slices from `first` on.
  static Box box_of(Dims shape, int axis, const Dims& around, int64_t first, int64_t count);

  SliceSamples(const TensorReader& reader, const Box& box, int axis, double scale = 1);
  std::span<const float> operator[](int64_t slice) const { return std::span(values).subspan(slice * width, width); }

  int64_t count;
  int64_t width;
  std::vector<float> values;
};

Dims middle_of(Dims shape);

}  // namespace tolera
