#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/match/arrangements.h"
#include "compare/views/adapted_readers.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

bool probes_agree(const Failure& failure, const Dims& axes, const std::vector<Dims>& near, MoveTrial& trial) {
  return std::ranges::all_of(with_random_probes(near, failure.shape()), [&](const Dims& index) {
    Dims in_actual = index;
    for (int k = 0; k < axes.size(); ++k) in_actual[static_cast<int>(axes[k])] = index[k];
    return trial.probe(in_actual, index).has_value();
  });
}

}  // namespace

std::optional<Pattern> find_permuted(const Failure& failure) {
  const bool same_shape = failure.actual.layout().shape == failure.shape();
  std::vector<Dims> orders = likely_axis_orders(failure.actual, failure.expected, failure.progress);
  std::erase_if(orders, [](const Dims& axes) { return std::ranges::is_sorted(axes); });
  if (orders.empty()) return {};
  const DegreesOfFreedom freedom{.rival_guesses = std::max(count_axis_orders(failure.shape()) - 1, 1.0)};
  MoveTrial trial(failure);
  for (const Dims& axes : orders) {
    // A mismatch must be put right both as an element of expected and as one of actual.
    std::vector<Dims> near;
    for (const Element& mismatch : failure.report.first) {
      near.insert(near.end(), {mismatch.index, permute(mismatch.index, axes)});
    }
    if (!trial.has_tries_left() || !probes_agree(failure, axes, near, trial)) continue;
    const PermutedReader undone(failure.actual, axes);
    const auto outcome =
        trial.confirm({undone, failure.expected, same_shape ? &failure.actual : nullptr}, near, freedom);
    if (!outcome) continue;
    const std::string text =
        fmt::format("the axes are in another order: transpose(actual, {}) agrees{}", axes, outcome->proviso);
    return Pattern{.kind = "permuted", .text = text, .axes = axes};
  }
  return {};
}

}  // namespace tolera::diagnosis
