// The scorer passes what is within the usual tolerance, unless it finds a bias, a wrong line or a lost value. Here the
// tolerance is narrowed until it leaves no room for those: `rtol` is at most an epsilon below f32, and `atol` is a
// share of the smallest run of values, and not of the average. A sum that cancels is small alone, so it passes. A row,
// a column or a piece that is small throughout holds a small run, and is left to the scorer.
#include "compare/verdict/quick_pass.h"

#include <algorithm>
#include <atomic>

#include "compare/budget/fills.h"
#include "compare/verdict/per_thread.h"
#include "compare/verdict/usual_tolerance.h"
#include "compare/views/sample.h"
#include "core/boxes.h"
#include "cpu/comparison/run_kernels.h"
#include "cpu/comparison/tallier.h"
#include "cuda/comparison/tally.h"

namespace tolera {
namespace {

// An error that is gross beside its value may exceed the excess by a few percent.
constexpr double kShareOfAtol = 0.9;
// Of a value, this is less than the noise that a long sum may have in f32 and wider.
constexpr double kEpsilonsOfWideNoise = 4;
// It is far below the noise of 16 bits, and above that of the f32 in which they are summed.
constexpr double kAtolOfNarrowNoise = 1e-5;
// The usual `atol` is so many epsilons in f32. In f64 it is far more, which would leave room for a wrong line.
constexpr double kMostEpsilonsOfAtol = 84;
// An error within `atol` can be gross only for a value that is this far below the largest.
constexpr double kTinyBesidePeak = 128;
// For the whole tensor, this is well within the margin.
constexpr double kMostRoundings = 1.25;
// In epsilons. A factor of this size is a quarter of one rounding's noise.
constexpr double kHarmlessFactor = 0.05;
constexpr double kUsualErrorOfSums = 1e-6;
// Normal values are under a 64th of their least run about once in 200.
constexpr double kTinyBesideRun = 64;
constexpr int64_t kValuesPerTinyValue = 16;
// The scorer takes an eighth of a tile as a structure of zeros, and a tile at the edge may be small.
constexpr int64_t kFewestZerosOfStructure = 64;
// Rows are read in pieces of at least this length.
constexpr int64_t kRowPiece = 4096;

// What is known of a part of the tensors.
struct QuickFindings {
  tally::Tally tally;
  tally::Runs runs;  // its least peak is 0 if the runs are needed, but cannot be measured
};

// Under --noise there is no usual tolerance. These keep each score within the limit of a line.
Criterion narrowed_tolerance(const Rule& rule) {
  const DType precision = rule.budget->traits().precision;
  const double epsilon = epsilon_of(precision);
  Criterion narrowed{.rtol = rule.criterion.rtol, .atol = rule.criterion.atol, .equal_nan = rule.criterion.equal_nan};
  if (rule.criterion.has_usual_tolerance()) {
    if (is_low_precision(precision)) narrowed.rtol = std::min(narrowed.rtol, epsilon);
    narrowed.atol = std::min(narrowed.atol, kMostEpsilonsOfAtol * epsilon);
  } else {
    narrowed.rtol = is_low_precision(precision) ? epsilon / 2 : kEpsilonsOfWideNoise * epsilon;
    narrowed.atol = is_low_precision(precision) ? kAtolOfNarrowNoise : 2 * narrowed.rtol;
  }
  return narrowed;
}

class QuickTest {
 public:
  QuickTest(const Rule& rule, const Dims& shape)
      : rule_(rule), precision_(rule.budget->traits().precision), criterion_(narrowed_tolerance(rule)) {
    atol_ = kShareOfAtol * criterion_.atol;
    criterion_.atol = INFINITY;
    const TilePlan plan = rule.budget->plan(shape);
    for (const int64_t axis : std::span(plan.order.end() - plan.line_axes, plan.order.end())) {
      if (axis != shape.size() - 1) across_.push_back(axis);
      const int64_t edge = shape[axis] % plan.extent[axis];
      has_short_lines_ |= edge > 0 && edge < tally::kRunLength;
    }
  }

  // Only a NaN or an infinity can be a mismatch.
  const Criterion& criterion() const { return criterion_; }
  // The axes along which the scorer has lines, but for the last.
  const Dims& across() const { return across_; }
  // A line of a tile at the edge may be too short to hold a run of its own.
  bool has_short_lines() const { return has_short_lines_; }

