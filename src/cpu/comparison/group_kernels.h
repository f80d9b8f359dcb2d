// The vector loop behind the verdict on quantised values.
#pragma once

#include <cstdint>

namespace tolera::cpu {

// Of the values that share a scale. With NaN, Inf or an overflow among them, one of the sums is not finite.
struct GroupSums {
  float errors;  // squared
  float truth;   // squared
  float lowest;  // of the truth
  float highest;
};

// `size` is a multiple of 8.
void sum_groups(const float* decoded, const float* truth, int64_t groups, int size, GroupSums* sums);

}  // namespace tolera::cpu
