#include "compare/calibration/channel_fit.h"

#include <algorithm>
#include <cmath>

#include "compare/calibration/rescaled.h"
#include "compare/views/sample.h"
#include "core/layout.h"
#include "cpu/threads.h"

namespace tolera::calibration {
namespace {

// A column's factor is then known to an eighth of the encoding's relative error.
constexpr int64_t kSampleBands = 4;
constexpr int64_t kRowsOfBand = 16;
constexpr int64_t kElementsPerBox = 1 << 17;
// The square of five standard errors.
constexpr double kSignificantGain = 25;
constexpr double kMostErrorOfRow = 3;
// Two fits of one factor contradict each other only beyond this ratio, since clipping may shrink a column.
constexpr double kLeastContradiction = 1.7;

// GPTQ adds the errors of other columns to a column, which leaves its factor at 1 but for clipping.
constexpr double kMostFactorOfUnrelated = 0.3;
// In squares. Rounding leaves little of a column whose values are under half a step.
constexpr double kLeastSignalToNoise = 4;

struct RowFit {
  float factor;
  float error;
  double misfit;
};

RowFit fit_row(const float* weight, const float* original, const float* columns, int64_t width) {
  double weights = 0, originals = 0, products = 0;
#pragma omp simd reduction(+ : weights, originals, products)
  for (int64_t i = 0; i < width; ++i) {
    const double value = weight[i], truth = original[i] * columns[i];
    weights += value * value;
    originals += truth * truth;
    products += value * truth;
  }
  if (!(originals > 0 && std::isfinite(weights + originals))) return {1, INFINITY, 0};
  const double factor = products / originals, left = std::max(weights - factor * products, 0.0);
  return {static_cast<float>(factor), static_cast<float>(std::sqrt(left / originals / static_cast<double>(width))),
          weights > 0 ? left / weights : 1};
}

std::vector<float> or_ones(std::span<const float> factors, int64_t count) {
  return factors.empty() ? std::vector<float>(count, 1) : std::vector(factors.begin(), factors.end());
}

}  // namespace

double median_of(std::span<const float> values) { return quantile_of({values.begin(), values.end()}, 0.5); }

bool is_usable(double factor) {
  return factor != 0 && std::isfinite(static_cast<float>(factor)) && std::isfinite(static_cast<float>(1 / factor));
}

bool contradicts(double factor, double fitted, double error) {
  const double room = kStandardErrorsOfFactor * error;
  if (factor < 0) return contradicts(-factor, -fitted, error);
  return fitted - room > factor * kLeastContradiction || fitted + room < factor / kLeastContradiction;
}

bool has_factors(const Fitted& fitted, std::span<const float> given) {
  std::vector<double> excesses(fitted.factors.size());
  for (size_t i = 0; i < excesses.size(); ++i) {
    const double own = given.empty() ? 1 : given[i];
    const double excess =
        std::fabs(fitted.factors[i] - own) / std::max(kLeastFactor * std::fabs(own), 2.0 * fitted.errors[i]);
    excesses[i] = std::isnan(excess) ? 0 : excess;
  }
  return quantile_of(std::move(excesses), 0.5) > 1;
}

void multiply(Fitted& fitted, double factor) {
  for (std::vector<float>* const figures : {&fitted.factors, &fitted.errors}) {
    for (float& figure : *figures) figure *= static_cast<float>(factor);
  }
}

Fitted fit_rows(const TensorSource& weight, const TensorSource& original, std::span<const float> columns,
                const Progress& progress) {
  const Dims& shape = weight.shape;
  const int64_t width = shape.back();
  Dims extent = Dims::filled(shape.size(), 1);
  extent.back() = width;
  extent.end()[-2] = std::clamp<int64_t>(kElementsPerBox / width, 1, shape.end()[-2]);
  const Tiling boxes(shape, extent);
  const std::vector<float> factors = or_ones(columns, width);
  const std::unique_ptr<TensorReader> weights = weight.open(shape), originals = original.open(shape);
  const std::vector<float> zeros(element_count(shape) / width);
  Fitted rows{zeros, zeros};
  cpu::parallel_for(boxes.count(), [&](int64_t begin, int64_t end) {
    std::vector<float> values(element_count(extent)), truths(values.size());
    Scratch scratch;
    for (int64_t number = begin; number < end; ++number) {
      if (progress) progress(0);
      const Box box = boxes.at(number);
      read_floats(*weights, box, scratch, values.data());
      read_floats(*originals, box, scratch, truths.data());
      int64_t row = offset_of(box.origin, dense_strides(shape)) / width;
      for (int64_t first = 0; first < element_count(box.extent); first += width, ++row) {
        const RowFit fit = fit_row(&values[first], &truths[first], factors.data(), width);
        rows.factors[row] = fit.factor;
        rows.errors[row] = fit.error;
      }
    }
  });
  return rows;
}

RowSample::RowSample(const TensorSource& weight, const TensorSource& original) : width_(weight.shape.back()) {
  const Dims& shape = weight.shape;
  const int64_t height = shape.end()[-2], bands = std::min(kSampleBands, ceil_div(height, kRowsOfBand));
  const std::unique_ptr<TensorReader> weights = weight.open(shape), originals = original.open(shape);
  Box box{Dims::filled(shape.size(), 0), Dims::filled(shape.size(), 1)};
  box.extent.back() = width_;
  Scratch scratch;
  for (int64_t band = 0; band < bands; ++band) {
    box.origin.end()[-2] = band * height / bands;
    box.extent.end()[-2] = std::min(kRowsOfBand, (band + 1) * height / bands - band * height / bands);
    const size_t done = weight_.size();
    weight_.resize(done + element_count(box.extent));
    original_.resize(weight_.size());
    read_floats(*weights, box, scratch, &weight_[done]);
    read_floats(*originals, box, scratch, &original_[done]);
  }
}

RowSample::Trial RowSample::trial_of(std::span<const float> columns) const {
  const std::vector<float> factors = or_ones(columns, width_);
  Trial trial;
  for (size_t first = 0; first < weight_.size(); first += width_) {
    const RowFit fit = fit_row(&weight_[first], &original_[first], factors.data(), width_);
    trial.rows.factors.push_back(fit.factor);
    trial.rows.errors.push_back(fit.error);
    trial.misfit += fit.misfit * static_cast<double>(width_) / static_cast<double>(weight_.size());
  }
  return trial;
}

Fitted RowSample::fit_columns(const Trial& trial) const {
  const Fitted& rows = trial.rows;
  std::vector<double> errors(rows.factors.size());
  std::ranges::transform(rows.errors, rows.factors, errors.begin(), [](double error, double factor) {
    return factor != 0 ? error / std::fabs(factor) : INFINITY;
  });
  const double most_error = kMostErrorOfRow * quantile_of(errors, 0.5);
  std::vector<double> products(width_), originals(width_);
  int64_t used = 0;
  double left = 0;
  // Each row counts as if its weights had a norm of 1.
  const auto for_each_row = [&](const auto& visit) {
    for (size_t row = 0; row < errors.size(); ++row) {
      if (!(errors[row] <= most_error && std::isfinite(errors[row]))) continue;
      const float* const weight = &weight_[row * width_];
      double squares = 0;
      for (int64_t i = 0; i < width_; ++i) squares += double{weight[i]} * weight[i];
      const double unit = 1 / std::sqrt(squares), factor = rows.factors[row] * unit;
      for (int64_t i = 0; i < width_; ++i) visit(i, weight[i] * unit, original_[row * width_ + i] * factor);
    }
  };
  for_each_row([&](int64_t i, double value, double truth) {
    products[i] += value * truth;
    originals[i] += truth * truth;
  });
  Fitted columns;
  for (int64_t i = 0; i < width_; ++i) {
    columns.factors.push_back(originals[i] > 0 ? static_cast<float>(products[i] / originals[i]) : 1);
  }
  // A column that was rounded to zero fits perfectly, so all of them share one noise.
  for_each_row([&](int64_t i, double value, double truth) {
    const double error = value - columns.factors[i] * truth;
    left += error * error;
    ++used;
  });
  const double variance = left / static_cast<double>(std::max<int64_t>(used - width_, 0));
  for (const double squares : originals) {
    columns.errors.push_back(used > width_ && squares > 0 ? static_cast<float>(std::sqrt(variance / squares))
                                                          : INFINITY);
  }
  return columns;
}

std::vector<int64_t> RowSample::unrelated_columns() const {
  struct Sums {
    double count = 0, weights = 0, originals = 0, products = 0;
  };
  std::vector<Sums> columns(width_);
  double errors = 0;
  for (size_t first = 0; first < weight_.size(); first += width_) {
    const float* const weight = &weight_[first];
    const float* const original = &original_[first];
    double squares = 0;
    for (int64_t i = 0; i < width_; ++i) squares += double{weight[i]} * weight[i] + double{original[i]} * original[i];
    if (!(squares > 0 && std::isfinite(squares))) continue;
    // Each row counts alike.
    const double unit = 1 / std::sqrt(squares);
    for (int64_t i = 0; i < width_; ++i) {
      const double value = weight[i] * unit, truth = original[i] * unit;
      errors += (value - truth) * (value - truth);
      // Small values are rounded to zero, and GPTQ clears a column whose input was always zero.
      if (value == 0) continue;
      Sums& sums = columns[i];
      sums = {sums.count + 1, sums.weights + value * value, sums.originals + truth * truth,
              sums.products + value * truth};
    }
  }
  const double usual_variance = errors / static_cast<double>(weight_.size());
  std::vector<int64_t> unrelated;
  for (int64_t i = 0; i < width_; ++i) {
    const auto [count, weights, originals, products] = columns[i];
    if (count < 2 * kRowsOfBand || !(originals > kLeastSignalToNoise * usual_variance * count)) continue;
    const double factor = products / originals;
    const double variance = std::max((weights - factor * products) / count, usual_variance);
    if (factor < kMostFactorOfUnrelated && 1 - factor > kStandardErrorsOfFactor * std::sqrt(variance / originals))
      unrelated.push_back(i);
  }
  return unrelated;
}

bool RowSample::is_explained_by(std::span<const float> columns) const {
  const Trial trial = trial_of(columns);
  const double gain = (trial_of({}).misfit - trial.misfit) * static_cast<double>(weight_.size());
  return trial.misfit <= kMostMisfit && gain > kSignificantGain * trial.misfit &&
         !has_factors(fit_columns(trial), columns);
}

}  // namespace tolera::calibration
