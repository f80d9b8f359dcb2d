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

std::optional<FurtherPattern> find_reshaped(const Suspect& suspect) {
  const Dims& own = suspect.actual.layout().shape;
  if (element_count(own) != element_count(suspect.shape())) return {};
  const bool only_adds_axes = squeezed(own) == squeezed(suspect.shape());
  if (!only_adds_axes && !varies(suspect.expected)) return {};
  const FlatReader actual(suspect.actual);
  const FlatReader expected(suspect.expected);
  const auto outcome = MoveTrial(suspect).confirm({actual, expected, nullptr}, {}, {});
  if (!outcome) return {};
  const std::string sizes = suspect.shape().empty() ? "()" : fmt::format("{}", fmt::join(suspect.shape(), ", "));
  return FurtherPattern{
      .kind = "reshaped",
      .text = fmt::format("only the shape differs: actual.reshape({}) agrees{} ({}?)", sizes, outcome->proviso,
                          only_adds_axes ? "a batch axis, or keepdims" : "axes that are split or joined on one side")};
}

}  // namespace tolera::diagnosis
