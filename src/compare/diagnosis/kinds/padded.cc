#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/diagnosis/place.h"
#include "compare/views/adapted_readers.h"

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

}  // namespace

std::optional<Pattern> find_padded(const Failure& failure) {
  const Dims& own = failure.actual.layout().shape;
  if (own.size() != failure.shape().size()) return {};
  Box common{Dims::filled(own.size(), 0), own};
  for (int axis = 0; axis < own.size(); ++axis) common.extent[axis] = std::min(own[axis], failure.shape()[axis]);
  const SlicedReader actual(failure.actual, common);
  const SlicedReader expected(failure.expected, common);
  if (!varies(expected)) return {};
  const auto outcome = MoveTrial(failure).confirm({actual, expected, nullptr}, {}, {});
  if (!outcome) return {};
  return Pattern{
      .kind = "padded",
      .text = fmt::format("the common part agrees{}: {} is {} (a padded vocabulary or sequence?)", outcome->proviso,
                          cut_text("actual", own, common.extent), cut_text("expected", failure.shape(), common.extent)),
      .ranges = ranges_of(common)};
}

}  // namespace tolera::diagnosis
