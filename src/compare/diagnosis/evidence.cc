#include "compare/diagnosis/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

namespace tolera::diagnosis {
namespace {

// An error that is all rounding goes under any guess once rounding is set aside, so the plain error must be halved too.
constexpr double kMostShareLeftWithRounding = 0.5;
// A guess that changes an element's error by less than this share has nothing to say about it.
constexpr double kLeastEffect = 0.25;
// Noise lands somewhat nearer to a wrong guess about as often as farther, so a near miss pays this.
constexpr double kBitsOffForAMiss = 1;
// One element that happens to have no error must not outweigh many that fit.
constexpr double kMostBitsAgainst = 3;
// Enough to prove any guess, and few enough to sort quickly.
constexpr size_t kMostWeighed = 512;

// How unlikely it is, in bits, that noise which errs by `before` comes within `after` of a guess.
double bits_for_closeness(const Undoing& element, const Grain& grain) {
  const long double scale = std::max<long double>(std::fabs(element.value), element.before);
  const long double half_step = grain.step_at(static_cast<double>(std::min<long double>(scale, 0x1p1023))) / 2.0L;
  const auto bits = static_cast<double>(std::log2(element.before / std::max(element.after, half_step)));
  // The least error could as well have had the other sign.
  if (element.after == 0) return std::max(bits, 1.0);
  if (element.after <= half_step) return std::max(bits, 0.0);
  return std::max(bits - kBitsOffForAMiss, -kMostBitsAgainst);
}

double bits_of_evidence(const std::vector<Undoing>& elements, const Grain& grain, const Liberties& taken) {
  std::vector<double> values;
  std::vector<const Undoing*> affected;
  values.reserve(elements.size());
  for (const Undoing& element : elements) {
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
    const Undoing& element = *affected[i];
    const auto [begin, end] = std::equal_range(values.begin(), values.end(), element.value);
    const auto repeats = static_cast<double>(std::max<ptrdiff_t>(end - begin, 1));
    const double rarity = std::log2(static_cast<double>(values.size()) / repeats);
    double own = bits_for_closeness(element, grain);
    // To meet the very value in another place is as unlikely as the value is rare.
    if (taken.moves_values && element.after == 0) own = std::max(own, rarity);
    // A common value is easy to hit, however many digits it has, unless it is computed for the first time.
    const bool is_new = !taken.moves_values && computed.insert(element.value).second;
    if (repeats > 1 && !is_new) own = std::min(own, rarity);
    bits.push_back(own);
  }
  // A fitted number can put any one element right.
  for (int k = 0; k < taken.fitted_numbers && !bits.empty(); ++k)
    bits.erase(std::max_element(bits.begin(), bits.end()));
  return std::accumulate(bits.begin(), bits.end(), 0.0) - std::log2(taken.rival_guesses);
}

}  // namespace

double share_left(const std::vector<Undoing>& elements, const std::optional<Grain>& rounding) {
  long double before = 0;
  long double after = 0;
  for (const Undoing& element : elements) {
    const long double excused = rounding ? rounding->step_at(element.value) / 2.0L : 0;
    const long double left = std::max(element.after - excused, 0.0L);
    before += element.before * element.before;
    after += left * left;
  }
  return after == 0 ? 0 : static_cast<double>(after / before);
}

bool clears_the_error(const std::vector<Undoing>& elements, const Grain& dtypes) {
  return share_left(elements) < kMostShareLeftWithRounding && share_left(elements, dtypes) < kMostShareLeft;
}

bool explains(const std::vector<Undoing>& elements, const Pairs& sample, const Grain& dtypes, const Liberties& taken) {
  return clears_the_error(elements, dtypes) &&
         bits_of_evidence(elements, dtypes.as_used_by(sample), taken) >= kLeastBitsOfEvidence;
}

}  // namespace tolera::diagnosis
