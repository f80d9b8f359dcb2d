#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/match/slice_order.h"
#include "compare/views/copying_readers.h"
#include "core/layout.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

using Form = OrderRule::Form;

// A shorter slice finds a twin by luck, so each must then be used once.
constexpr int64_t kLeastSliceToRepeat = 16;
constexpr int64_t kLargeTensor = 1 << 22;
constexpr size_t kMostShownRuns = 6;
constexpr size_t kShownIndices = 8;

struct Wording {
  std::string what;
  std::string expression;
  std::string usual_cause;
};

Wording wording_of(const OrderRule& rule, const SliceSamples& expected, const Dims& shape, int axis) {
  const std::string reordered = fmt::format("axis {} is in another order", axis);
  if (rule.form == Form::kXor) {
    const bool leaves_last = shape[axis] % rule.period() != 0;
    const std::string indices = fmt::format("(arange({}) ^ {})", shape[axis], rule.outer);
    return {fmt::format("along axis {}, i and i ^ {} are swapped", axis, rule.outer),
            fmt::format("expected.take({}, axis={}{})", indices, axis, leaves_last ? ", mode='clip'" : ""),
            "lanes that are packed or swizzled in another order"};
  }
  if (rule.form == Form::kFlip && rule.outer == 2 && rule.period() == shape[axis]) {
    return {fmt::format("the halves of axis {} are swapped", axis),
            fmt::format("roll(expected, {}, axis={})", rule.block, axis), "two fused parts, such as gate and up"};
  }
  const auto [parts, first] = rule.split(shape[axis]);
  const int outer = axis + first;
  const Dims sizes =
      joined_dims(joined_dims(front_dims(shape, axis), parts), back_dims(shape, shape.size() - axis - 1));
  const std::string split = fmt::format("expected.reshape({})", fmt::join(sizes, ", "));
  const std::string back = fmt::format(".reshape({})", fmt::join(shape, ", "));
  if (rule.form == Form::kFlip) {
    return {reordered, fmt::format("flip({}, {}){}", split, outer, back), "parts or lanes that are packed in reverse"};
  }
  const std::string expression = fmt::format("{}.swapaxes({}, {}){}", split, outer, outer + 1, back);
  const auto copies_the_first = [&](int64_t slice) {
    return expected.width > 1 && slice < expected.count && std::ranges::equal(expected[0], expected[slice]);
  };
  if (copies_the_first(rule.block)) {
    return {fmt::format("axis {} is tiled where expected is repeated", axis), expression, "grouped heads"};
  }
  if (copies_the_first(rule.inner * rule.block)) {
    return {fmt::format("axis {} is repeated where expected is tiled", axis), expression, "grouped heads"};
  }
  const bool interleaves = rule.block == 1 && std::min(rule.outer, rule.inner) == 2;
  return {reordered, expression,
          interleaves ? "halves against interleaved pairs, as in Q and K for RoPE"
                      : "heads or fused parts that are split another way"};
}

Wording wording_of(const std::vector<int64_t>& order, int axis, bool is_one_to_one) {
  const std::vector<std::string> runs = runs_of(order, kMostShownRuns + 1);
  std::string indices = fmt::format("r_[{}]", fmt::join(runs, ", "));
  if (runs.size() > kMostShownRuns) {
    size_t first = 0;
    while (order[first] == static_cast<int64_t>(first)) ++first;
    const auto shown = std::span(order).subspan(first, std::min(kShownIndices, order.size() - first));
    indices = fmt::format("r_[{}{}, ...]", first > 0 ? fmt::format("0:{}, ", first) : "", fmt::join(shown, ", "));
  }
  return {
      fmt::format("axis {} {}", axis, is_one_to_one ? "is in another order" : "repeats some slices and lacks others"),
      fmt::format("expected.take({}, axis={})", indices, axis),
      is_one_to_one ? "parts that are joined or sorted in another order" : "a wrong index or stride"};
}

// The search costs a pass. It is spared only a large tensor, as a small one may be nearly flat, like a norm's weights.
bool is_large_and_only_noisy(const TensorReport& report) {
  const Figures& figures = report.figures;
  if (report.elements < kLargeTensor || report.nonfinite_mismatches > 0 || !figures.max_abs) return false;
  return to_double(figures.max_abs->value) < kMostNoise * figures.expected_rms.value_or(0);
}

std::optional<Pattern> find_order_along(const SampledFailure& failure, int axis) {
  const auto confirm = [&](const std::vector<int64_t>& order, const DegreesOfFreedom& freedom,
                           const Wording& wording) -> std::optional<Pattern> {
    const TakenReader guess(failure.expected, axis, order);
    const auto outcome =
        MoveTrial(failure).confirm({guess, failure.actual, &failure.expected}, indices_of(failure.listed), freedom);
    if (!outcome) return {};
    return Pattern{.kind = "reordered",
                   .text = fmt::format("{}: actual is {}{} ({}?)", wording.what, wording.expression, outcome->proviso,
                                       wording.usual_cause),
                   .axis = axis};
  };
  // A part is a second guess, and must not cost another pass.
  const SliceOrderSearch search(failure.actual, failure.expected, axis, failure.noise,
                                failure.summary.diagnosis.worst.front().index, failure.is_a_part);
  if (const std::optional<OrderRule> rule = search.best_rule()) {
    const std::vector<int64_t> order = rule->order(rule->period());
    const Wording wording = rule->form == Form::kThirds ? wording_of(order, axis, true)
                                                        : wording_of(*rule, search.expected(), failure.shape(), axis);
    if (auto found = confirm(order, {.rival_guesses = static_cast<double>(search.rule_count())}, wording)) return found;
  }

  const int64_t slice = element_count(failure.shape()) / failure.shape()[axis];
  for (const bool is_one_to_one : {true, false}) {
    if (!is_one_to_one && slice < kLeastSliceToRepeat) break;
    const auto order = is_one_to_one ? search.one_to_one() : search.with_repeats();
    const int64_t moved = order ? count_moved(*order) : 0;
    if (moved < 2) continue;
    const auto witnesses = static_cast<double>(std::min(moved * slice, failure.report.mismatches));
    const double bits = std::log2(order->size()) * static_cast<double>(moved) / witnesses;
    if (auto found = confirm(*order, {.bits_per_element = bits}, wording_of(*order, axis, is_one_to_one))) return found;
  }
  return {};
}

}  // namespace

std::optional<Pattern> find_reordered(const SampledFailure& failure) {
  // Two values that are each other's are too likely an accident.
  if (failure.report.mismatches < 2 || failure.report.elements == 2) return {};
  // Slices that trade places give several wrong values, so the search and its memory are spared.
  if (failure.summary.one_wrong_value) return {};
  if (is_large_and_only_noisy(failure.report)) return {};
  for (int axis = 0; axis < failure.shape().size(); ++axis) {
    if (failure.summary.axes[axis].first == failure.summary.axes[axis].last) continue;
    if (auto found = find_order_along(failure, axis)) return found;
  }
  return {};
}

}  // namespace tolera::diagnosis
