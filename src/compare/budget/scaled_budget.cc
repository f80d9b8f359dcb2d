#include "compare/budget/scaled_budget.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compare/budget/outlier_rows.h"
#include "core/layout.h"
#include "core/wide_vectors.h"

namespace tolera {
namespace {

constexpr double kNoisesPerStep = 2 * std::numbers::sqrt3;

// Rounding to nearest is at worst sqrt(3) times its usual noise, whatever the values.
constexpr ErrorBudget::Margins kMarginsOfNearest{.whole = 1.8, .block = 1, .dependence = 1, .bias = 0.1};
// GPTQ piles the errors of a row onto its least important columns, and clipping shrinks the values.
constexpr ErrorBudget::Margins kMarginsOfMoved{.whole = 3.6, .block = 2.2, .dependence = 10, .bias = 0.4};
// The error of a factor is that of a whole line.
constexpr ErrorBudget::Margins kMarginsOfFactors{.whole = 2, .block = 3, .dependence = 1, .bias = 0};

// In steps. Writers differ in the scale that they choose, so the nearest level may be more than half a step away, and
// they cut off up to a whole step of a group's largest values.
constexpr double kMostRounding = 0.75;
constexpr double kMostClipping = 1.15;

// Calibration may leave a group so much smaller or larger. A lost group has -1, and one with a doubled scale +1.
constexpr double kMostShrinkage = 0.75;
constexpr double kMostGrowth = 0.4;
// Beyond that, the errors of a calibrated group may add up by so many standard errors.
constexpr double kStandardErrorsOfGroup = 6;

// A writer that leaves one level unused has wider steps.
constexpr double kMostGrowthOfSpan = 0.25;
// A group may have this many times the error of rounding, or of its row if that is more.
constexpr double kMostErrorOfGroup = 3;
// In steps, the mean size of the groups' mean errors, which is 1 after a wrong zero point, or 0.7 between two
// encodings.
constexpr double kMostUsualOffset = 0.35;
constexpr double kLeastGroupOfUsualOffset = 16;

// A wrong column stands out in narrow tiles, but files are read fastest if a few tiles span the rows.
constexpr int64_t kLeastWidthOfTile = 256;
constexpr int64_t kTilesInRow = 8;

constexpr int64_t kLeastRowsToSpareOne = 4;

// A writer's least scale is an absolute size, so it counts only for values that are this small beside their tile's.
constexpr double kShareOfDeadValues = 0x1p-10;

ErrorBudget::Traits scaled_traits(std::span<const Encoding* const> encodings, bool truth_is_actual,
                                  const Calibration& calibration) {
  ErrorBudget::Traits traits{.name = "the noise of the factors",
                             .precision = DType::kF32,
                             .margins = kMarginsOfFactors,
                             .bias = ErrorBudget::Bias::kIsExpected,
                             .typical_error = calibration.noise_of_factors,
                             .is_by_stored_values = true,
                             .truth_is_actual = truth_is_actual};
  if (encodings.empty()) return traits;
  traits.name = "the noise of " + std::string(encodings.front()->name);
  traits.margins = calibration.has_moved_values ? kMarginsOfMoved : kMarginsOfNearest;
  traits.bias = ErrorBudget::Bias::kFails;
  for (const Encoding* encoding : encodings) {
    traits.typical_error = std::hypot(traits.typical_error, encoding->typical_error);
  }
  // Scales of least squares shrink the values by the square of their error, and so does noise in the truth.
  traits.margins.bias += traits.typical_error;
  traits.judges_groups = true;
  traits.has_moved_values = calibration.has_moved_values;
  traits.holds_to_nearest = !calibration.has_moved_values && std::ranges::any_of(encodings, may_be_calibrated);
  return traits;
}

// A wrong row or column is no sign of calibration, so the values that are off in those do not count as moved.
double moved_in_worst_lines(const Tile& tile) {
  const int64_t width = tile.shape.extent[2];
  std::vector<float> columns(width);
  float most_in_row = 0;
  for (int64_t first = 0; first < tile.shape.size(); first += tile.shape.pitch) {
    const float* const errors = tile.error + first;
    const float* const owns = tile.own + first;
    float* const in_columns = columns.data();
    float in_row = 0;
#pragma omp simd reduction(+ : in_row)
    for (int64_t i = 0; i < width; ++i) {
      const float moved = std::fabs(errors[i]) > static_cast<float>(kMostRounding * kNoisesPerStep) * owns[i] ? 1 : 0;
      in_row += moved;
      in_columns[i] += moved;
    }
    most_in_row = std::max(most_in_row, in_row);
  }
  return std::ranges::max(columns) + (tile.shape.rows() < kLeastRowsToSpareOne ? 0 : most_in_row);
}

}  // namespace

bool may_be_calibrated(const Encoding* encoding) {
  return encoding != nullptr && encoding->scaled != nullptr && encoding->scaled->may_be_calibrated;
}

ScaledBudget::ScaledBudget(std::span<const Encoding* const> encodings, const Dims& shape, const TensorSource& truth,
                           bool truth_is_actual, double truth_epsilon, const Calibration& calibration)
    : ErrorBudget(scaled_traits(encodings, truth_is_actual, calibration)),
      shape_(shape),
      has_moved_values_(calibration.has_moved_values),
      noise_of_factors_(calibration.noise_of_factors),
      relative_variance_(variance_of_step(truth_epsilon) + std::pow(calibration.noise_of_factors, 2)),
      least_step_(calibration.least_step) {
  std::vector<ScaleGroups*> groups;
  for (const Encoding* encoding : encodings) {
    Side& side = sides_.emplace_back(*encoding, shape, truth);
    relative_variance_ += std::pow(side.steps.relative_noise, 2);
    groups.push_back(&side.groups);
  }
  // A row that calibration has moved is judged as a whole.
  const int64_t width = shape.empty() ? 1 : std::max(kLeastWidthOfTile, ceil_div(shape.back(), kTilesInRow));
  plan_ = ScaleGroups::plan_for(groups, shape, has_moved_values_ ? INT32_MAX : width);
}

Estimate ScaledBudget::estimate(Tile& tile, tally::Scores& scores) const {
  const int64_t size = tile.shape.size();
  const auto relative = static_cast<float>(relative_variance_);
  const double least_noise = std::clamp(least_step_ * tile.scale, cpu::kLeastTileNoise, cpu::kLargestTileError);
  const auto least = static_cast<float>(least_noise * least_noise);
  cpu::group_kernels().start_variances(tile.truth, size, relative, least, tile.own);

  GroupsInTile groups;
  std::vector<GroupNoise> noise;
  // The coarser side comes last, and its groups are judged.
  for (int64_t i = std::ssize(sides_) - 1; i >= 0; --i) {
    groups = sides_[i].groups.in(tile);
    noise = add_variances(sides_[i], groups, tile);
  }
  cpu::group_kernels().take_roots(tile.own, size);
  if (sides_.empty()) return {};
  if (has_moved_values_) scores.moved += allow_outlier_rows(tile);
  return judge_groups(groups, noise, tile, scores);
}

std::vector<ScaledBudget::GroupNoise> ScaledBudget::add_variances(const Side& side, const GroupsInTile& groups,
                                                                  Tile& tile) const {
  const Steps& steps = side.steps;
  const auto in_tile = [&](double size) { return std::min(size * tile.scale, cpu::kLargestTileError); };
  const double least =
      std::max(in_tile(steps.least), std::min(in_tile(steps.least_by_writer), kShareOfDeadValues * tile.peak));
  double of_global = 0, usual_peak = 0;
  if (steps.of_peak_per_global > 0) {
    of_global = in_tile(steps.of_peak_per_global * side.groups.survey().peak);
    usual_peak = in_tile(3 * side.groups.survey().rms);
  }

  std::vector<GroupNoise> noise;
  noise.reserve(groups.count);
  for (const ValueRange& range : side.groups.ranges_in(tile, groups)) {
    const double peak = range.peak(), most = steps.most_share_of_peak * std::max(peak, usual_peak);
    const double of_peak = in_tile(steps.of_peak) + (most > 0 ? std::min(of_global, most) : of_global);
    const double span = (steps.has_offset ? double{range.highest} - range.lowest : 2 * peak) + of_peak;
    // Where the scale is coarser than the values, all of them may be as far off as the largest.
    const bool is_lost = of_peak >= peak;
    const double step = std::max({steps.per_span * span, least, is_lost ? of_peak : 0});
    const bool has_span = steps.is_even && step == steps.per_span * span && of_peak < kShareOfDeadValues * peak;
    noise.push_back({static_cast<float>(peak), has_span ? static_cast<float>(span) : 0, static_cast<float>(step),
                     is_lost ? 0 : static_cast<float>(variance_of_step(of_peak / peak))});
  }
  std::vector<float> buffers[2];
  float* const variances = groups.arranged(tile.own, tile.shape, buffers[0]);
  cpu::group_kernels().add_variances(groups.runs, groups.arranged(tile.truth, tile.shape, buffers[1]), noise.data(),
                                     static_cast<float>(steps.per_value), variances);
  groups.put_back(variances, tile.shape, tile.own);
  return noise;
}

std::vector<ScaledBudget::GroupSums> ScaledBudget::sum_groups(const GroupsInTile& groups,
                                                              std::span<const GroupNoise> noise, const Tile& tile) {
  std::vector<GroupSums> all(groups.count);
  constexpr cpu::MostErrors kMost{static_cast<float>(kMostRounding * kNoisesPerStep),
                                  static_cast<float>(kMostClipping * kNoisesPerStep)};
  std::vector<float> buffers[3];
  cpu::group_kernels().add_sums(groups.runs, groups.arranged(tile.truth, tile.shape, buffers[0]),
                                groups.arranged(tile.error, tile.shape, buffers[1]),
                                groups.arranged(tile.own, tile.shape, buffers[2]), noise.data(), kMost, all.data());
  return all;
}

// Its functions choose between values and never branch, so that a loop over the groups is a vector loop.
struct ScaledBudget::GroupRules {
  struct Score {
    double score;
    double limit;
  };

