// One call of a sweep: its operands, and the check of its output.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/device_under_test.h"
#include "support/sweep.h"

namespace tolera::test {

std::string text_of(const Signature& call);

class SweepCase {
 public:
  // `shape` is that of the loop: the output's for an element-wise operator, and otherwise the input's.
  SweepCase(const Sweep& sweep, const Signature& call, const Dims& shape, Random& random, bool wild);

  // Runs the operator, and throws at the first thing that is wrong.
  void check();

  static void plan_only(const ops::OpDef& op, const Signature& call);

 private:
  // An input draws its elements from a few values, so that the slow reference runs once for each combination of them.
  static constexpr int kPaletteSize = 32;
  struct Input {
    std::optional<Tensor> tensor;  // none for a scalar
    std::vector<Value> palette;    // as stored
    std::vector<Value> converted;
    std::vector<uint8_t> colours;  // by position of the loop
  };

  void choose_palettes(Random& random, bool wild, bool agreeing);
  std::vector<Dims> choose_input_shapes(Random& random) const;
  void choose_elements(Random& random, bool agreeing);
  void choose_axes(Random& random);
  std::vector<Argument> arguments();

  Point point_at(int64_t position) const;
  int64_t combination_at(int64_t position) const;
  void check_elements() const;
  void check_count() const;
  void check_reduction() const;
  void require(int64_t position, const Point& point, Expected expected) const;
  Tensor& output() { return in_place_ ? *inputs_[0].tensor : *output_; }
  const Tensor& output() const { return in_place_ ? *inputs_[0].tensor : *output_; }
  std::string text() const;

  const Sweep& sweep_;
  const ops::OpDef& op_;
  Signature call_;
  Typing typing_;
  Dims shape_;
  Dims out_shape_;
  Dims ints_;
  Dims kept_shape_;  // of a reduction: the input's, with 1 for each axis that is folded
  bool flag_ = false;
  std::array<double, 4> attributes_{};
  std::vector<Input> inputs_;
  bool in_place_ = false;
  std::optional<Tensor> output_;
};

}  // namespace tolera::test
