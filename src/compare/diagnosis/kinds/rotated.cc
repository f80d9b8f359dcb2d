#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/boxes.h"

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
// A small rotation changes the sorted values of a row less than the values, by up to the root of its length.
constexpr double kLeastShareMixed = 0.01;

// Sums of squares over rows, each relative to the row's norm.
class Norms {
 public:
  explicit Norms(int64_t length) : length_(static_cast<double>(length)) {}

  // False once some row has plainly changed its norm.
  bool add(std::span<const SliceSums> rows) {
    for (const SliceSums& row : rows) add(row);
    return largest_change_ <= kMostNoise * kMostNoise;
  }

  double change() const { return change_; }

  // Rows that all have one norm, as after a normalisation, keep it whatever went wrong before.
  bool are_kept() const {
    const bool is_no_accident = kRotationContrast * kRotationContrast * change_ < std::min(error_ / length_, spread_);
    return is_no_accident && turned_ >= kLeastRows && error_of_turned_ >= kLeastShareTurned * error_;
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

// New signs or new places keep a row's norm too, but leave the sizes of its values as they were.
bool mixes_values(Pairs pairs, int64_t length, double change_of_norms) {
  const Dims rows{pairs.size() / length, length};
  const auto relative_errors = [&] {
    double sum = 0;
    for (const SliceSums& row : sum_slices(pairs, whole_box(rows), {1, length})) {
      if (row.values > 0) sum += row.errors / row.values;
    }
    return sum;
  };
  const double errors = relative_errors();
  for (std::vector<double>* side : {&pairs.actual, &pairs.expected}) {
    for (double& value : *side) value = std::fabs(value);
  }
  if (relative_errors() < kMostShareLeft * errors) return false;
  for (std::vector<double>* side : {&pairs.actual, &pairs.expected}) {
    for (auto row = side->begin(); row != side->end(); row += length) std::sort(row, row + length);
  }
  const double noise = change_of_norms * static_cast<double>(length);
  // The sorted values of two unrelated rows differ by about 1 / length, squared and relative.
  const double if_mixed = std::min(errors, static_cast<double>(rows[0]) / static_cast<double>(length));
  return relative_errors() > std::max(kRotationContrast * noise, kLeastShareMixed * if_mixed);
}

// Every RoPE turns the last channel most slowly, however it pairs them.
bool spares_last_channel(const Pairs& pairs, int64_t length) {
  const auto channels = sum_slices(pairs, whole_box({pairs.size() / length, length}), {pairs.size() / length, 1});
  double errors = 0;
  for (const SliceSums& channel : channels) errors += channel.errors;
  return channels.back().errors < kMostShareLeft * errors / static_cast<double>(length);
}

}  // namespace

std::optional<Pattern> find_rotated(const SampledFailure& failure) {
  const Dims& shape = failure.shape();
  if (!failure.is_real() || failure.report.nonfinite_mismatches > 0) return {};
  if (shape.size() < 2 || shape.back() < 2 || shape.back() > kLongestRow) return {};
  const int64_t length = shape.back();
  const Dims row = joined_dims(Dims::filled(shape.size() - 1, 1), {length});

  const auto [box, pairs] =
      Window(failure, box_around(failure.summary.diagnosis.worst.front().index, shape,
                                 std::max(kRotationBox, 4 * kLeastRows * length), shape.size() - 1));
  Norms near(length);
  if (!near.add(sum_slices(pairs, box, row)) || !near.are_kept() || !mixes_values(pairs, length, near.change()))
    return {};
  Norms all(length);
  if (!all_slices(failure, row, [&](std::span<const SliceSums> rows) { return all.add(rows); }) || !all.are_kept())
    return {};
  std::string text = "the rows are rotated: their values differ, but linalg.norm(actual, axis=-1) agrees";
  if (spares_last_channel(pairs, length)) {
    text +=
        " (RoPE that pairs 2i with 2i + 1 where the other pairs i with i + d/2, or has other positions or another "
        "base?)";
  }
  return Pattern{.kind = "rotated", .text = text};
}

}  // namespace tolera::diagnosis
