#include "compare/match/fingerprint.h"

#include <array>
#include <numeric>

namespace tolera {
namespace {

// As a share of the spread. Two bits a value leave 0.35, and unrelated values are 1.4 apart.
constexpr double kMostNoiseShare = 0.6;
// Unrelated fingerprints of n values lie within a share s of each other with a chance of about s^(n - 1).
constexpr double kLeastBitsOfLikeness = 20;

}  // namespace

Fingerprint::Fingerprint(std::vector<float> values, double rounding) : values(std::move(values)), is_taken(true) {
  const std::vector<float>& own = this->values;
  const double mean =
      std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(std::max<size_t>(own.size(), 1));
  for (const double value : own) {
    size += value * value;
    spread += (value - mean) * (value - mean);
  }
  size = std::sqrt(size);
  spread = std::sqrt(spread);
  this->rounding = rounding * size;
  const double share = own.size() < 2 ? 0 : std::exp2(-kLeastBitsOfLikeness / static_cast<double>(own.size() - 1));
  reach = std::max(this->rounding, std::min(share, kMostNoiseShare) * spread);
}

float squared_distance(std::span<const float> a, std::span<const float> b, float bound) {
  const size_t count = a.size();
  constexpr size_t kLanes = 8;
  constexpr size_t kBetweenChecks = 32;
  float total = 0;
  size_t done = 0;
  for (; done + kBetweenChecks <= count && total <= bound; done += kBetweenChecks) {
    std::array<float, kLanes> sums{};
    for (size_t i = done; i < done + kBetweenChecks; i += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const float gap = a[i + lane] - b[i + lane];
        sums[lane] += gap * gap;
      }
    }
    total += std::accumulate(sums.begin(), sums.end(), 0.0F);
  }
  for (; done < count && total <= bound; ++done) total += (a[done] - b[done]) * (a[done] - b[done]);
  return total;
}

double distance(const Fingerprint& a, const Fingerprint& b) { return std::sqrt(squared_distance(a.values, b.values)); }

}  // namespace tolera
