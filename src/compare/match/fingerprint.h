// A few hundred numbers that stand for a tensor, or for a slice of one. They have about the noise that it has.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

namespace tolera {

struct Fingerprint {
  Fingerprint() = default;
  // `rounding` is the relative error that the tensor's dtype or encoding explains.
  Fingerprint(std::vector<float> values, double rounding);

  std::vector<float> values;
  bool is_taken = false;
  double size = 0;      // the norm
  double spread = 0;    // the norm, less the mean
  double rounding = 0;  // as a distance
  double reach = 0;     // the largest distance at which another is too alike for an accident
};

inline std::string_view bytes_of(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Squared. It may stop counting above `bound`.
float squared_distance(std::span<const float> a, std::span<const float> b, float bound = INFINITY);
double distance(const Fingerprint& a, const Fingerprint& b);

inline double rounding_between(const Fingerprint& a, const Fingerprint& b) { return std::max(a.rounding, b.rounding); }
inline double reach_between(const Fingerprint& a, const Fingerprint& b) { return std::max(a.reach, b.reach); }

}  // namespace tolera
