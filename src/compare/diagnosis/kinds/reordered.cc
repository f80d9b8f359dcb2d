#include <fmt/ranges.h>

#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/diagnosis/slice_order.h"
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

// The shape with one axis cut into several, and the number of the first of `parts`.
std::pair<std::string, int> split_shape(const Dims& shape, int axis, const OrderRule& rule) {
  std::vector<int64_t> sizes(shape.begin(), shape.begin() + axis);
  if (shape[axis] > rule.period()) sizes.push_back(shape[axis] / rule.period());
  const auto outer = static_cast<int>(sizes.size());
  sizes.push_back(rule.outer);
  if (rule.form == Form::kSwap) sizes.push_back(rule.inner);
  if (rule.block > 1) sizes.push_back(rule.block);
  sizes.insert(sizes.end(), shape.begin() + axis + 1, shape.end());
  return {fmt::format("expected.reshape({})", fmt::join(sizes, ", ")), outer};
}

Wording wording_of(const OrderRule& rule, const SliceOrder& slices, const Dims& shape, int axis) {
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
  const auto [split, outer] = split_shape(shape, axis, rule);
  const std::string back = fmt::format(".reshape({})", fmt::join(shape, ", "));
  if (rule.form == Form::kFlip) {
    return {reordered, fmt::format("flip({}, {}){}", split, outer, back), "parts or lanes that are packed in reverse"};
  }
  const std::string expression = fmt::format("{}.swapaxes({}, {}){}", split, outer, outer + 1, back);
  if (slices.are_copies(false, 0, rule.block)) {
    return {fmt::format("axis {} is tiled where expected is repeated", axis), expression, "grouped heads"};
  }
  if (slices.are_copies(false, 0, rule.inner * rule.block)) {
    return {fmt::format("axis {} is repeated where expected is tiled", axis), expression, "grouped heads"};
  }
  const bool interleaves = rule.block == 1 && std::min(rule.outer, rule.inner) == 2;
  return {reordered, expression,
          interleaves ? "halves against interleaved pairs, as in Q and K for RoPE"
                      : "heads or fused parts that are split another way"};
}

Wording wording_of(const std::vector<int64_t>& order, int axis, bool is_one_to_one) {
  std::vector<std::string> runs;
  for (size_t begin = 0, end = 0; begin < order.size() && runs.size() <= kMostShownRuns; begin = end) {
    for (end = begin + 1; end < order.size() && order[end] == order[end - 1] + 1;) ++end;
    runs.push_back(end - begin == 1 ? fmt::format("{}", order[begin])
                                    : fmt::format("{}:{}", order[begin], order[end - 1] + 1));
  }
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

class OrderSearch {
 public:
  OrderSearch(const SampledFailure& failure, int axis)
      : failure_(failure), axis_(axis), slices_(failure_, axis, failure.summary.diagnosis.worst.front().index) {}

  std::optional<Pattern> by_rule() const {
    const auto found = slices_.best_rule();
    if (!found) return {};
    const OrderRule& rule = found->first;
    std::vector<int64_t> order(rule.period());
    for (int64_t i = 0; i < rule.period(); ++i) order[i] = rule.source_of(i);
    const Wording wording = rule.form == Form::kThirds ? wording_of(order, axis_, true)
                                                       : wording_of(rule, slices_, failure_.shape(), axis_);
    return confirm(order, {.rival_guesses = found->second}, wording);
  }

  std::optional<Pattern> by_matching() const {
    const std::optional<std::vector<int64_t>> order = slices_.nearest_slices();
    if (!order) return {};
    const int64_t count = std::ssize(*order);
    int64_t moved = 0;
    bool moves_filler = false;
    std::vector<bool> is_used(count);
    for (int64_t i = 0; i < count; ++i) {
      is_used[(*order)[i]] = true;
      if ((*order)[i] == i) continue;
      ++moved;
      moves_filler = moves_filler || slices_.is_flat_in_actual(i);
    }
    const bool is_one_to_one = std::count(is_used.begin(), is_used.end(), true) == count;
    const int64_t slice = element_count(failure_.shape()) / failure_.shape()[axis_];
    // Unwritten slices are no copies of a slice of zeros that expected happens to have.
    if (moved < 2 || (!is_one_to_one && (moves_filler || slice < kLeastSliceToRepeat))) return {};
    const auto witnesses = static_cast<double>(std::min(moved * slice, failure_.report.mismatches));
    const DegreesOfFreedom freedom{.bits_per_element = std::log2(count) * static_cast<double>(moved) / witnesses};
    return confirm(*order, freedom, wording_of(*order, axis_, is_one_to_one));
  }

 private:
  std::optional<Pattern> confirm(const std::vector<int64_t>& order, const DegreesOfFreedom& freedom,
                                 const Wording& wording) const {
    const TakenReader guess(failure_.expected, axis_, order);
    const auto outcome =
        MoveTrial(failure_).confirm({guess, failure_.actual, &failure_.expected}, indices_of(failure_.listed), freedom);
    if (!outcome) return {};
    return Pattern{.kind = "reordered",
                   .text = fmt::format("{}: actual is {}{} ({}?)", wording.what, wording.expression, outcome->proviso,
                                       wording.usual_cause),
                   .axis = axis_};
  }

  const SampledFailure& failure_;
  int axis_;
  SliceOrder slices_;
};

}  // namespace

std::optional<Pattern> find_reordered(const SampledFailure& failure) {
  // Two values that are each other's are too likely an accident.
  if (failure.report.mismatches < 2 || failure.report.elements == 2) return {};
  // Slices that trade places give several wrong values, so the search and its memory are spared.
  if (failure.summary.one_wrong_value) return {};
  if (is_large_and_only_noisy(failure.report)) return {};
  for (int axis = 0; axis < failure.shape().size(); ++axis) {
    if (failure.summary.axes[axis].first == failure.summary.axes[axis].last) continue;
    const OrderSearch search(failure, axis);
    if (auto found = search.by_rule()) return found;
    if (auto found = search.by_matching()) return found;
  }
  return {};
}

}  // namespace tolera::diagnosis
