#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/views/adapted_readers.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Every choice among six axes, or any two of ten.
constexpr size_t kMostChoices = 64;

// The fewest axes first.
std::vector<Dims> axes_to_reverse(const Dims& shape) {
  std::vector<Dims> choices{Dims()};
  for (size_t i = 0; i < choices.size(); ++i) {
    const int64_t first = choices[i].empty() ? 0 : choices[i].back() + 1;
    for (int64_t axis = first; axis < shape.size() && choices.size() < kMostChoices; ++axis) {
      if (shape[axis] == 1) continue;
      Dims longer = choices[i];
      longer.push_back(axis);
      choices.push_back(longer);
    }
  }
  choices.erase(choices.begin());
  return choices;
}

std::string reversed_text(const Dims& axes, const Dims& shape, std::string_view proviso) {
  const bool is_one = axes.size() == 1;
  std::string text = is_one ? fmt::format("axis {0} is reversed: flip(actual, {0}) agrees{1}", axes[0], proviso)
                            : fmt::format("axes {0} are reversed: flip(actual, {0}) agrees{1}", axes, proviso);
  if (is_one && shape.size() >= 3 && shape[axes[0]] == 3) text += " (BGR for RGB?)";
  // A filter has two axes of channels beside those of its window.
  if (!is_one && axes.size() + 2 == shape.size()) text += " (a convolution for a correlation?)";
  return text;
}

}  // namespace

std::optional<Pattern> find_reversed(const SampledFailure& failure) {
  // Two values that are each other's are too likely an accident.
  if (failure.report.mismatches < 2 || failure.report.elements == 2) return {};
  const std::vector<Dims> choices = axes_to_reverse(failure.shape());
  const std::vector<Dims> near = indices_of(failure.listed);
  MoveTrial trial(failure);
  for (const Dims& axes : choices) {
    const auto agrees_at = [&](const Dims& index) {
      Dims mirrored = index;
      for (const int64_t axis : axes) mirrored[axis] = failure.shape()[axis] - 1 - index[axis];
      return trial.probe(mirrored, index) && trial.probe(index, mirrored);
    };
    if (!trial.has_tries_left()) break;
    // The worst mismatches come last, and unlike the first they cannot be noise.
    if (!std::all_of(near.rbegin(), near.rend(), agrees_at)) continue;
    const ReversedReader undone(failure.actual, axes);
    const DegreesOfFreedom freedom{.rival_guesses = static_cast<double>(choices.size())};
    if (const auto outcome = trial.confirm({undone, failure.expected, &failure.actual}, near, freedom)) {
      return Pattern{.kind = "reversed", .text = reversed_text(axes, failure.shape(), outcome->proviso), .axes = axes};
    }
  }
  return {};
}

}  // namespace tolera::diagnosis
