#include "compare/run/first_jump.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "compare/budget/rounding_budgets.h"
#include "compare/diagnosis/claims.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"
#include "core/layout.h"

namespace tolera {
namespace {

constexpr int64_t kSampleRows = 128;
constexpr int64_t kSampleElements = 1 << 17;

// How many times the errors before it a jump is. From one module of a right model to the next, the median row's error
// grows by less than the first. Single rows are more erratic.
constexpr double kMedianJump = 3;
constexpr double kWorstRowJump = 8;
// So many times a jump's threshold, it is no echo of an earlier one.
constexpr double kLargeJump = 10;

// The rel_l2 of a product in tf32, or of a result that has lost half of its digits.
constexpr double kMostRoundingInF32 = 1e-3;

struct Candidate {
  const TensorReport* tensor = nullptr;
  double jump = 0;  // in units of the threshold

  // Equal errors are one tensor under two names, and the inner module, with the longer name, ran first.
  void offer(const TensorReport& other, double other_jump) {
    if (other_jump == 0) return;
    if (tensor != nullptr && std::pair(other_jump, other.name.size()) <= std::pair(jump, tensor->name.size())) return;
    *this = {&other, other_jump};
  }
};

RowErrors errors_of(const TensorReport& tensor) {
  const double whole = tensor.figures.rel_l2.value_or(0);
  return tensor.row_errors.value_or(RowErrors{whole, whole});
}

// The errors that failing tensors have had so far.
class Bar {
 public:
  void raise_to(const TensorReport& tensor) {
    ++depth_;
    // A tolerance that the user gives may pass any error.
    if (tensor.status != TensorReport::Status::kDifferent && !tensor.noise) return;
    const RowErrors own = errors_of(tensor);
    level_ = {std::max(level_.median, own.median), std::max(level_.worst, own.worst)};
    has_nonfinite_ |= tensor.nonfinite_mismatches > 0;
  }

  // 0 unless it is a jump.
  double jump_of(const TensorReport& tensor) const {
    if (tensor.status != TensorReport::Status::kDifferent) return 0;
    const std::optional<DType> coarser = coarser_float(tensor.actual->dtype, tensor.expected->dtype);
    // One rounding is a quarter of an epsilon, and those of the tensors before add up like a random walk.
    const double epsilons = std::max(std::sqrt(depth_) / 4, coarser ? roundings_of(*coarser) : 1);
    const double rounding = coarser ? epsilons * epsilon_of(*coarser) : 0x1p-64;
    const RowErrors own = errors_of(tensor);
    const double jump = std::max(own.median / std::max(level_.median, rounding) / kMedianJump,
                                 own.worst / std::max(level_.worst, rounding) / kWorstRowJump);
    if (is_new_nonfinite(tensor)) return std::max(jump, kLargeJump);
    return jump > 1 ? jump : 0;
  }

  // The first NaN outweighs only small jumps: a large error often ends in an overflow.
  bool is_new_nonfinite(const TensorReport& tensor) const { return tensor.nonfinite_mismatches > 0 && !has_nonfinite_; }

