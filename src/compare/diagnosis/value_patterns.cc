#include <algorithm>
#include <charconv>
#include <cmath>

#include "compare/diagnosis/adapted_readers.h"
#include "compare/diagnosis/patterns.h"
#include "core/text.h"
#include "cpu/comparison/pair_block.h"

namespace tolera::diagnosis {
namespace {

using cpu::ValueModel;

constexpr int64_t kSampleBoxes = 16;
constexpr int64_t kSampleBoxElements = 256;
constexpr int64_t kLeastMismatches = 3;

// The finite pairs of a few boxes spread over the tensors. Sums are long double, whose squares cannot overflow.
class ValueSample {
 public:
  ValueSample(const TensorReader& actual, const TensorReader& expected, const Dims& some_mismatch) {
    const Dims& shape = expected.layout().shape;
    const Dims strides[] = {actual.layout().strides, expected.layout().strides};
    const Tiling boxes(shape, choose_tile(shape, strides, kSampleBoxElements));
    const int64_t count = std::min(boxes.count(), kSampleBoxes);
    for (int64_t i = 0; i < count; ++i)
      add(actual, expected, boxes.at(boxes.count() / count * i + i % (boxes.count() / count)));
    // In a tensor that is mostly zeros, the spread boxes may hold nothing else.
    Box near{some_mismatch, boxes.tile()};
    while (near.origin.size() < shape.size()) near.origin.push_back(0);
    for (int axis = 0; axis < shape.size(); ++axis)
      near.origin[axis] = std::min(near.origin[axis], shape[axis] - near.extent[axis]);
    if (count < boxes.count()) add(actual, expected, near);

    size_ = std::ssize(actual_);
    actual_.resize(ceil_div(size_, cpu::kMaxGranule) * cpu::kMaxGranule);
    expected_.resize(actual_.size());
  }

  int64_t size() const { return size_; }

  template <class Term>
  long double sum(const Term& term) const {
    long double total = 0;
    for (int64_t i = 0; i < size_; ++i) total += term(static_cast<long double>(actual_[i]), expected_[i]);
    return total;
  }

  // The sum of the squared errors that a model leaves.
  long double residual(const ValueModel& model) const {
    std::vector<double> predicted(actual_.size());
    cpu::pair_kernels().predict(model, actual_.data(), expected_.data(), std::ssize(actual_), predicted.data());
    long double total = 0;
    for (int64_t i = 0; i < size_; ++i) {
      const long double error = static_cast<long double>(actual_[i]) - predicted[i];
      if (!std::isfinite(predicted[i])) return INFINITY;
      total += error * error;
    }
    return total;
  }

  // Whether a model that leaves this much removes most of the error, and more than luck would.
  bool is_explained_by(long double residual) const {
    const long double share = residual / sum([](auto a, auto e) { return (a - e) * (a - e); });
    const long double differing = sum([](auto a, auto e) { return a != e ? 1 : 0; });
    return differing >= kLeastMismatches && share < 0.5 && std::pow(share, (differing - 1) / 2) < kChanceLimit / 10;
  }

 private:
  void add(const TensorReader& actual, const TensorReader& expected, const Box& box) {
    Scratch actual_scratch;
    Scratch expected_scratch;
    cpu::PairBlock block(actual.layout().dtype, expected.layout().dtype, {});
    const auto take = [&](const Box& tile, const void* a, const void* e) {
      block.reset(a, e, element_count(tile.extent));
      const double* const actual_values = block.actual().doubles();
      const double* const expected_values = block.expected().doubles();
      for (int64_t i = 0; i < block.size(); ++i) {
        if (!std::isfinite(actual_values[i]) || !std::isfinite(expected_values[i])) continue;
        actual_.push_back(actual_values[i]);
        expected_.push_back(expected_values[i]);
      }
    };
    cpu::for_each_tile(actual.read(box, actual_scratch), expected.read(box, expected_scratch), kSampleBoxElements,
                       take);
  }

  std::vector<double> actual_;
  std::vector<double> expected_;
  int64_t size_ = 0;
};

// The number with the fewest digits within `margin` of an estimate: 2 rather than 1.99999993.
double roundest_near(double estimate, double margin) {
  for (int digits = 1; digits < 17; ++digits) {
    const std::string text = fmt::format("{:.{}e}", estimate, digits - 1);
    double rounded = estimate;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (std::fabs(rounded - estimate) <= margin) return rounded;
  }
  return estimate;
}

class ValueSearch {
 public:
  ValueSearch(const Suspect& suspect, const TensorReader& actual, const TensorReader& expected)
      : suspect_(suspect),
        actual_(actual),
        expected_(expected),
        sample_(actual, expected, suspect.report.first.front().index) {}

