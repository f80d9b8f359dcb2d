#include "compare/budget/encoding_budget.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/elements.h"
#include "core/layout.h"

namespace tolera {
namespace {

// Rounding to nearest is at worst sqrt(3) times its usual noise, whatever the values, and its errors are independent.
// A codebook may lack anything near some values.
constexpr double kMarginOfLevels = 1.8;
constexpr double kMarginOfCodebook = 2.25;
// A smaller factor may be an accident of rounding.
constexpr double kBiasOfLevels = 0.25;

// A scale that is fitted to one important value is at most 1.5 times too large, or any amount too small. Few columns
// are that important.
constexpr double kMostErrorOfFit = 0.7;
// A codebook may have only the level 1 for a value that needs its 3. A wrong scale of a block spoils all of its groups.
constexpr double kMostErrorOfCodebookFit = 2.5;
constexpr int64_t kLeastGivenUp = 2;
constexpr int64_t kGroupsPerGivenUp = 32;

// The coarsest encodings keep a cosine of 0.8. An unrelated row of one block has 0, give or take 0.06.
constexpr double kLeastCosine = 0.2;

constexpr double kStepsOfTernary = 2;

double half_step_at(double size, const FloatFormat& format) {
  const int exponent = std::max(std::ilogb(std::min(size, format.largest)), format.min_exponent);
  return power_of_two(exponent - format.mantissa_bits - 1);
}

bool is_fitted(const Encoding* encoding) { return encoding != nullptr && encoding->fit == Encoding::Fit::kFitted; }

const Encoding* lossy_encoding_of(const TensorSource& tensor) {
  const Encoding* const encoding = tensor.encoding.get();
  if (encoding == nullptr || encoding->grid == Encoding::Grid::kIntegers) return nullptr;
  const bool has_its_blocks =
      tensor.shape.empty() ? !encoding->has_scales() : tensor.shape.back() % encoding->block == 0;
  return has_its_blocks ? encoding : nullptr;
}

ErrorBudget::Traits traits_of(const Encoding& encoding, bool is_of_actual) {
  ErrorBudget::Traits traits{.name = "what rounding to " + std::string(encoding.name) + " allows",
                             .precision = DType::kF32,
                             .margins = {.whole = 1, .block = 1},
                             .bias = ErrorBudget::Bias::kIsExpected,
                             .typical_error = encoding.typical_error,
                             .is_by_stored_values = true,
                             .truth_is_actual = !is_of_actual};
  if (!encoding.has_scales()) return traits;
  traits.name = "the noise of " + std::string(encoding.name);
  // Scales of least squares shrink the values by the square of their error.
  traits.margins = {encoding.grid == Encoding::Grid::kCodebook ? kMarginOfCodebook : kMarginOfLevels, 1, 1,
                    kBiasOfLevels + encoding.typical_error};
  traits.bias = ErrorBudget::Bias::kFails;
  traits.block = {1, 1, encoding.group};
  traits.block_shares_a_scale = true;
  return traits;
}

// Under two bits, even a row of zeros is within the noise. Values below `least_value` may all be lost.
bool is_unrelated(const cpu::TileGroups& groups, int64_t first, int64_t count, double least) {
  double errors = 0, truth = 0, products = 0;
#pragma omp simd reduction(+ : errors, truth, products)
  for (int64_t i = first; i < first + count; ++i) {
    errors += groups.errors[i];
    truth += groups.truth[i];
    products += groups.products[i];
  }
  const double decoded = std::max(truth + 2 * products + errors, 0.0);
  return 2 * errors > truth && truth > 4 * least * static_cast<double>(count) &&
         truth + products <= kLeastCosine * std::sqrt(decoded * truth);
}

// Errors cancel only if the values are spread over the steps. Where a group's largest value stands alone, or most are
// about as large, they may all be rounded one way, by up to sqrt(3) times the noise.
double bias_of_rounding(const cpu::TileGroups& groups) {
  const auto most = static_cast<float>(groups.size) / 2;
  int all = 0, uneven = 0;
#pragma omp simd reduction(+ : all, uneven)
  for (int64_t i = 0; i < groups.count; ++i) {
    const float peak = at_least(groups.highest[i], -groups.lowest[i]), squares = groups.truth[i];
    all += peak > 0 ? 1 : 0;
    uneven += (squares < 2 * peak * peak) | (squares > most * peak * peak);
  }
  return std::numbers::sqrt3 * uneven / std::max(all, 1);
}

}  // namespace

std::unique_ptr<ErrorBudget> EncodingBudget::of(const CompareOptions& options, const TensorSource& actual,
                                                const TensorSource& expected, const Calibration& calibration) {
  const Encoding* const of_actual = lossy_encoding_of(actual);
  const Encoding* const of_expected = lossy_encoding_of(expected);
  if (is_complex(actual.dtype) || is_complex(expected.dtype)) return nullptr;
  const bool is_rescaled = calibration.noise_of_factors > 0;
  // Under `noise`, expected is the truth however it is stored.
  if (of_actual == nullptr && (of_expected == nullptr || options.noise) && !is_rescaled) return nullptr;
  // One quantiser gives the same codes every time, so that any other code is a difference.
  if (of_expected != nullptr && of_actual != nullptr && are_alike(*of_actual, *of_expected) && !options.noise)
    return nullptr;

  const bool is_of_actual =
      of_expected == nullptr || (of_actual != nullptr && of_actual->typical_error >= of_expected->typical_error);
  const TensorSource& truth = is_of_actual ? expected : actual;
  const std::optional<DType> precision = coarser_float(truth.dtype, options.computed_in.value_or(truth.dtype));
  const double epsilon = precision ? epsilon_of(*precision) : 0;
  std::vector<const Encoding*> both{is_of_actual ? of_actual : of_expected, is_of_actual ? of_expected : of_actual};
  const auto has_separate_scales = [](const Encoding* own) { return own != nullptr && own->scaled != nullptr; };
  if (!is_rescaled && std::ranges::none_of(both, has_separate_scales)) {
    return std::make_unique<EncodingBudget>(*both[0], is_of_actual, both[1], epsilon);
  }

  // The tensors are compared in the layout of the encoded side, or of actual if both are.
  const TensorSource& laid_out = of_actual == nullptr && of_expected != nullptr ? expected : actual;
  const Dims& shape = laid_out.shapeless ? truth.shape : laid_out.shape;
  if (element_count(shape) == 0) return nullptr;
  Calibration known = calibration;
  known.has_moved_values |= std::ranges::any_of(both, is_fitted);
  std::erase(both, nullptr);
  return std::make_unique<ScaledBudget>(both, shape, truth, !is_of_actual, epsilon, known);
}

EncodingBudget::EncodingBudget(const Encoding& encoding, bool is_of_actual, const Encoding* of_truth,
                               double truth_epsilon)
    : ErrorBudget(traits_of(encoding, is_of_actual)),
      encoding_(encoding),
      of_truth_(of_truth),
      truth_epsilon_(truth_epsilon) {}

Estimate EncodingBudget::estimate(Tile& tile, tally::Scores& /*scores*/) const {
  if (!encoding_.has_scales()) {
    estimate_floats(tile);
    return {};
  }
  const cpu::TileGroups& groups = tile.groups;
  const int size = encoding_.group;
  const int64_t per_row = tile.shape.pitch / size;
  const double least_value = std::max(encoding_.least_value, of_truth_ != nullptr ? of_truth_->least_value : 0);
  const double least =
      size * variance_of_step(2 * std::clamp(least_value * tile.scale, cpu::kLeastTileNoise, cpu::kLargestTileError));
  estimate_groups(groups, least);
  if (encoding_.steps <= kStepsOfTernary && of_truth_ == nullptr) hold_to_levels(tile, least);
  for (int64_t row = 0; row < tile.shape.rows(); ++row) {
    if (is_own_fit() || is_fitted(of_truth_)) excuse_given_up(groups, row * per_row, per_row);
    if (tile.counts[2][row] > 0 && is_unrelated(groups, row * per_row, per_row, least)) {
      tile.unrelated_rows.push_back(row);
    }
  }
  for (float& noise : std::span(groups.noise, groups.count)) noise = std::sqrt(noise / static_cast<float>(size));
  return {.bias = bias_of_rounding(groups)};
}

// With no scale to choose, each value must be the nearest that the encoding has.
void EncodingBudget::estimate_floats(Tile& tile) const {
  // A tie must pass, although the tile is in f32.
  const double rounding = std::max(truth_epsilon_, 4 * epsilon_of(DType::kF32)) / 2;
  for (int64_t i = 0; i < tile.shape.size(); ++i) {
    const double size = std::fabs(tile.truth[i]) / tile.scale;
    double allowed = half_step_at(size, encoding_.format) + rounding * size;
    if (of_truth_ != nullptr) {
      allowed += of_truth_->has_scales() ? of_truth_->typical_error * size : half_step_at(size, of_truth_->format);
    }
    allowed = std::clamp(allowed * tile.scale, cpu::kLeastTileNoise, cpu::kLargestTileError);
    tile.own[i] = static_cast<float>(allowed);
  }
}

void EncodingBudget::estimate_groups(const cpu::TileGroups& groups, double least) const {
  // Another encoding on the side of the truth adds its own noise, in proportion.
  const double of_both =
      1 + (of_truth_ != nullptr ? std::pow(of_truth_->typical_error / encoding_.typical_error, 2) : 0);
  const auto per_span = [&](double steps) {
    return static_cast<float>(steps > 0 ? of_both * encoding_.group * variance_of_step(1 / steps) : 0);
  };
  const float per_group_span = per_span(encoding_.steps), per_block_span = per_span(encoding_.scale_steps);
  // Scales are f16, and models pass through f16 on their way to a quantiser.
  const auto per_truth = static_cast<float>(of_both * encoding_.relative_error * encoding_.relative_error +
                                            variance_of_step(std::max(truth_epsilon_, epsilon_of(DType::kF16))));
  const bool has_offset = encoding_.grid == Encoding::Grid::kOffset;
  const auto span_of = [&](int64_t i) {
    const float below = -groups.lowest[i], above = groups.highest[i];
    return has_offset ? below + above : 2 * at_least(below, above);
  };
#pragma omp simd
  for (int64_t i = 0; i < groups.count; ++i) {
    // Where both ends are equally large, as with ternary weights, an encoding that lacks the top level clips many.
    const float span = span_of(i), clipping = -groups.lowest[i] == groups.highest[i] ? 2 : 1;
    groups.noise[i] = per_group_span * span * span * clipping + per_truth * groups.truth[i] + static_cast<float>(least);
  }
  const int64_t per_block = encoding_.block / encoding_.group;
  for (int64_t first = 0; per_block_span > 0 && first < groups.count; first += per_block) {
    float span = 0;
    for (int64_t i = first; i < first + per_block; ++i) span = at_least(span, span_of(i));
    for (int64_t i = first; i < first + per_block; ++i) groups.noise[i] += per_block_span * span * span;
  }
}

// Binary and ternary encodings are made for models that were trained to have just those values. Such a group loses
// nothing but the rounding of its scale.
void EncodingBudget::hold_to_levels(const Tile& tile, double least) const {
  const cpu::TileGroups& groups = tile.groups;
  const double epsilon = std::max(truth_epsilon_, epsilon_of(DType::kF16));
  for (int64_t group = 0; group < groups.count; ++group) {
    const float* const truth = tile.truth + group * groups.size;
    const float* const error = tile.error + group * groups.size;
    const float peak = at_least(groups.highest[group], -groups.lowest[group]);
    int others = 0, zeros = 0, kept_zeros = 0;
#pragma omp simd reduction(+ : others, zeros, kept_zeros)
    for (int64_t i = 0; i < groups.size; ++i) {
      others += std::fabs(truth[i]) != peak ? 1 : 0;
      zeros += truth[i] == 0 ? 1 : 0;
      kept_zeros += truth[i] == 0 && error[i] == 0 ? 1 : 0;
    }
    // A binary encoding has no level for zero.
    if (others > zeros || (zeros > 0 && kept_zeros == 0)) continue;
    groups.noise[group] = static_cast<float>(static_cast<double>(groups.size) * std::pow(epsilon * peak, 2) + least);
  }
}

// With an importance matrix, a quantiser may give up a few groups of a row. Those that need it most are excused.
void EncodingBudget::excuse_given_up(const cpu::TileGroups& groups, int64_t first, int64_t count) const {
  const double margin = traits().margins.whole;
  std::vector<std::pair<float, int64_t>> candidates;
  for (int64_t i = first; i < first + count; ++i) {
    if (groups.errors[i] > margin * margin * groups.noise[i] && may_be_given_up(groups, i)) {
      candidates.emplace_back(groups.noise[i] / groups.errors[i], i);
    }
  }
  std::ranges::sort(candidates);
  candidates.resize(std::min(std::ssize(candidates), std::max(kLeastGivenUp, count / kGroupsPerGivenUp)));
  for (const auto& [share, i] : candidates) groups.noise[i] = groups.errors[i];
}

bool EncodingBudget::may_be_given_up(const cpu::TileGroups& groups, int64_t i) const {
  const double errors = groups.errors[i], truth = groups.truth[i], decoded = truth + 2.0 * groups.products[i] + errors;
  // Only a multiple of the block's scale can round to zero.
  if (decoded <= 0 && encoding_.group == encoding_.block) return false;
  const auto is_fit_of = [&](const Encoding& encoding, double fitted, double whole) {
    const bool is_fitted_codebook = is_fitted(&encoding) && encoding.grid == Encoding::Grid::kCodebook;
    const double most = is_fitted_codebook ? kMostErrorOfCodebookFit : kMostErrorOfFit;
    const bool has_shrunk = fitted < whole && errors <= whole + groups.noise[i];
    return has_shrunk || errors <= most * most * whole;
  };
  return (is_own_fit() && is_fit_of(encoding_, decoded, truth)) ||
         (is_fitted(of_truth_) && is_fit_of(*of_truth_, truth, decoded));
}

bool EncodingBudget::is_own_fit() const { return is_fitted(&encoding_) || encoding_.grid == Encoding::Grid::kCodebook; }

}  // namespace tolera