  double sides;
  double clipping;
  double per_value;
  double noise_of_factors;

  // The score is how far the factor between a group and its truth is from 1.
  Score scale_of(const GroupSums& sums, bool has_moved_values) const {
    const double truth = sums.truth, change = sums.products / truth;
    double limit = kMostRounding * kNoisesPerStep * sums.reach / truth;
    // A search for the scale of least error clips a little, and leaves no other trace.
    const double if_clipped = larger(limit, smaller(limit * (kMostClipping / kMostRounding), kMostGrowth)) + clipping;
    // One column may decide a group's factor, and all of that column has the same error.
    limit = (change < 0 ? if_clipped : limit) + kStandardErrorsOfGroup / 2 * noise_of_factors;
    if (has_moved_values) {
      const double others = larger(sums.error_squares - change * sums.products, 0) / sums.count;
      const double by_chance = kStandardErrorsOfGroup * std::sqrt(others / truth);
      limit = larger(change < 0 ? kMostShrinkage : kMostGrowth, smaller(by_chance, kMostErrorOfGroup * limit));
    }
    return {truth == 0 ? 0 : std::fabs(change), truth == 0 ? 1 : limit};
  }

  // With two or three bits, rounding itself can give a group almost any factor. Its levels still span its values.
  Score span_of(const GroupSums& sums, const GroupNoise& noise, bool has_moved_values) const {
    const double span = noise.span, truth = sums.truth, change = (double{sums.highest} - sums.lowest) / span - 1;
    // GPTQ may choose the scales after it has moved the values.
    const double growth = has_moved_values ? 0 : larger(change, 0);
    const double counts = (sides > 1 ? 0 : 1) * smaller(span, truth);
    return {counts == 0 ? 0 : (change == -1 ? 1 : growth),
            change == -1 ? kMostShrinkage : kMostGrowthOfSpan + kStandardErrorsOfGroup * noise_of_factors};
  }

