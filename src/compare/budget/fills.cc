#include "compare/budget/fills.h"

#include <algorithm>
#include <optional>

namespace tolera {
namespace {

// Sums of large terms come out small now and then, and so fill the range below the largest. Where none lies from an
// eighth of the largest down to an eighth of that, the large values are no such sums.
constexpr double kGap = 8;
// Masks are filled with 10,000 or more, so that exp() gives 0. A score may have been added to each.
constexpr double kLeastMaskFill = 8192;
constexpr double kSpreadOfMaskFill = 0x1p-7;
constexpr double kFewestMaskFills = 4;
constexpr double kFewestBelowGap = 8;

struct Gap {
  double bound;
  double next = 0;  // the largest value below it
  double squares = 0;
  // Counts. The values that are `lost` have no right digit in the reference.
  double at_peak = 0, positive = 0, negative = 0, below = 0, lost = 0, zeros = 0;
};

template <class T>
std::optional<Gap> gap_below(double bound, double peak, std::span<const T> truth, const T* reference) {
  Gap gap{bound};
  for (size_t i = 0; i < truth.size(); ++i) {
    const double value = truth[i], size = std::fabs(value);
    if (size == 0) {
      ++gap.zeros;
    } else if (size >= bound) {
      ++(value > 0 ? gap.positive : gap.negative);
      gap.at_peak += std::fabs(size - peak) <= kSpreadOfMaskFill * peak ? 1 : 0;
    } else if (size <= bound / kGap) {
      gap.next = std::max(gap.next, size);
      gap.squares += (size / bound) * (size / bound);
      ++gap.below;
      gap.lost += reference != nullptr && std::fabs(reference[i] - value) > size / 2 ? 1 : 0;
    } else {
      return std::nullopt;
    }
  }
  return gap;
}

// Two kinds of result have such a gap, and the noise of their large values: those of a function that saturates, and
// sums that cancel but for what rounding leaves, as in a product that should be the identity.
bool are_massive(const Gap& gap, double peak, double epsilon) {
  const bool has_both_signs = gap.positive > 0 && gap.negative > 0;
  const bool saturates = (has_both_signs && 16 * (gap.positive + gap.negative) > gap.below) || 2 * gap.lost > gap.below;
  const bool cancels = peak < 0x1p20 && gap.next < std::min(8 * epsilon, 0x1p-20) * peak && gap.next > 0x1p-60 * peak;
  return gap.below >= kFewestBelowGap && !saturates && !cancels;
}

}  // namespace

template <class T>
Fills find_fills(std::span<const T> truth, const T* reference, const cpu::TileRange& range, double epsilon) {
  Fills fills{.data_peak = range.peak};
  while (fills.data_peak >= kLeastMaskFill || range.least < fills.data_peak / (kGap * kGap)) {
    const double peak = fills.data_peak;
    std::optional<Gap> gap = gap_below(peak / kGap, peak, truth, reference);
    const bool is_massive = gap && are_massive(*gap, peak, epsilon);
    // The fill of a second mask may lie in the gap.
    if (!gap && peak >= kLeastMaskFill) gap = gap_below(peak / (kGap * kGap), peak, truth, reference);
    if (!gap || !(is_massive || (peak >= kLeastMaskFill && gap->at_peak >= kFewestMaskFills))) break;
    // The zeros of a mask are added to scores of about 1.
    if (gap->below == 0) return gap->zeros > 0 ? Fills{gap->bound, 1, 1} : fills;
    fills = {gap->bound, gap->next, gap->squares > 0 ? gap->bound * std::sqrt(gap->squares / gap->below) : gap->next};
  }
  return fills;
}

template Fills find_fills(std::span<const float>, const float*, const cpu::TileRange&, double);
template Fills find_fills(std::span<const double>, const double*, const cpu::TileRange&, double);

}  // namespace tolera
