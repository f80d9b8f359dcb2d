#include <algorithm>
#include <cmath>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/value_fit.h"
#include "core/dtypes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Noise before the cast may tip a value over a tie. Noise of more than this share of a step would be a cause itself.
constexpr double kMostNoiseInSteps = 0.125;
// What passing through f32 on the way does to a value.
constexpr double kDoubleRounding = 0x1p-23;
// Every result is rounded to its own dtype. That is only worth saying if nothing came before but arithmetic in f32.
constexpr double kMostNoiseBeforeStoring = 32 * kDoubleRounding;
// Formats with the same digits differ only in a few tiny values, so a later one must be better by more than luck.
constexpr double kClearlyFiner = 0.5;

// The cast that leaves the least error. Of equals, the one to the narrowest dtype.
std::optional<ValueModel> closest_cast(const SampledFailure& failure) {
  std::optional<ValueModel> best;
  long double least_residual = INFINITY;
  for (const DType dtype : ((kFloat8s | kFloats) - DType::kF8E8M0 - DType::kF64).members()) {
    const double step = std::ldexp(1.0, -float_format(dtype).mantissa_bits);
    for (const bool truncates : {false, true}) {
      const ValueModel model{.dtype = dtype, .truncates = truncates};
      const ValueModel noisy{.dtype = dtype, .truncates = truncates, .noise_rtol = kMostNoiseInSteps * step};
      // The few listed mismatches rule out most casts, at a fraction of the sample's cost.
      if (least_residual == 0 || !clears_the_mismatches(failure, noisy)) continue;
      long double residual = 0;
      for (const Residual& element : undo(model, failure.finite)) residual += element.after * element.after;
      if (residual >= kClearlyFiner * least_residual) continue;
      best = model;
      least_residual = residual;
    }
  }
  return best;
}

}  // namespace

std::optional<Pattern> find_rounded(const SampledFailure& failure) {
  if (!suits_a_value_model(failure)) return {};
  const std::optional<ValueModel> cast = closest_cast(failure);
  if (!cast) return {};
  // A cast predicts its own rounding, so none is set aside.
  if (share_left(undo(*cast, failure.finite)) >= kMostShareLeft) return {};
  const Criterion& own = failure.report.criterion;
  double most_noise = std::ldexp(kMostNoiseInSteps, -float_format(*cast->dtype).mantissa_bits);
  if (!cast->truncates && cast->dtype == real_dtype(failure.actual.layout().dtype)) {
    most_noise = std::min(most_noise, kMostNoiseBeforeStoring);
  }
  // Under the criterion of rounding, a value that was tipped over is the very complaint.
  const double least_noise = own.kind == Criterion::Kind::kRounded ? 0 : kDoubleRounding;
  ValueModel model = *cast;
  model.noise_rtol = std::min(std::max(own.rtol, least_noise), most_noise);
  if (!model_explains(failure, model, {})) return {};

  model.noise_atol = std::min(own.atol, most_noise * median_size(failure.finite.expected));
  // Later steps may round again in a finer dtype.
  const double later_noise = failure.dtypes.epsilon() <= most_noise ? failure.dtypes.epsilon() : 0;
  const Criterion within{
      .rtol = std::max(model.noise_rtol, later_noise), .atol = model.noise_atol, .equal_nan = own.equal_nan};
  if (!model_holds_everywhere(failure, model, within)) return {};
  const std::string text =
      fmt::format("actual is expected {} to {}", model.truncates ? "truncated" : "rounded", *model.dtype);
  return Pattern{
      .kind = "rounded", .text = text, .dtype = model.dtype, .mode = model.truncates ? "truncate" : "nearest"};
}

}  // namespace tolera::diagnosis
