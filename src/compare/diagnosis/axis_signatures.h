// Tells which axis of one tensor could be which of another, where single elements are too much alike to show it.
#pragma once

#include "compare/diagnosis/failure.h"

namespace tolera::diagnosis {

// For each axis, the sum of all values, each weighted by its index along that axis. Transposing only reorders these.
class AxisSignatures {
 public:
  // Takes a pass over each tensor.
  explicit AxisSignatures(const Failure& failure);

  bool may_match(int actual_axis, int expected_axis) const;

 private:
  std::vector<double> actual_;
  std::vector<double> expected_;
  double slack_;  // what the tolerance lets a sum differ by
};

}  // namespace tolera::diagnosis
