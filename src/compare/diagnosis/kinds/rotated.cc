#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/dtypes.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kRotationBox = 4096;
constexpr int64_t kLongestRow = 1 << 16;
// Norms must agree this many times better than chance would have them.
constexpr double kRotationContrast = 8;
// At three bits each, enough for the evidence that every cause needs.
constexpr int64_t kLeastRows = 6;
// Squared and relative: what the order of a sum of doubles can change.
constexpr double kRoundingOfSums = 0x1p-80;
// What one row must show by itself, and the share of the error that such rows must have.
constexpr double kLeastContrastOfRow = 4;
constexpr double kLeastShareTurned = 0.75;

// Sums of squares over rows, each relative to the row's norm.
class Norms {
 public:
  Norms(const std::vector<SliceSums>& rows, int64_t length) : length_(static_cast<double>(length)) {
    for (const SliceSums& row : rows) add(row);
  }

  double change() const { return change_; }

  // Rows that all have one norm, as after a normalisation, keep it whatever went wrong before.
  bool are_kept() const {
    const bool is_no_accident = kRotationContrast * kRotationContrast * change_ < std::min(error_ / length_, spread_);
    return is_no_accident && turned_ >= kLeastRows && error_of_turned_ >= kLeastShareTurned * error_ &&
           largest_change_ <= kMostNoise * kMostNoise;
  }

 private:
  void add(const SliceSums& row) {
    const double norm = std::sqrt(row.values);
    const double own_norm = std::sqrt(row.actual_values());
    const double larger = std::max(norm, own_norm);
    if (larger == 0) return;
    const double change = std::pow((own_norm - norm) / larger, 2);
    const double error = row.errors / larger / larger;
    change_ += change;
    largest_change_ = std::max(largest_change_, change);
    error_ += error;
    // An error in a random direction changes a norm by its size over the root of the row's length. Even one at right
    // angles changes it by half its square.
    const double by_chance = std::min(error / length_, error * error / 4);
    if (kLeastContrastOfRow * kLeastContrastOfRow * std::max(change, kRoundingOfSums) < by_chance) {
      ++turned_;
      error_of_turned_ += error;
    }
    if (previous_ > 0) spread_ += std::pow((norm - previous_) / std::max(norm, previous_), 2);
    previous_ = norm;
  }

  double length_;
  int64_t turned_ = 0;
  double change_ = 0;
  double largest_change_ = 0;
  double error_ = 0;
  double error_of_turned_ = 0;
  double spread_ = 0;  // from one row to the next
  double previous_ = 0;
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
  return change > kRotationContrast * change_of_norms + kRoundingOfSums;
}

}  // namespace

std::optional<Pattern> find_rotated(const SampledFailure& failure) {
  const Dims& shape = failure.shape();
  if (is_complex(failure.actual.layout().dtype) || is_complex(failure.expected.layout().dtype)) return {};
  if (shape.size() < 2 || shape.back() < 2 || shape.back() > kLongestRow || failure.report.nonfinite_mismatches > 0)
    return {};
  Dims axes;
  for (int axis = 0; axis + 1 < shape.size(); ++axis) axes.push_back(axis);
  if (slice_count(shape, axes) > kMostSlices) return {};

  const int64_t length = shape.back();
  const Box box = box_around(failure.summary.diagnosis.worst.front().index, shape,
                             std::max(kRotationBox, 4 * kLeastRows * length), shape.size() - 1);
  const Pairs pairs{values_in(failure.actual, box), values_in(failure.expected, box)};
  const Norms near(sum_slices(pairs.actual.data(), pairs.expected.data(), box.extent, axes), length);
  if (!near.are_kept() || !mixes_values(pairs, length, near.change())) return {};
  if (!Norms(sum_slices(failure, axes), length).are_kept()) return {};
  return Pattern{.kind = "rotated",
                 .text =
                     "every row keeps its norm, but is turned: linalg.norm(actual, axis=-1) agrees (RoPE that pairs "
                     "2i with 2i + 1 where the other pairs i with i + d/2, or has other positions or another base?)"};
}

}  // namespace tolera::diagnosis
