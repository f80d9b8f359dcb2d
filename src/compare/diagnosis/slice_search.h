// Guesses which elements share a factor or an offset: those of a row, a channel, a group or a tile.
#pragma once

#include "compare/diagnosis/sampled_failure.h"
#include "compare/diagnosis/slice_sums.h"

namespace tolera::diagnosis {

// Whether a slice has more error than the encoding explains. `typical` is the mean of the slices' `sizes`.
inline bool exceeds_encoding(const SliceSums& slice, Term term, double typical, const Resolution& resolution) {
  return slice.errors > resolution.noise() * resolution.noise() * std::max(slice.sizes(term), typical);
}
double typical_sizes(std::span<const SliceSums> slices, Term term);

struct SliceGuess {
  Dims extents;
  bool has_clear_borders;  // the numbers of neighbouring slices were seen to differ
};

// To be tried in this order. None, at little cost, unless short runs of the window are fitted.
std::vector<SliceGuess> likely_slices(const SampledFailure& failure, Term term, const Window& window);

}  // namespace tolera::diagnosis
