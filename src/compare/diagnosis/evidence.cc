#include "compare/diagnosis/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "compare/diagnosis/levels.h"
#include "core/layout.h"

namespace tolera::diagnosis {
namespace {

// A guess that changes an element's error by less than this share has nothing to say about it.
constexpr double kLeastEffect = 0.25;
// Noise lands somewhat nearer to a wrong guess about as often as farther, so a near miss pays this.
constexpr double kBitsOffForAMiss = 1;
// Less, where the size of the noise is known and what is left must match it.
constexpr double kBitsOffUnderEncoding = 0.25;
// One element that happens to have no error must not outweigh many that fit.
constexpr double kMostBitsAgainst = 3;
// Enough to prove any guess, and few enough to sort quickly.
constexpr size_t kMostWeighed = 512;
// Noise that a baseline does not have is less likely still, and must be a hundredth.
constexpr double kMostShareBeyondBaseline = 1e-4;
// In standard deviations: normal noise does not get this far in any tensor.
constexpr double kReachOfNoise = 8;
// The noise of a sum follows its terms, and the loudest row's root mean square is about this share of the peak.
constexpr double kLoudestRowToPeak = 0.25;
// One pair in so many, the worst, has no say in how large the noise is.
constexpr int64_t kPairsPerOutlier = 64;

// How unlikely it is, in bits, that noise which errs by `before` comes within `after` of a guess.
double bits_for_closeness(const Residual& element, const Resolution& resolution) {
  const long double scale = std::max<long double>(std::fabs(element.value), element.before);
  const long double half_step = resolution.step_at(static_cast<double>(std::min<long double>(scale, 0x1p1023))) / 2.0L;
  const auto bits = static_cast<double>(std::log2(element.before / std::max(element.after, half_step)));
  // The least error could as well have had the other sign.
  if (element.after == 0) return std::max(bits, 1.0);
  if (element.after <= half_step) return std::max(bits, 0.0);
  return std::max(bits - (resolution.noise() > 0 ? kBitsOffUnderEncoding : kBitsOffForAMiss), -kMostBitsAgainst);
}

double bits_of_evidence(const std::vector<Residual>& elements, const Resolution& resolution,
                        const DegreesOfFreedom& freedom) {
  std::vector<double> values;
  std::vector<const Residual*> affected;
  values.reserve(elements.size());
  for (const Residual& element : elements) {
    values.push_back(element.value);
    if (std::fabs(element.before - element.after) > kLeastEffect * element.before) affected.push_back(&element);
  }
  // Where most elements are affected, a part of them tells as well how common a value is.
  const size_t stride = std::max<size_t>(affected.size() / kMostWeighed, 1) | 1;
  for (size_t i = 0; i * stride < elements.size(); ++i) values[i] = values[i * stride];
  values.resize((elements.size() + stride - 1) / stride);
  std::sort(values.begin(), values.end());

  std::vector<double> bits;
  std::unordered_set<double> computed;
  for (size_t i = 0; i < affected.size(); i += stride) {
    const Residual& element = *affected[i];
    const auto [begin, end] = std::equal_range(values.begin(), values.end(), element.value);
    const auto repeats = static_cast<double>(std::max<ptrdiff_t>(end - begin, 1));
    const double rarity = std::log2(static_cast<double>(values.size()) / repeats);
    double own = bits_for_closeness(element, resolution);
    // To meet the very value in another place is as unlikely as the value is rare.
    if (freedom.moves_values && element.after == 0) own = std::max(own, rarity);
    // A common value is easy to hit, however many digits it has, unless it is computed for the first time.
    const bool is_new = !freedom.moves_values && computed.insert(element.value).second;
    if (repeats > 1 && !is_new) own = std::min(own, rarity);
    bits.push_back(own - freedom.bits_per_element);
  }
  // A fitted number can put any one element right.
  for (int k = 0; k < freedom.fitted_numbers && !bits.empty(); ++k)
    bits.erase(std::max_element(bits.begin(), bits.end()));
  return std::accumulate(bits.begin(), bits.end(), 0.0) - std::log2(freedom.rival_guesses);
}

}  // namespace

double share_left(const std::vector<Residual>& elements, const std::optional<Resolution>& rounding) {
  long double before = 0;
  long double after = 0;
  long double values = 0;
  for (const Residual& element : elements) {
    const long double excused = rounding ? rounding->step_at(element.value) / 2.0L : 0;
    const long double left = std::max(element.after - excused, 0.0L);
    before += element.before * element.before;
    after += left * left;
    values += static_cast<long double>(element.value) * element.value;
  }
  if (rounding) after -= rounding->noise() * rounding->noise() * values;
  return after <= 0 ? 0 : static_cast<double>(after / before);
}

bool clears_the_error(const std::vector<Residual>& elements, const Resolution& dtypes) {
  return share_left(elements) < kMostShareLeftWithRounding && share_left(elements, dtypes) < kMostShareLeft;
}

bool explains(const std::vector<Residual>& elements, const Pairs& sample, const Resolution& dtypes,
              const DegreesOfFreedom& freedom) {
  return clears_the_error(elements, dtypes) &&
         bits_of_evidence(elements, dtypes.as_used_by(sample), freedom) >= kLeastBitsOfEvidence;
}

bool is_only_noise(double left, double share_left, const Failure& failure) {
  const double most_share = failure.has_baseline ? kMostShareBeyondBaseline : kMostShareOfUnknownNoise;
  return left <= failure.noise || (!failure.is_a_part && left <= kMostNoise && share_left <= most_share);
}

std::optional<Criterion> tolerance_for_noise(const Pairs& undone, double share_left, const Failure& failure) {
  if (undone.size() == 0 || Resolution::of_dtypes(failure).epsilon() == 0) return {};
  std::vector<std::pair<double, double>> gaps_and_sizes;
  double peak = 0;
  for (int64_t i = 0; i < undone.size(); ++i) {
    gaps_and_sizes.emplace_back(std::fabs(undone.actual[i] - undone.expected[i]), std::fabs(undone.expected[i]));
    peak = std::max(peak, gaps_and_sizes.back().second);
  }
  const int64_t kept = undone.size() - ceil_div(undone.size(), kPairsPerOutlier);
  std::nth_element(gaps_and_sizes.begin(), gaps_and_sizes.begin() + kept, gaps_and_sizes.end());
  long double gaps = 0;
  long double sizes = 0;
  for (const auto& [gap, size] : std::span(gaps_and_sizes).first(kept)) {
    gaps += static_cast<long double>(gap) * gap;
    sizes += static_cast<long double>(size) * size;
  }
  if (gaps == 0 || sizes == 0) return {};
  const auto left = static_cast<double>(std::sqrt(gaps / sizes));
  if (!is_only_noise(left, share_left, failure) && left > rounding_shown_by(undone)) return {};
  const double size = std::max(static_cast<double>(std::sqrt(sizes / kept)), kLoudestRowToPeak * peak);
  Criterion within = allowing_for_rounding(failure);
  within.rtol = std::max(within.rtol, kReachOfNoise * left);
  within.atol = std::max(within.atol, kReachOfNoise * left * size);
  return within;
}

}  // namespace tolera::diagnosis