  // The score is the group's mean error, in steps.
  Score offset_of(const GroupSums& sums, bool has_moved_values) const {
    // Equal values may all be rounded by half a step, and one may be clipped.
    double limit = 0.5 * std::sqrt(sides) + static_cast<float>(kMostClipping) / std::sqrt(sums.count);
    if (has_moved_values) {
      const double step = kNoisesPerStep * sums.noises / sums.count, mean = double{sums.errors} / sums.count;
      const double variance = larger(sums.error_squares / sums.count - mean * mean, 0);
      limit = larger(limit, kStandardErrorsOfGroup * std::sqrt(variance / sums.count) / step);
    }
    return {std::fabs(sums.errors) / (kNoisesPerStep * sums.noises), limit};
  }

  // Errors cancel only where the values are spread over the steps. They do not for the largest value, for those that
  // are rounded to zero, and where most are about as large.
  double bias_of(const GroupSums& sums, const GroupNoise& noise) const {
    const double peak = noise.peak, usual = sums.noises / sums.count;
    const double at_peak = larger(usual, per_value / kNoisesPerStep * peak);
    const double if_spread = larger(sums.lost, 0) / (usual * usual) + smaller(peak / at_peak, sums.sizes);
    const double if_alike = std::numbers::sqrt3 * sums.sizes;
    return are_alike(sums, noise) ? if_alike : if_spread;
  }

