#include "compare/diagnosis/move_trial.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace tolera::diagnosis {
namespace {

constexpr int kRandomProbes = 16;
constexpr int kMostSamples = 12;
constexpr int kMostFullPasses = 6;
// A probe is computed in doubles, which round 64-bit integers.
constexpr double kProbeRounding = 0x1p-51;
// A probe lets noise pass only up to this share of the typical error, so that it still refutes in nearly flat data.
constexpr double kMostNoiseToError = 0.25;

// A move that leaves half of the largest error anywhere has not taken nearly all of the error away.
double most_gap_for(const TensorReport& report) {
  if (!report.figures.max_abs || report.nonfinite_mismatches > 0) return INFINITY;
  return to_double(report.figures.max_abs->value) / 2;
}

// A mask of zeros and infinities can be moved too, so NaN and Inf stand in as values beyond all the others.
void replace_nonfinite(std::initializer_list<std::vector<double>*> arrays) {
  double largest = 0;
  for (const std::vector<double>* values : arrays) {
    for (const double value : *values) largest = std::isfinite(value) ? std::max(largest, std::fabs(value)) : largest;
  }
  const double unit = largest == 0 ? 1 : std::min(largest, 0x1p1020);
  for (std::vector<double>* values : arrays) {
    for (double& value : *values) {
      if (!std::isfinite(value)) value = std::isnan(value) ? 4 * unit : std::copysign(2 * unit, value);
    }
  }
}

std::vector<Residual> residuals_of(const Pairs& undone, const std::vector<double>& unmoved) {
  std::vector<Residual> elements;
  elements.reserve(undone.size());
  for (int64_t i = 0; i < undone.size(); ++i) {
    const long double expected = undone.expected[i];
    elements.push_back({undone.expected[i], std::fabs(unmoved[i] - expected), std::fabs(undone.actual[i] - expected)});
  }
  return elements;
}

}  // namespace

std::vector<Dims> with_random_probes(std::vector<Dims> indices, const Dims& shape) {
  std::minstd_rand random;
  for (int i = 0; i < kRandomProbes; ++i) {
    for (int64_t& index : indices.emplace_back(shape)) index = static_cast<int64_t>(random()) % index;
  }
  return indices;
}

MoveTrial::MoveTrial(const Failure& failure)
    : failure_(failure),
      dtypes_(Resolution::of_dtypes(failure)),
      tolerance_(allowing_for_rounding(failure)),
      most_gap_(most_gap_for(failure.report)) {
  if (dtypes_.epsilon() == 0) return;
  const std::vector<double> values = Sample(failure.expected, failure.expected, {}).pairs().finite().expected;
  if (values.empty()) return;
  long double sum = 0;
  long double squares = 0;
  for (const long double value : values) {
    sum += value;
    squares += value * value;
  }
  const long double mean = sum / std::ssize(values);
  const long double mean_square = squares / std::ssize(values);
  typical_size_ = static_cast<double>(std::sqrt(mean_square));
  const auto spread = static_cast<double>(std::sqrt(std::max(mean_square - mean * mean, 0.0L)));
  most_noise_ = kMostNoiseToError * failure.report.figures.rmse.value_or(spread);
}

bool MoveTrial::has_tries_left() const { return samples_ < kMostSamples && full_passes_ < kMostFullPasses; }

std::optional<double> MoveTrial::probe(const Dims& in_actual, const Dims& in_expected) {
  const std::complex<double> actual = complex_of(number_at(failure_.actual, in_actual));
  const std::complex<double> expected = complex_of(number_at(failure_.expected, in_expected));
  const auto is_nan = [](std::complex<double> value) { return std::isnan(value.real()) || std::isnan(value.imag()); };
  if (actual == expected || (tolerance_.equal_nan && is_nan(actual) && is_nan(expected))) return 0;
  const double size = std::abs(expected);
  const double gap = std::abs(actual - expected);
  const double noise = std::min(std::max(kMostNoise, failure_.noise) * (size + typical_size_), most_noise_);
  const double allowed = tolerance_.atol + (tolerance_.rtol + kProbeRounding) * size;
  if (!std::isfinite(gap) || gap > std::max(allowed, noise)) return {};
  const double beyond_rounding = std::max(gap - dtypes_.step_at(size), 0.0);
  if (beyond_rounding > most_gap_) return {};
  return beyond_rounding;
}

std::optional<MoveTrial::Outcome> MoveTrial::confirm(const Move& move, const std::vector<Dims>& near,
                                                     const DegreesOfFreedom& freedom) {
  ++samples_;
  const Sample sample(move.undone, move.expected, near);
  Pairs undone = sample.pairs();
  // Where the shapes differ, unrelated values show how large the error would be.
  std::vector<double> unmoved = move.unmoved != nullptr ? sample.values_of(*move.unmoved) : undone.actual;
  if (move.unmoved == nullptr) std::rotate(unmoved.begin(), unmoved.begin() + undone.size() / 2, unmoved.end());
  replace_nonfinite({&undone.actual, &undone.expected, &unmoved});
  const std::vector<Residual> elements = residuals_of(undone, unmoved);

  // Shapes that differ are evidence enough: the values only have to agree better than unrelated ones.
  DegreesOfFreedom moving = freedom;
  moving.moves_values = true;
  const bool is_plausible = move.unmoved != nullptr
                                ? explains(elements, undone, dtypes_, moving)
                                : share_left(elements, dtypes_) == 0 || clears_the_error(elements, dtypes_);
  if (!is_plausible) return {};

  ++full_passes_;
  const auto agree = [&](const Criterion& criterion) {
    return agree_everywhere(move.undone, move.expected, criterion, failure_.progress);
  };
  const Criterion& own = failure_.report.criterion;
  if (agree(own)) return Outcome{share_left(elements), ""};
  const bool is_looser = own.rtol < tolerance_.rtol || own.atol < tolerance_.atol;
  if (is_looser && agree(tolerance_)) return Outcome{share_left(elements), ", apart from rounding"};
  const std::optional<Criterion> noise = tolerance_for_noise(sample.pairs().finite(), share_left(elements), failure_);
  if (noise && agree(*noise)) return Outcome{share_left(elements), ", apart from noise"};
  return {};
}

}  // namespace tolera::diagnosis
