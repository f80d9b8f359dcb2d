#include "compare/verdict/encoding_meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/verdict/criteria.h"
#include "core/elements.h"

namespace tolera {
namespace {

// Rounding to nearest is at worst sqrt(3) times its usual noise, whatever the values.
constexpr double kLimitOfMany = 1.8;
// A lost or doubled group of a four-bit encoding is at least 4.9 times the noise, even if it has one large value only.
constexpr double kLimitOfFew = 4;
constexpr double kFew = 32;
// A codebook may lack anything near some values.
constexpr double kAllowanceOfCodebook = 1.25;
// Where both ends of a group are equally large, as with ternary weights, an encoding that lacks the top level clips
// many.
constexpr double kNoiseWithTiedEnds = 2;

// A scale that is fitted to one important value is at most 1.5 times too large, or any amount too small.
constexpr double kMostErrorOfFit = 0.7;
// Few columns are that important.
constexpr int64_t kLeastGivenUp = 2;
constexpr int64_t kGroupsPerGivenUp = 32;

// The coarsest encodings keep 0.8 of normal values. An unrelated row of one block has 0, give or take 0.06.
constexpr double kLeastCosine = 0.2;
// Values below `least_value` have at most three times the least noise.
constexpr double kSurelyEncodable = 4;

// Below this, squares lose digits in f32.
constexpr double kLeastSumInFloats = 0x1p-100;
// Faults in more places than this have no place to speak of.
constexpr size_t kMostFaults = 1 << 12;

constexpr double squared(double value) { return value * value; }

// Of an error that is spread evenly over a step.
constexpr double noise_of_step(double step) { return step * step / 12; }

double ratio_of(double errors, double noise) { return errors == 0 ? 0 : std::sqrt(errors / noise); }

// Where neither side is finite, the first pass judges.
double gap_between(double decoded, double truth) {
  if (std::isfinite(decoded) && std::isfinite(truth)) return std::fabs(decoded - truth);
  return std::isfinite(decoded) || std::isfinite(truth) ? INFINITY : 0;
}

double half_step_at(double size, const FloatFormat& format) {
  const int exponent = std::max(std::ilogb(std::min(size, format.largest)), format.min_exponent);
  return power_of_two(exponent - format.mantissa_bits - 1);
}

double cosine_of(const float* decoded, const float* truth, int64_t count) {
  double products = 0, decoded_squares = 0, true_squares = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!std::isfinite(decoded[i]) || !std::isfinite(truth[i])) continue;
    products += double{decoded[i]} * truth[i];
    decoded_squares += squared(decoded[i]);
    true_squares += squared(truth[i]);
  }
  return products == 0 ? 0 : products / std::sqrt(decoded_squares * true_squares);
}

bool is_fitted(const Encoding* encoding) { return encoding != nullptr && encoding->fit == Encoding::Fit::kFitted; }

}  // namespace

void EncodingNoise::add_fault(const Stretch& fault) {
  if (!faults.empty() && faults.back().begin + faults.back().size == fault.begin) {
    faults.back().size += fault.size;
  } else if (faults.size() < kMostFaults) {
    faults.push_back(fault);
  } else {
    lists_all_faults = false;
  }
}

void EncodingNoise::merge(const EncodingNoise& later) {
  errors += later.errors;
  noise += later.noise;
  loudest = std::max(loudest, later.loudest);
  row.raise_to(later.row);
  group.raise_to(later.group);
  if (unrelated_rows == 0) first_unrelated = later.first_unrelated;
  unrelated_rows += later.unrelated_rows;
  for (const Stretch& fault : later.faults) add_fault(fault);
  lists_all_faults &= later.lists_all_faults;
}

double encoding_limit(const Encoding& encoding, int64_t elements, double slack) {
  const double by_chance = std::sqrt(std::min(kFew / static_cast<double>(elements), 1.0));
  const double allowance = encoding.grid == Encoding::Grid::kCodebook ? kAllowanceOfCodebook : 1;
  return slack * allowance * (kLimitOfMany + (kLimitOfFew - kLimitOfMany) * by_chance);
}

