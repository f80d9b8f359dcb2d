#include "compare/diagnosis/value_fit.h"

#include <algorithm>
#include <cmath>

#include "compare/views/adapted_readers.h"
#include "cpu/kernels.h"

namespace tolera::diagnosis {
namespace {

// One to fit a number to, and two to try it on.
constexpr int64_t kLeastToFit = 3;
// The worst mismatches are also those with the most noise, so it is enough that their error is halved.
constexpr double kMostShareLeftOfMismatches = 0.25;

}  // namespace

bool suits_a_value_model(const SampledFailure& failure) {
  return failure.report.mismatches >= kLeastToFit && failure.finite.size() > 0 &&
         is_complex(failure.actual.layout().dtype) == is_complex(failure.expected.layout().dtype);
}

std::vector<Residual> undo(const ValueModel& model, const Pairs& pairs) {
  const int64_t padded = ceil_div(pairs.size(), cpu::kMaxGranule) * cpu::kMaxGranule;
  Pairs lanes = pairs;
  lanes.actual.resize(padded);
  lanes.expected.resize(padded);
  std::vector<double> predicted(padded);
  cpu::pair_kernels().predict(model, lanes.actual.data(), lanes.expected.data(), padded, predicted.data());

  std::vector<Residual> elements;
  elements.reserve(pairs.size());
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const long double actual = pairs.actual[i];
    long double before = std::fabs(actual - pairs.expected[i]);
    // A tiny factor or a narrow dtype takes anything to nearly zero, so it must also beat the guess of zero.
    if (model.offset == 0) before = std::min(before, std::fabs(actual));
    const double guess = std::isfinite(predicted[i]) ? predicted[i] : std::numeric_limits<double>::max();
    elements.push_back({pairs.actual[i], before, std::fabs(actual - guess)});
  }
  return elements;
}

bool clears_the_mismatches(const SampledFailure& failure, const ValueModel& model) {
  return share_left(undo(model, pairs_of(failure.listed).finite()), failure.dtypes) < kMostShareLeftOfMismatches;
}

bool model_explains(const SampledFailure& failure, const ValueModel& model, const DegreesOfFreedom& freedom) {
  return clears_the_mismatches(failure, model) &&
         explains(undo(model, failure.finite), failure.finite, failure.dtypes, freedom);
}

bool model_holds_everywhere(const SampledFailure& failure, const ValueModel& model, const Criterion& within) {
  if (is_complex(failure.actual.layout().dtype)) {
    return agree_everywhere(PartsReader(failure.actual), PartsReader(failure.expected), within, failure.progress,
                            model);
  }
  return agree_everywhere(failure.actual, failure.expected, within, failure.progress, model);
}

}  // namespace tolera::diagnosis
