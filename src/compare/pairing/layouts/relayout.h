// Steps that give a tensor another layout. They move each value to one new place, and so can be undone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/tensor_source.h"

namespace tolera::pairing {

struct Step {
  enum class Kind { kTranspose, kReshape, kTake };

  static Step transpose(const Dims& axes);
  static Step reshape(const Dims& shape);
  // `order` has each index of the axis once. Without a `formula` that gives it, the text lists it.
  static Step take(int axis, std::vector<int64_t> order, const std::string& formula = "");

  Kind kind;
  std::string text;
  Dims dims{};  // the axes, or the shape
  int axis = 0;
  std::shared_ptr<const std::vector<int64_t>> order{};
  bool is_arbitrary = false;  // an order that has no formula, and is not just a few large parts
};

struct Relayout {
  std::vector<Step> steps;

  bool empty() const { return steps.empty(); }
  bool reorders() const;
  bool is_arbitrary() const;
  Relayout then(Step step) const;
  // As in NumPy: "transpose(1, 0).reshape(6, 4)".
  std::string text() const;

  // None if a step does not fit.
  std::optional<Dims> shape_after(Dims shape) const;
  // What turns the result back into a tensor of `shape`.
  Relayout undoing(Dims shape) const;
};

// The steps must fit. The result is plain data on the host, whatever the source was.
TensorSource relaid(const TensorSource& source, const Relayout& layout);

}  // namespace tolera::pairing
