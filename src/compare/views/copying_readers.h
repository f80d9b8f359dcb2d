// Ways of seeing an open tensor that no strides can give, and which therefore copy what they read.
#pragma once

#include <vector>

#include "core/tensor_source.h"

namespace tolera {

// base.reshape(shape)
class ReshapedReader final : public TensorReader {
 public:
  ReshapedReader(const TensorReader& base, const Dims& shape);
  View read(const Box& box, Scratch& scratch) const override;

 private:
  const TensorReader& base_;
};

// base.take(order, axis). An order that is shorter than the axis repeats along it, and an index that it would take from
// beyond the end stays.
class TakenReader final : public TensorReader {
 public:
  TakenReader(const TensorReader& base, int axis, std::vector<int64_t> order);
  View read(const Box& box, Scratch& scratch) const override;

 private:
  std::vector<int64_t> sources_of(int64_t begin, int64_t count) const;

  const TensorReader& base_;
  int axis_;
  std::vector<int64_t> order_;
};

}  // namespace tolera
