#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/dtypes.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kBoxElements = 4096;
constexpr int64_t kLongestRow = 1 << 16;
// Norms must agree this many times better than chance would have them.
constexpr double kLeastContrast = 8;
// At three bits each, enough for the evidence that every cause needs.
constexpr int64_t kLeastRows = 6;

// Means of squares over rows, each relative to the row's norm.
struct Norms {
  int64_t turned = 0;  // rows whose error is well beyond their change of norm
  double change = 0;
  double largest_change = 0;
  double error = 0;
  double spread = 0;  // from one row to the next

  explicit Norms(const std::vector<SliceSums>& rows) {
    double previous = 0;
    for (const SliceSums& row : rows) {
      const double norm = std::sqrt(row.values);
      const double larger = std::max(norm, std::sqrt(row.actual_values()));
      if (larger == 0) continue;
      const double own_change = std::pow((std::sqrt(row.actual_values()) - norm) / larger, 2);
      const double own_error = row.errors / larger / larger;
      change += own_change;
      largest_change = std::max(largest_change, own_change);
      error += own_error;
      turned += own_error > kLeastContrast * kLeastContrast * own_change ? 1 : 0;
      if (previous > 0) spread += std::pow((norm - previous) / std::max(norm, previous), 2);
      previous = norm;
    }
  }

  // An error in a random direction changes a norm by its size over the root of the row's length. Rows that all have one
  // norm, as after a normalisation, keep it whatever went wrong before.
  bool are_kept(int64_t length) const {
    const double chance = std::min(error / static_cast<double>(length), spread);
    return turned >= kLeastRows && largest_change <= kMostNoise * kMostNoise &&
           kLeastContrast * kLeastContrast * change < chance;
  }
};

// Values that only change places or signs also keep the sum of their sizes.
bool mixes_values(const Pairs& pairs, int64_t length, double change_of_norms) {
  double change = 0;
  for (int64_t begin = 0; begin < pairs.size(); begin += length) {
    double actual = 0;
    double expected = 0;
    for (int64_t i = begin; i < begin + length; ++i) {
      actual += std::fabs(pairs.actual[i]);
      expected += std::fabs(pairs.expected[i]);
    }
    if (actual != expected) change += std::pow((actual - expected) / std::max(actual, expected), 2);
  }
  // The second term is what the order of these sums can change.
  return change > kLeastContrast * change_of_norms + 0x1p-80;
}

}  // namespace

std::optional<FurtherPattern> find_rotated(const Case& known) {
  const Suspect& suspect = known.suspect;
  const Dims& shape = suspect.shape();
  if (is_complex(suspect.actual.layout().dtype) || is_complex(suspect.expected.layout().dtype)) return {};
  if (shape.size() < 2 || shape.back() < 2 || shape.back() > kLongestRow || suspect.report.nonfinite_mismatches > 0)
    return {};
  Dims axes;
  for (int axis = 0; axis + 1 < shape.size(); ++axis) axes.push_back(axis);
  if (slice_count(shape, axes) > kMostSlices) return {};

  const int64_t length = shape.back();
  const Box box = box_around(known.findings.diagnosis.worst.front().index, shape,
                             std::max(kBoxElements, 4 * kLeastRows * length), shape.size() - 1);
  const Pairs pairs{values_in(suspect.actual, box), values_in(suspect.expected, box)};
  const Norms near(sum_slices(pairs.actual.data(), pairs.expected.data(), box.extent, axes));
  if (!near.are_kept(length) || !mixes_values(pairs, length, near.change)) return {};
  if (!Norms(sum_slices(suspect, axes)).are_kept(length)) return {};
  return FurtherPattern{
      .kind = "rotated",
      .text =
          "every row keeps its norm, but is turned: linalg.norm(actual, axis=-1) agrees (RoPE that pairs "
          "2i with 2i + 1 where the other pairs i with i + d/2, or has other positions or another base?)"};
}

}  // namespace tolera::diagnosis