  static bool are_alike(const GroupSums& sums, const GroupNoise& noise) {
    return 2 * sums.truth > double{sums.count} * noise.peak * noise.peak;
  }
  static double larger(double a, double b) { return a > b ? a : b; }
  static double smaller(double a, double b) { return a < b ? a : b; }
};

// Of each group.
struct ScaledBudget::GroupScores {
  double scale, scale_limit, span, span_limit, offset, offset_limit, bias;
  double full_bias;
};

std::vector<ScaledBudget::GroupScores> ScaledBudget::score_groups(std::span<const GroupSums> all,
                                                                  std::span<const GroupNoise> noise) const {
  std::vector<GroupScores> scores(all.size());
  const Steps& steps = sides_.front().steps;
  const auto score_all = [&](bool has_moved_values) {
    const GroupRules rules{static_cast<double>(sides_.size()), steps.clipping, steps.per_value, noise_of_factors_};
    const GroupSums* const sums = all.data();
    const GroupNoise* const noises = noise.data();
    GroupScores* const out = scores.data();
    for (size_t i = 0, count = all.size(); i < count; ++i) {
      const auto [scale, scale_limit] = rules.scale_of(sums[i], has_moved_values);
      const auto [span, span_limit] = rules.span_of(sums[i], noises[i], has_moved_values);
      const auto [offset, offset_limit] = rules.offset_of(sums[i], has_moved_values);
      out[i] = {scale,        scale_limit, span, span_limit, offset, offset_limit, rules.bias_of(sums[i], noises[i]),
                sums[i].sizes};
    }
  };
  with_wide_vectors([&] { has_moved_values_ ? score_all(true) : score_all(false); });
  return scores;
}

Estimate ScaledBudget::judge_groups(const GroupsInTile& groups, std::span<const GroupNoise> noise, Tile& tile,
                                    tally::Scores& scores) const {
  const std::vector<GroupSums> all = sum_groups(groups, noise, tile);
  const std::vector<GroupScores> of_groups = score_groups(all, noise);
  const auto position_of = [&](int64_t offset) {
    const int64_t unpadded = offset / tile.shape.pitch * tile.shape.extent[2] + offset % tile.shape.pitch;
    const Dims strides = dense_strides(shape_), index = unravel(unpadded, permute(tile.box.extent, plan_.order));
    return offset_of(tile.box.origin, strides) + offset_of(index, permute(strides, plan_.order));
  };
  const auto offer = [&](tally::WorstPart& worst, double score, double limit, int64_t offset) {
    if (score * worst.limit >= worst.score * limit && score > 0) worst.merge({score, limit, position_of(offset)});
    return score > limit;
  };

  enum class State : uint8_t { kUnseen, kRight, kWrong };
  std::vector<State> states(groups.count);
  double bias = 0, full_bias = 0, offsets = 0, spread_groups = 0, moved = 0;
  for (const cpu::GroupRun& run : groups.runs) {
    const int64_t group = run.group, first = groups.offset_of(run, 0);
    if (states[group] == State::kUnseen) {
      const GroupSums& sums = all[group];
      const GroupScores& own = of_groups[group];
      const bool is_scaled = offer(scores.group_scale, own.scale, own.scale_limit, first);
      const bool has_wrong_span = offer(scores.group_scale, own.span, own.span_limit, first);
      const bool is_offset = offer(scores.group_offset, own.offset, own.offset_limit, first);
      states[group] = is_scaled || has_wrong_span || is_offset ? State::kWrong : State::kRight;
      // A group that is wrong is no sign of calibration.
      if (states[group] == State::kRight) moved += sums.moved;
      bias += own.bias;
      full_bias += own.full_bias;
      if (!GroupRules::are_alike(sums, noise[group]) && sums.count >= kLeastGroupOfUsualOffset) {
        offsets += own.offset;
        ++spread_groups;
      }
    }
    for (int64_t i = 0; states[group] == State::kWrong && i < run.length; ++i) {
      tile.wrong_elements.push_back(groups.offset_of(run, i));
    }
  }
  if (!has_moved_values_ && moved > 0) scores.moved += std::llround(std::max(moved - moved_in_worst_lines(tile), 0.0));
  if (spread_groups > 0) {
    offer(scores.group_offset, offsets / spread_groups, kMostUsualOffset * (1 + 1 / std::sqrt(spread_groups)), 0);
  }
  return {.bias = full_bias > 0 ? bias / full_bias : 0};
}

}  // namespace tolera
