#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/diagnose.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/diagnosis/place.h"
#include "compare/views/adapted_readers.h"
#include "compare/views/copying_readers.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

std::string cut_text(std::string_view side, const Dims& shape, const Dims& common) {
  if (shape == common) return std::string(side);
  std::vector<std::string> slices(shape.size(), ":");
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (common[axis] < shape[axis]) slices[axis] += std::to_string(common[axis]);
  }
  return fmt::format("{}[{}]", side, fmt::join(slices, ", "));
}

// Whether it goes on beyond the common part with a single value.
bool has_filler(const TensorReader& side, const Dims& common) {
  for (int axis = 0; axis < common.size(); ++axis) {
    Box rest{Dims::filled(common.size(), 0), side.layout().shape};
    rest.origin[axis] = common[axis];
    rest.extent[axis] -= common[axis];
    if (rest.extent[axis] > 0 && !varies(SlicedReader(side, rest))) return true;
  }
  return false;
}

std::optional<Pattern> find_reshaped(const Failure& failure) {
  const Dims& own = failure.actual.layout().shape;
  if (element_count(own) != element_count(failure.shape())) return {};
  const bool only_adds_axes = permute(own, long_axes(own)) == permute(failure.shape(), long_axes(failure.shape()));
  if (!only_adds_axes && !varies(failure.expected)) return {};
  const ReshapedReader actual(failure.actual, {element_count(own)});
  const ReshapedReader expected(failure.expected, {element_count(own)});
  const auto outcome = MoveTrial(failure).confirm({actual, expected, nullptr}, {}, {});
  if (!outcome) return {};
  const std::string sizes = failure.shape().empty() ? "()" : fmt::format("{}", fmt::join(failure.shape(), ", "));
  return Pattern{
      .kind = "reshaped",
      .text = fmt::format("only the shape differs: actual.reshape({}) agrees{} ({}?)", sizes, outcome->proviso,
                          only_adds_axes ? "a batch axis, or keepdims" : "axes that are split or joined on one side")};
}

std::optional<Pattern> find_padded(const Failure& failure) {
  const Dims& own = failure.actual.layout().shape;
  if (own.size() != failure.shape().size()) return {};
  Box common = whole_box(own);
  for (int axis = 0; axis < own.size(); ++axis) common.extent[axis] = std::min(own[axis], failure.shape()[axis]);
  const SlicedReader actual(failure.actual, common);
  const SlicedReader expected(failure.expected, common);
  if (!varies(expected)) return {};
  const auto outcome = MoveTrial(failure).confirm({actual, expected, nullptr}, {}, {});
  if (!outcome) return {};
  const bool is_padding = has_filler(failure.actual, common.extent) || has_filler(failure.expected, common.extent);
  const std::string text = fmt::format(
      "the common part agrees{}: {} is {}{}", outcome->proviso, cut_text("actual", own, common.extent),
      cut_text("expected", failure.shape(), common.extent), is_padding ? " (a padded vocabulary or sequence?)" : "");
  return Pattern{.kind = "padded", .text = text, .ranges = ranges_of(common)};
}

}  // namespace

bool may_be_related(const Dims& actual, const Dims& expected) {
  if (element_count(actual) == 0 || element_count(expected) == 0) return false;
  return actual.size() == expected.size() || element_count(actual) == element_count(expected);
}

Diagnosis diagnose_shapes(const Failure& failure) {
  for (const auto find : {find_permuted, find_reshaped, find_padded}) {
    if (const std::optional<Pattern> cause = find(failure)) return {{*cause}};
  }
  return {};
}

}  // namespace tolera::diagnosis