EncodingMeter::EncodingMeter(const EncodingRule& rule, double slack)
    : rule_(rule), encoding_(*rule.encoding), slack_(slack), group_limit_(encoding_limit(encoding_, 1, slack)) {
  // Another encoding on the side of the truth adds its own noise, in proportion.
  const double of_both = 1 + (rule.of_truth ? squared(rule.of_truth->typical_error / encoding_.typical_error) : 0);
  const auto per_span = [&](double steps) {
    return steps > 0 ? of_both * encoding_.group * noise_of_step(1 / steps) : 0;
  };
  per_span_ = per_span(encoding_.steps);
  per_block_span_ = per_span(encoding_.scale_steps);
  // Scales are f16, and models pass through f16 on their way to a quantiser.
  const double rounding = noise_of_step(std::max(rule.truth_epsilon, epsilon_of(DType::kF16)));
  per_truth_ = of_both * squared(encoding_.relative_error) + rounding;
  const double least_value = std::max(encoding_.least_value, rule.of_truth ? rule.of_truth->least_value : 0);
  least_noise_ = encoding_.group * noise_of_step(2 * least_value);
}

EncodingNoise EncodingMeter::take() { return std::exchange(total_, {}); }

void EncodingMeter::add(const float* decoded, const float* truth, const Stretch& row) {
  if (!encoding_.has_scales()) return add_floats(decoded, truth, row);
  measure_groups(decoded, truth, row.size / encoding_.group);
  judge_groups(decoded, truth, row);
}

// With no scale to choose, each value must be the nearest that the encoding has.
void EncodingMeter::add_floats(const float* decoded, const float* truth, const Stretch& row) {
  const Encoding* const finer = rule_.of_truth;
  for (int64_t i = 0; i < row.size; ++i) {
    const double size = std::isfinite(truth[i]) ? std::fabs(truth[i]) : 0;
    double allowed = half_step_at(size, encoding_.format) + rule_.truth_epsilon / 2 * size;
    if (finer != nullptr)
      allowed += finer->has_scales() ? finer->typical_error * size : half_step_at(size, finer->format);
    const double gap = gap_between(decoded[i], truth[i]);
    total_.errors += squared(gap);
    total_.noise += noise_of_step(2 * allowed);
    total_.loudest = std::max(total_.loudest, noise_of_step(2 * allowed));
    total_.group.raise_to({gap / allowed, slack_, {row.begin + i, 1}});
    if (gap / allowed > slack_) total_.add_fault({row.begin + i, 1});
  }
}

EncodingMeter::Group EncodingMeter::group_of(double errors, double truth, double lowest, double highest) const {
  const double below = std::max(-lowest, 0.0);
  const double above = std::max(highest, 0.0);
  const double span = encoding_.grid == Encoding::Grid::kOffset ? below + above : 2 * std::max(below, above);
  return {errors, truth, span * span, below == above};
}

EncodingMeter::Group EncodingMeter::group_in_doubles(const float* decoded, const float* truth) const {
  double errors = 0, squares = 0, lowest = 0, highest = 0;
  for (int i = 0; i < encoding_.group; ++i) {
    errors += squared(gap_between(decoded[i], truth[i]));
    if (!std::isfinite(truth[i])) continue;
    squares += squared(truth[i]);
    lowest = std::min<double>(lowest, truth[i]);
    highest = std::max<double>(highest, truth[i]);
  }
  return group_of(errors, squares, lowest, highest);
}