  // A clear pass is one whatever the scores, and so is a result that is rightly rounded.
  bool needs_runs(const tally::Tally& tally) const {
    if (tally.max_excess > smallest_step_of(precision_)) return true;
    if (rule_.criterion.has_usual_tolerance()) return !is_clear_pass(tally, rule_);
    return is_low_precision(precision_) && tally.max_steps > 0;
  }

  // Once this is false of a part, it is false of the whole.
  bool may_pass(const QuickFindings& found) const {
    return found.tally.mismatches == 0 &&
           found.tally.max_excess <= std::max(smallest_step_of(precision_), atol_ * found.runs.least_peak);
  }

  bool passes(const QuickFindings& found, const PairReaders& readers) const {
    const tally::Tally& tally = found.tally;
    if (!may_pass(found) || (!rule_.criterion.has_usual_tolerance() && underflows(tally))) return false;
    if (!needs_runs(tally)) return true;
    if (may_be_biased(found)) return false;
    const double most_error = kMostRoundings * rule_.budget->traits().typical_error;
    if (!rule_.criterion.has_usual_tolerance() && tally.gap_squares > most_error * most_error * tally.expected_squares)
      return false;
    const std::vector<double> sample = Sample(readers.expected, readers.expected, {}).pairs().expected;
    return tally.nonfinite == 0 && !may_have_fills(sample, static_cast<double>(tally.max_expected)) &&
           (tally.max_excess <= atol_ || !may_lose_values(sample, found));
  }

 private:
  // The smallest step, which any value may be off by here, is then more than the noise.
  bool underflows(const tally::Tally& tally) const {
    return tally.gap_squares > 0 && tally.max_expected * epsilon_of(precision_) < smallest_step_of(precision_);
  }

  // It is measured by the smallest run, so that large values cannot hide a bias of small ones.
  bool may_be_biased(const QuickFindings& found) const {
    const tally::Tally& tally = found.tally;
    const long double outward =
        std::fabs(tally.products - tally.expected_squares) + kUsualErrorOfSums * tally.expected_squares;
    const long double squares = std::pow(found.runs.least_peak, 2.0L) * tally.elements;
    return is_low_precision(precision_) && outward > kHarmlessFactor * epsilon_of(precision_) * squares;
  }

  // Fills would make every run look large.
  static bool may_have_fills(const std::vector<double>& sample, double peak) {
    const auto has_value = [&](double over, double under) {
      return std::ranges::any_of(sample,
                                 [&](double value) { return std::fabs(value) > over && std::fabs(value) < under; });
    };
    const double first = peak / kGapBelowFills, second = first / kGapBelowFills, third = second / kGapBelowFills;
    return !has_value(second, first) || (!has_value(third, second) && has_value(-1, third));
  }

  // Beyond `atol` itself, zeros, whole numbers and values that are mostly tiny have rules of their own.
  static bool may_lose_values(const std::vector<double>& sample, const QuickFindings& found) {
    const auto is_tiny = [&](double value) { return std::fabs(value) * kTinyBesideRun < found.runs.least_peak; };
    return found.runs.zeros >= std::min(kFewestZerosOfStructure, found.tally.elements / kValuesPerTinyValue) ||
           std::ranges::count_if(sample, is_tiny) * kValuesPerTinyValue > std::ssize(sample) ||
           std::ranges::all_of(sample, [](double value) { return value == std::round(value); });
  }

