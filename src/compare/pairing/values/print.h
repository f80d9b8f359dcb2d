// A print is a few hundred numbers that stand for a tensor. Noise in the tensor is about the same noise in its print.
#pragma once

#include <cmath>
#include <vector>

namespace tolera::pairing {

struct Print {
  Print() = default;
  // `rounding` is the relative error that the tensor's dtype or encoding explains.
  Print(std::vector<float> values, double rounding);

  std::vector<float> values;
  double size = 0;      // the norm
  double spread = 0;    // the norm, less the mean
  double rounding = 0;  // as a distance
};

// Squared. It may stop counting above `bound`.
float squared_distance(const float* a, const float* b, size_t count, float bound = INFINITY);
double distance(const Print& a, const Print& b);

// The distance that rounding explains.
double rounding_between(const Print& a, const Print& b);
// The largest distance at which two prints are too alike for an accident.
double reach_between(const Print& a, const Print& b);

}  // namespace tolera::pairing