void EncodingMeter::measure_groups(const float* decoded, const float* truth, int64_t count) {
  const int64_t size = encoding_.group;
  sums_.resize(count);
  groups_.resize(count);
  cpu::sum_groups(decoded, truth, count, encoding_.group, sums_.data());
  const int per_block = encoding_.block / encoding_.group;
  for (int64_t first = 0; first < count; first += per_block) {
    double block_span = 0;
    for (int64_t i = first; i < first + per_block; ++i) {
      const cpu::GroupSums& sums = sums_[i];
      const bool fits_floats = sums.truth >= kLeastSumInFloats && std::isfinite(sums.errors + sums.truth);
      groups_[i] = fits_floats ? group_of(sums.errors, sums.truth, sums.lowest, sums.highest)
                               : group_in_doubles(decoded + i * size, truth + i * size);
      block_span = std::max(block_span, groups_[i].span);
    }
    const double of_block = per_block_span_ * block_span + least_noise_;
    for (int64_t i = first; i < first + per_block; ++i) {
      groups_[i].noise = per_span_ * groups_[i].span + per_truth_ * groups_[i].truth + of_block;
    }
  }
}

bool EncodingMeter::may_be_given_up(const Group& group, const float* decoded) const {
  const bool is_own_fit = is_fitted(&encoding_) || encoding_.grid == Encoding::Grid::kCodebook;
  if (!is_own_fit && !is_fitted(rule_.of_truth)) return false;
  double squares = 0;
  for (int i = 0; i < encoding_.group; ++i) squares += squared(decoded[i]);
  // Only a multiple of the block's scale can round to zero.
  if (squares == 0 && encoding_.group == encoding_.block) return false;
  const auto is_fit_of = [&](double fitted, double whole) {
    const bool has_shrunk = fitted < whole && group.errors <= whole + group.noise;
    return has_shrunk || group.errors <= squared(kMostErrorOfFit) * whole;
  };
  return (is_own_fit && is_fit_of(squares, group.truth)) ||
         (is_fitted(rule_.of_truth) && is_fit_of(group.truth, squares));
}

void EncodingMeter::judge_groups(const float* decoded, const float* truth, const Stretch& row) {
  const int64_t size = encoding_.group;
  const int64_t count = std::ssize(groups_);
  const auto place_of = [&](int64_t group) { return Stretch{row.begin + group * size, size}; };
  double errors = 0, noise = 0, squares = 0, loudest = 0;
  double given_up = 0, in_outliers = 0;
  int64_t may_give_up = std::max(kLeastGivenUp, count / kGroupsPerGivenUp);
  double record = squared(std::min(total_.group.value, group_limit_));
  outliers_.clear();
  for (int64_t i = 0; i < count; ++i) {
    const Group& group = groups_[i];
    errors += group.errors;
    noise += group.has_tied_ends ? kNoiseWithTiedEnds * group.noise : group.noise;
    squares += group.truth;
    loudest = std::max(loudest, group.noise);
    if (group.errors <= record * group.noise) continue;
    const double score = ratio_of(group.errors, group.noise);
    if (score > group_limit_ && may_give_up > 0 && may_be_given_up(group, decoded + i * size)) {
      --may_give_up;
      given_up += group.errors;
      continue;
    }
    total_.group.raise_to({score, group_limit_, place_of(i)});
    record = squared(std::min(score, group_limit_));
    if (score <= group_limit_) continue;
    outliers_.push_back(i);
    in_outliers += std::isfinite(group.errors) ? group.errors : 0;
  }

  total_.errors += errors;
  total_.noise += noise;
  total_.loudest = std::max(total_.loudest, loudest / static_cast<double>(size));
  const double limit = encoding_limit(encoding_, row.size, slack_);
  total_.row.raise_to({ratio_of(errors - given_up, noise), limit, row});
  // Under two bits, even a row of zeros is within the limit.
  const bool is_unrelated = 2 * errors > squares &&
                            squares > kSurelyEncodable * least_noise_ * static_cast<double>(count) &&
                            cosine_of(decoded, truth, row.size) < kLeastCosine;
  if (is_unrelated && total_.unrelated_rows++ == 0) total_.first_unrelated = row;

  const bool rest_fails =
      std::isfinite(errors) && ratio_of(std::max(errors - given_up - in_outliers, 0.0), noise) > limit;
  if (is_unrelated || rest_fails) return total_.add_fault(row);
  for (const int64_t i : outliers_) total_.add_fault(place_of(i));
}

}  // namespace tolera