  const Rule& rule_;
  DType precision_;
  Criterion criterion_;
  double atol_ = 0;
  Dims across_;
  bool has_short_lines_ = false;
};

double tiny_for(const tally::Tally& tally) { return static_cast<double>(tally.max_expected) / kTinyBesidePeak; }

// Expected's runs of zeros are left out, so where it may have one, actual's run stands in.
tally::Runs runs_of_pair(const auto& of_expected, const auto& of_actual) {
  tally::Runs runs = of_expected();
  if (runs.zeros > 0) runs.merge({of_actual().least_peak});
  return runs;
}

// The usual tolerance is a share of the root mean square of each tile, which a sparse one has far below its runs'
// peaks.
void hold_to_average(QuickFindings& found) {
  const tally::Tally& tally = found.tally;
  if (tally.expected_squares > 0)
    found.runs.merge({static_cast<double>(std::sqrt(tally.expected_squares / tally.elements))});
}

// A box at the edge borrows from the one before it.
Box with_whole_runs(Box box, const Dims& shape, Dims axes) {
  axes.push_back(shape.size() - 1);
  for (const int64_t axis : axes) {
    const int64_t missing = std::max<int64_t>(std::min(tally::kRunLength, shape[axis]) - box.extent[axis], 0);
    box.origin[axis] -= missing;
    box.extent[axis] += missing;
  }
  return box;
}

}  // namespace

bool has_quick_pass(const Rule& rule, const CompareOptions& options) {
  return rule.criterion.has_usual_tolerance() ||
         (rule.criterion.kind == Criterion::Kind::kNoise && (options.noise || options.baseline) &&
          options.slack.value_or(1) >= 1 && size_of(rule.budget->traits().precision) > 1);
}

std::optional<tally::Tally> quick_pass(const PairReaders& readers, const Rule& rule) {
  const Dims& shape = readers.shape();
  const QuickTest test(rule, shape);
  const Layout &actual = readers.actual.layout(), &expected = readers.expected.layout();
  const bool has_runs = cpu::can_measure_runs(actual) && cpu::can_measure_runs(expected) && !test.has_short_lines();
  Dims tile = Dims::filled(shape.size(), 1);
  for (const int64_t axis : test.across()) tile[axis] = std::min(tally::kRunLength, shape[axis]);
  if (has_runs) tile.back() = std::min(kRowPiece, shape.back());
  const Scan scan(readers.actual, readers.expected, has_runs ? std::optional(tile) : std::nullopt);

  std::vector<QuickFindings> chunks(scan.chunk_count());
  PerThread<cpu::Tallier> talliers;
  std::atomic<bool> is_in_doubt = false;
  const auto work = [&](Scan::Cursor& cursor) {
    cpu::Tallier& tallier = talliers.own(actual.dtype, expected.dtype, shape, test.criterion(), tally::Detail::kVerdict,
                                         rule.criterion.has_usual_tolerance());
    Scratch scratch;
    const auto runs_in = [&](const TensorReader& reader, const View& view, double tiny) {
      const Box box = with_whole_runs(cursor.box(), shape, test.across());
      return cpu::measure_runs(box.extent == view.shape ? view : reader.read(box, scratch), test.across(), tiny);
    };
    while (!is_in_doubt && cursor.next_chunk()) {
      QuickFindings& chunk = chunks[cursor.chunk()];
      while (!is_in_doubt && cursor.next_box()) {
        tallier.add(cursor.actual(), cursor.expected(), cursor.box().origin);
        QuickFindings box{tallier.take()};
        if (box.tally.gap_squares > 0 && test.needs_runs(box.tally)) {
          const double tiny = tiny_for(box.tally);
          box.runs = !has_runs ? tally::Runs{0}
                               : runs_of_pair([&] { return runs_in(readers.expected, cursor.expected(), tiny); },
                                              [&] { return runs_in(readers.actual, cursor.actual(), tiny); });
        }
        hold_to_average(box);
        chunk.tally.merge(box.tally);
        chunk.runs.merge(box.runs);
        if (!test.may_pass(chunk)) is_in_doubt = true;
      }
    }
  };
  scan.share(work, readers.progress);

  QuickFindings found;
  for (const QuickFindings& chunk : chunks) {
    found.tally.merge(chunk.tally);
    found.runs.merge(chunk.runs);
  }
  return !is_in_doubt && test.passes(found, readers) ? std::optional(found.tally) : std::nullopt;
}

std::optional<tally::Tally> quick_pass(const GpuView& actual, const GpuView& expected, const PairReaders& readers,
                                       const Rule& rule) {
  const QuickTest test(rule, readers.shape());
  QuickFindings found{cuda::tally_pair(actual, expected, test.criterion())};
  if (test.needs_runs(found.tally)) {
    const Dims& shape = readers.shape();
    const bool has_runs = kFloats.contains(actual.view.dtype) && kFloats.contains(expected.view.dtype) &&
                          !shape.empty() && !test.has_short_lines();
    const double tiny = tiny_for(found.tally);
    found.runs = !has_runs ? tally::Runs{0}
                           : runs_of_pair([&] { return cuda::measure_runs(expected, test.across(), tiny); },
                                          [&] { return cuda::measure_runs(actual, test.across(), tiny); });
  }
  hold_to_average(found);
  return test.passes(found, readers) ? std::optional(found.tally) : std::nullopt;
}

}  // namespace tolera
