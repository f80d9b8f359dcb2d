// The words for a factor or an offset that differs from slice to slice, and for the faults of quantised weights.
#pragma once

#include <cmath>

#include "compare/diagnosis/sampled_failure.h"
#include "compare/diagnosis/slice_sums.h"

namespace tolera::diagnosis {

struct SliceNumbers {
  struct Range {
    int64_t count = 0;
    double least = INFINITY;
    double largest = -INFINITY;

    void add(double number) {
      ++count;
      least = std::min(least, number);
      largest = std::max(largest, number);
    }
  };
  Range all;
  Range changed;  // those that matter beside the noise
};

Pattern slice_pattern(Term term, const Dims& slice, const Dims& shape, const SliceNumbers& numbers);

// To go on with, if a guess leaves this rel_l2 and that is a quantiser's; else empty.
std::string quantisation_text(const SampledFailure& failure, double left);

// One period of an order, with a guess if it is a known packing.
std::string order_of_codes_text(const std::vector<int64_t>& order, int bits);

// A guess to end the text with, if the levels of actual's values point to a fault in decoding them; else empty.
std::string guess_from_levels(const SampledFailure& failure, Term term, const Dims& slice);

}  // namespace tolera::diagnosis