  std::optional<Pattern> scaled() const {
    const long double weight = sample_.sum([](auto, auto e) { return static_cast<long double>(e) * e; });
    const auto estimate = static_cast<double>(sample_.sum([](auto a, auto e) { return a * e; }) / weight);
    const std::optional<double> factor = fit(&ValueModel::factor, estimate, weight);
    if (!factor) return {};
    return Pattern{Pattern::Scaled{*factor}, fmt::format("actual is expected times {:.9g}", *factor)};
  }

  std::optional<Pattern> offset() const {
    const auto estimate = static_cast<double>(sample_.sum([](auto a, auto e) { return a - e; }) / sample_.size());
    const std::optional<double> value = fit(&ValueModel::offset, estimate, sample_.size());
    if (!value) return {};
    return Pattern{Pattern::Offset{*value},
                   fmt::format("actual is expected {} {:.9g}", *value > 0 ? "plus" : "minus", std::fabs(*value))};
  }

  std::optional<Pattern> rounded() const {
    ValueModel best;
    long double least_residual = INFINITY;
    for (const DType dtype : ((kFloat8s | kFloats) - DType::kF8E8M0 - DType::kF64).members()) {
      for (const bool truncates : {false, true}) {
        const ValueModel model{.dtype = dtype, .truncates = truncates};
        const long double residual = sample_.residual(model);
        if (residual < least_residual) std::tie(best, least_residual) = std::pair(model, residual);
      }
    }
    if (!sample_.is_explained_by(least_residual)) return {};
    const Criterion& own = suspect_.report.criterion;
    best.noise_rtol = own.rtol;
    best.noise_atol = own.atol;
    if (!agree_everywhere(actual_, expected_, {.rtol = own.rtol, .atol = own.atol, .equal_nan = own.equal_nan},
                          suspect_.progress, best)) {
      return {};
    }
    return Pattern{Pattern::Rounded{*best.dtype, best.truncates},
                   fmt::format("actual is expected {} to {}", best.truncates ? "truncated" : "rounded", *best.dtype)};
  }

 private:
  // `weight` relates the spread of the residuals to the uncertainty of the estimate, as in any least-squares fit.
  std::optional<double> fit(double ValueModel::*parameter, double estimate, long double weight) const {
    if (!std::isfinite(estimate) || estimate == 0) return {};
    ValueModel model;
    model.*parameter = estimate;
    const long double residual = sample_.residual(model);
    if (!sample_.is_explained_by(residual)) return {};
    const auto uncertainty = static_cast<double>(std::sqrt(residual / sample_.size() / weight));
    // Arithmetic in f32 rounds the constant itself, which biases every element alike.
    const double bias = std::fabs(estimate) * std::min(epsilon(), 0x1p-23);
    const double roundest = roundest_near(estimate, 6 * uncertainty + bias);
    for (const double candidate : {roundest, estimate}) {
      model.*parameter = candidate;
      if (agree_everywhere(actual_, expected_, tolerance_for(model), suspect_.progress, model)) return candidate;
      if (roundest == estimate) break;
    }
    return {};
  }

  double epsilon() const {
    const std::optional<DType> coarser = coarser_float(actual_.layout().dtype, expected_.layout().dtype);
    return coarser ? std::ldexp(1.0, -float_format(*coarser).mantissa_bits) : 0x1p-50;
  }

  // The user's tolerance, carried through the model, and at least the rounding that storing its result takes.
  Criterion tolerance_for(const ValueModel& model) const {
    const Criterion& own = suspect_.report.criterion;
    const double rtol = std::max(own.rtol, epsilon() * static_cast<double>(own.max_ulp) + epsilon());
    const FloatFormat format = float_format(actual_.layout().dtype);
    const double smallest = std::ldexp(1.0, format.min_exponent - format.mantissa_bits);
    return {.rtol = rtol,
            .atol = own.atol * std::max(1.0, std::fabs(model.factor)) + rtol * std::fabs(model.offset) + smallest,
            .equal_nan = own.equal_nan};
  }

  const Suspect& suspect_;
  const TensorReader& actual_;
  const TensorReader& expected_;
  ValueSample sample_;
};

}  // namespace

void add_value_patterns(const Suspect& suspect, std::vector<Pattern>& patterns) {
  const bool complex = is_complex(suspect.actual.layout().dtype);
  if (suspect.report.mismatches < kLeastMismatches || complex != is_complex(suspect.expected.layout().dtype)) return;
  const auto add = [&](const std::optional<Pattern>& pattern) {
    if (pattern) patterns.push_back(*pattern);
  };
  if (complex) {
    const PartsReader actual(suspect.actual);
    const PartsReader expected(suspect.expected);
    const ValueSearch search(suspect, actual, expected);
    add(search.scaled());
    add(search.rounded());
    return;
  }
  const ValueSearch search(suspect, suspect.actual, suspect.expected);
  add(search.scaled());
  add(search.offset());
  add(search.rounded());
}

}  // namespace tolera::diagnosis
