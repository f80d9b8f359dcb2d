#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/views/copying_readers.h"
#include "core/layout.h"

namespace tolera::diagnosis {
namespace {

std::vector<int64_t> squeezed(const Dims& shape) {
  std::vector<int64_t> sizes;
  std::remove_copy(shape.begin(), shape.end(), std::back_inserter(sizes), 1);
  return sizes;
}

}  // namespace

std::optional<Pattern> find_reshaped(const Failure& failure) {
  const Dims& own = failure.actual.layout().shape;
  if (element_count(own) != element_count(failure.shape())) return {};
  const bool only_adds_axes = squeezed(own) == squeezed(failure.shape());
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

}  // namespace tolera::diagnosis
