#include "compare/budget/fills.h"

#include <algorithm>
#include <optional>

namespace tolera {
namespace {

// A score may have been added to each fill.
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
std::optional<Gap> gap_below(double bound, double peak, std::span<const T> truth) {
  Gap gap{bound};
  for (const double value : truth) {
    const double size = std::fabs(value);
    if (size == 0) {
      ++gap.zeros;
    } else if (size >= bound) {
      ++(value > 0 ? gap.positive : gap.negative);
      gap.at_peak += std::fabs(size - peak) <= kSpreadOfMaskFill * peak ? 1 : 0;
    } else if (size <= bound / kGapBelowFills) {
      gap.next = std::max(gap.next, size);
      gap.squares += (size / bound) * (size / bound);
      ++gap.below;
    } else {
      return std::nullopt;
    }
  }
  return gap;
}

template <class T>
void count_lost(std::span<const T> truth, const T* reference, Gap& gap) {
  for (size_t i = 0; reference != nullptr && i < truth.size(); ++i) {
    const double value = truth[i], size = std::fabs(value);
    gap.lost += size > 0 && size < gap.bound && std::fabs(reference[i] - value) > size / 2 ? 1 : 0;
  }
}

// Two kinds of result have such a gap, and the noise of their large values: those of a function that saturates, and
// sums that cancel but for what rounding leaves, as in a product that should be the identity.
bool are_massive(const Gap& gap, double peak) {
  const bool has_both_signs = gap.positive > 0 && gap.negative > 0;
  const bool saturates = (has_both_signs && 16 * (gap.positive + gap.negative) > gap.below) || 2 * gap.lost > gap.below;
  const bool is_no_chance = gap.below >= kFewestBelowGap || (gap.below > 0 && gap.at_peak >= kFewestBelowGap);
  return is_no_chance && !saturates && !may_be_residue(std::pow(gap.next / peak, 2), 1.0);
}

}  // namespace

template <class T>
Fills find_fills(std::span<const T> truth, const std::function<const T*()>& reference, const cpu::TileRange& range) {
  Fills fills{.data_peak = range.peak};
  const bool is_two_valued = range.least >= range.peak * (1 - kSpreadOfMaskFill);
  while (is_two_valued || range.least < fills.data_peak / (kGapBelowFills * kGapBelowFills)) {
    const double peak = fills.data_peak;
    std::optional<Gap> gap = gap_below(peak / kGapBelowFills, peak, truth);
    if (gap) count_lost(truth, reference(), *gap);
    const bool is_massive = gap && are_massive(*gap, peak);
    // The fill of a second mask may lie in the gap.
    if (!gap) gap = gap_below(peak / (kGapBelowFills * kGapBelowFills), peak, truth);
    if (!gap || !(is_massive || (gap->at_peak >= kFewestMaskFills && gap->positive == 0))) break;
    if (gap->below == 0) return gap->zeros > 0 ? Fills{gap->bound, 0, 0} : fills;
    fills = {gap->bound, gap->next, gap->squares > 0 ? gap->bound * std::sqrt(gap->squares / gap->below) : gap->next};
  }
  return fills;
}

template Fills find_fills(std::span<const float>, const std::function<const float*()>&, const cpu::TileRange&);
template Fills find_fills(std::span<const double>, const std::function<const double*()>&, const cpu::TileRange&);

}  // namespace tolera