 private:
  int64_t depth_ = 0;
  RowErrors level_;
  bool has_nonfinite_ = false;
};

Candidate largest_jump(std::span<const TensorReport> tensors, const Sequence::Stage& stage, const Bar& bar) {
  Candidate suspect;
  for (const size_t number : stage) suspect.offer(tensors[number], bar.jump_of(tensors[number]));
  return suspect;
}

// A stack's suspect, and whether anything came before it. One in the first stage may have been handed its error.
struct Finding {
  Candidate suspect;
  bool is_inside = false;
};

Finding follow_jumps(std::span<const TensorReport> tensors, const Sequence::Stack& stack, Bar& overall) {
  // Nothing is known of what went into the first stage, but for the error of the best of its tensors.
  const auto by_error = [&](size_t a, size_t b) {
    return std::pair(!tensors[a].ok, errors_of(tensors[a]).median) <
           std::pair(!tensors[b].ok, errors_of(tensors[b]).median);
  };
  Bar bar;
  bar.raise_to(tensors[*std::min_element(stack.front().begin(), stack.front().end(), by_error)]);

  Finding finding;
  for (const Sequence::Stage& stage : stack) {
    const Candidate next = largest_jump(tensors, stage, bar);
    const bool is_mere_overflow =
        next.tensor && bar.is_new_nonfinite(*next.tensor) && finding.suspect.jump >= kLargeJump;
    if (next.tensor && !is_mere_overflow && next.jump >= std::min(finding.suspect.jump, kLargeJump)) {
      finding = {next, &stage != stack.data()};
    }
    for (const size_t number : stage) {
      bar.raise_to(tensors[number]);
      overall.raise_to(tensors[number]);
    }
  }
  return finding;
}

Candidate worst_failure(std::span<const TensorReport> tensors, const Sequence::Stage& stage) {
  Candidate suspect;
  for (const size_t number : stage) {
    const TensorReport& tensor = tensors[number];
    if (tensor.ok) continue;
    const bool is_measured = tensor.noise && tensor.nonfinite_mismatches == 0;
    suspect.offer(tensor, is_measured ? 1 + tensor.noise->whole : INFINITY);
  }
  return suspect;
}

Finding follow_failures(std::span<const TensorReport> tensors, const Sequence::Stack& stack) {
  for (const Sequence::Stage& stage : stack) {
    if (const Candidate suspect = worst_failure(tensors, stage); suspect.tensor)
      return {suspect, &stage != stack.data()};
  }
  return {};
}

Finding find_start(std::span<const TensorReport> tensors, const Sequence& sequence, bool first_failure_counts) {
  Bar overall;
  Finding best;
  for (const Sequence::Stack& stack : sequence.stacks) {
    const Finding own = first_failure_counts ? follow_failures(tensors, stack) : follow_jumps(tensors, stack, overall);
    if (std::pair(own.is_inside, own.suspect.jump) > std::pair(best.is_inside, best.suspect.jump)) best = own;
  }
  // If all of the first block fails, it may have been handed its error by something that lies in no block.
  const auto fails = [&](size_t number) { return !tensors[number].ok; };
  const auto starts_wrong = [&](const Sequence::Stack& stack) { return std::ranges::all_of(stack.front(), fails); };
  if (first_failure_counts && !best.is_inside && std::ranges::any_of(sequence.unplaced, fails) &&
      std::ranges::any_of(sequence.stacks, starts_wrong)) {
    return {};
  }
  // What lies in no block may come before them or after. It is blamed only if they are all sound.
  if (best.suspect.tensor == nullptr) {
    best.suspect = first_failure_counts ? worst_failure(tensors, sequence.unplaced)
                                        : largest_jump(tensors, sequence.unplaced, overall);
  }
  return best;
}

}  // namespace

RowErrors measure_row_errors(const PairReaders& readers, const Dims& worst_index) {
  const RowGrid grid = RowGrid::for_statistics(readers.shape());
  std::vector<Stretch> stretches = grid.sample(kSampleRows, kSampleElements);
  stretches.push_back(grid.at(grid.row_of(offset_of(worst_index, dense_strides(readers.shape())))));

  std::vector<double> errors;
  std::vector<double> sizes;
  RowReader reader(readers);
  for (const Stretch& stretch : stretches) {
    const cpu::RowValues row = reader.read(stretch);
    double error = 0, size = 0, count = 0;
    for (int64_t i = 0; i < row.size; ++i) {
      const double gap = row.actual[i] - row.expected[i];
      if (!std::isfinite(gap) || (row.kept != nullptr && row.kept[i] == 0)) continue;
      error += gap * gap;
      size += row.expected[i] * row.expected[i];
      count += 1;
    }
    if (error + size == 0 || !std::isfinite(error + size)) continue;
    errors.push_back(std::sqrt(error / count));
    sizes.push_back(std::sqrt(size / count));
  }
  if (errors.empty()) return {};
  // A row near zero has a large relative error that means nothing.
  const double least_size = lower_median_of(sizes);
  for (size_t i = 0; i < errors.size(); ++i) errors[i] /= std::max({sizes[i], least_size, errors[i] * 0x1p-64});
  return {lower_median_of(errors), std::ranges::max(errors)};
}

bool allows_for_earlier_steps(const TensorReport& tensor) {
  return tensor.criterion.kind == Criterion::Kind::kEncoding || (tensor.noise && tensor.noise->baseline_rel_l2);
}

bool may_be_rounding(const TensorReport& tensor) {
  const Figures& figures = tensor.figures;
  if (!tensor.noise || tensor.departure || tensor.nonfinite_mismatches > 0 || !tensor.diagnosis.patterns.empty() ||
      !figures.max_abs)
    return false;
  const double size = std::max(std::abs(complex_of(figures.max_abs->at.expected)), *figures.expected_rms);
  const DType precision = tensor.noise->precision;
  const double most =
      std::min(BaselineBudget::most_rounding_error(precision), is_low_precision(precision) ? 1 : kMostRoundingInF32);
  const auto is_of_one_value = [](const Gate& gate) { return gate.name == "lost_value"; };
  return figures.rel_l2 <= most && std::ranges::none_of(tensor.gates, is_of_one_value) &&
         2 * to_double(figures.max_abs->value) <= size;
}

std::optional<std::string> find_first_jump(std::span<const TensorReport> tensors, const Sequence& sequence) {
  if (sequence.flat().size() < 2 || sequence.order == Order::kNone) return std::nullopt;
  const Finding by_failure = find_start(tensors, sequence, true);
  const TensorReport* start = by_failure.suspect.tensor;
  if (std::ranges::none_of(tensors, allows_for_earlier_steps)) {
    // Rounding alone piles up beyond the noise of one step, so the first failure counts only if it is no rounding.
    const bool is_chosen = start != nullptr && start->noise && !start->criterion.has_usual_tolerance();
    const bool has_cause =
        start != nullptr && start->noise && by_failure.is_inside && diagnosis::has_cause(start->diagnosis);
    const TensorReport* const jump = find_start(tensors, sequence, false).suspect.tensor;
    if (is_chosen ? may_be_rounding(*start) : jump != nullptr || !has_cause) start = jump;
  }
  return start != nullptr ? std::optional(start->name) : std::nullopt;
}

}  // namespace tolera
