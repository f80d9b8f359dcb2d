// Leaves positions out of a comparison.
#pragma once

#include <memory>

#include "core/tensor_source.h"

namespace tolera {

class Mask {
 public:
  // Reads it once. A mask that keeps nothing is an error.
  explicit Mask(TensorSource source);

  const Dims& shape() const { return source_.shape; }
  // Whether it has the sizes of the leading axes, or 1 in their place.
  bool fits(const Dims& shape) const;

  // These three take a shape that it fits.
  // Whether a later axis of a shape that it fits has the size of its own last one.
  bool fits_other_axes(const Dims& shape) const;
  int64_t left_out_of(const Dims& shape) const;
  Dims first_kept_of(const Dims& shape) const;
  std::unique_ptr<TensorReader> open(const Dims& shape) const;

 private:
  TensorSource source_;
  int64_t kept_ = 0;
  int64_t first_kept_ = 0;
};

// A tensor with zeros where a mask of its shape is zero. Two such tensors agree there, and add nothing to any sum.
std::unique_ptr<TensorReader> zeroed_by(const TensorReader& mask, const TensorReader& tensor);
View zeroed_by(const View& mask, const View& values, Scratch& scratch);

}  // namespace tolera
