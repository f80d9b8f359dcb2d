// Steps that give a tensor another layout. They move each value to one new place, and so can be undone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tolera/dims.h"

namespace tolera {

struct LayoutStep {
  enum class Kind { kTranspose, kReshape, kTake };

  static LayoutStep transpose(const Dims& axes);
  static LayoutStep reshape(const Dims& shape);
  // `order` has each index of the axis once. Without a `formula` that gives it, the text lists it.
  static LayoutStep take(int axis, std::vector<int64_t> order, const std::string& formula = "");

  Kind kind;
  std::string text;
  Dims dims{};  // the axes, or the shape
  int axis = 0;
  std::shared_ptr<const std::vector<int64_t>> order{};
  bool is_arbitrary = false;  // an order that has no formula, and is not just a few large parts
};

// The ascending runs of an order, up to `most` of them: "4:8", "1", "0", "2:4".
std::vector<std::string> runs_of(const std::vector<int64_t>& order, size_t most = SIZE_MAX);

struct Relayout {
  std::vector<LayoutStep> steps;

  bool empty() const { return steps.empty(); }
  bool reorders() const;
  bool is_arbitrary() const;
  Relayout then(LayoutStep step) const;
  // As in NumPy: "transpose(1, 0).reshape(6, 4)".
  std::string text() const;

  // None if a step does not fit.
  std::optional<Dims> shape_after(Dims shape) const;
  // What turns the result back into a tensor of `shape`.
  Relayout undoing(Dims shape) const;
};

// Reads what Relayout::text() writes, for a tensor of this shape. A step that is misspelt or does not fit is an error.
Relayout parse_layout(std::string_view text, Dims shape);

}  // namespace tolera
