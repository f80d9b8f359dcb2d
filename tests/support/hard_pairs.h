// Pairs of tensors whose verdict is easy to get wrong.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/tensor.h"

namespace tolera::test {

struct Pair {
  Tensor actual;
  Tensor expected;
  double rtol = 0;
  double atol = 0;
  bool equal_nan = false;

  std::string text() const;
  std::string text_at(int64_t position) const;
};

// Any dtypes and strides, with values and tolerances aimed at the threshold.
Pair aimed_pair(Random& random, const Dims& shape);

// An entry of cases.json.
struct HardCase {
  std::string id;
  std::string op;
  Pair pair;
  std::vector<Value> right;
};
std::vector<HardCase> hard_cases();

// Puts each element of each comparison in turn among agreeing ones, at every position of a short tensor and at the
// edges of the blocks of a long one.
using BuriedCheck = std::function<void(const HardCase& buried, int64_t position, bool close)>;
void for_each_buried_case(const BuriedCheck& check);

}  // namespace tolera::test
