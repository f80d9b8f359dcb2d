#include "compare/verdict/small_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "compare/verdict/limits.h"

namespace tolera {
namespace {

// In f32, the rounding of a large logit or of a row's sum can scale a whole row by less than this.
constexpr double kLeastFactor = 1e-4;
// Of the relative errors' mean square, the share that the factor may leave.
constexpr double kMostLeft = 0.2;
// So little is no chance, however few the values are.
constexpr double kSurelyLeft = 1e-3;
constexpr double kFewestErrors = 4;
constexpr int64_t kPiece = cpu::kTileGranule;

bool is_scaled(const float* truth, const float* errors, int64_t length, int64_t stride, double least, double tries) {
  double count = 0, sum = 0, squares = 0;
  for (int64_t i = 0; i < length * stride; i += stride) {
    // Fills and padding are exact, and say nothing of the values beside them.
    if (errors[i] == 0 || truth[i] == 0) continue;
    const double relative = double{errors[i]} / truth[i];
    count += 1;
    sum += relative;
    squares += relative * relative;
    // Nearly every line is told from its first few values.
    if (count == kFewestErrors && 2 * std::fabs(sum) < least * count) return false;
  }
  if (count < kFewestErrors || std::fabs(sum) < least * count) return false;
  const double left = std::max(1 - sum * sum / (count * squares), 0.0);
  return left <= kSurelyLeft || (left <= kMostLeft && tries * std::pow(left, (count - 1) / 2) < kChanceOfFalseAlarm);
}

// Zeros have been clipped or masked, and so do not count.
bool is_half_below(float bound, const float* truth, int64_t count, int64_t stride) {
  int below = 0, all = 0;
#pragma omp simd reduction(+ : below, all)
  for (int64_t i = 0; i < count; ++i) {
    const float size = std::fabs(truth[i * stride]);
    all += size > 0 ? 1 : 0;
    below += size > 0 && size < bound ? 1 : 0;
  }
  return below > 0 && 2 * below >= all;
}

bool has_small_lines(const Tile& tile, int64_t offset, float bound) {
  const cpu::TileShape& shape = tile.shape;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const int64_t line = shape.line_of(axis, offset / shape.pitch) + (axis < 2 ? offset % shape.pitch : 0);
    const float* const start = tile.truth + tile.offset_of(axis, line, 0);
    if (!is_half_below(bound, start, shape.extent[axis], tile.offset_of(axis, 0, 1))) return false;
  }
  return true;
}

}  // namespace

std::optional<int64_t> find_lost_value(const Tile& tile, const float* errors, float share, bool are_alike) {
  const int64_t size = tile.shape.size();
  const float* const truth = tile.truth;
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (int64_t i = 0; i < size; ++i) {
    const float error = std::fabs(errors[i]);
    largest = at_least(largest, error > share * std::fabs(truth[i]) ? error : 0);
  }
  if (largest == 0 || (are_alike && !is_half_below(largest / share, truth, size, 1))) return {};
  std::optional<int64_t> found;
  float bar = 0;
  for (int64_t i = 0; i < size; ++i) {
    const float error = std::fabs(errors[i]);
    if (error <= bar || error <= share * std::fabs(truth[i])) continue;
    if (are_alike && !has_small_lines(tile, i, error / share)) continue;
    found = i;
    bar = error;
  }
  return found;
}

std::optional<tally::WorstPart> find_scaled_line(const Tile& tile, const float* errors, const Lines& squares,
                                                 const std::function<double(double)>& limit_for, double tries) {
  const double least = std::max(kLeastFactor, tile.format.epsilon);
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const int64_t length = tile.shape.extent[axis], stride = tile.offset_of(axis, 0, 1);
    const double limit = limit_for(static_cast<double>(length));
    for (int64_t line = 0; line < std::ssize(squares[axis]); ++line) {
      if (squares[axis][line] <= limit * limit * tile.counts[axis][line]) continue;
      const int64_t start = tile.offset_of(axis, line, 0);
      if (!is_scaled(tile.truth + start, errors + start, length, stride, least, tries)) continue;
      return tally::WorstPart{std::sqrt(squares[axis][line] / tile.counts[axis][line]), limit, start, axis};
    }
  }
  // Where there are no lines across, pieces stand in for them. A function on a grid may rightly lose its smooth tail.
  const double limit = limit_for(kPiece);
  for (int64_t start = 0; tile.first_line_axis == 2 && start < tile.shape.size(); start += kPiece) {
    const double score = std::sqrt(std::reduce(tile.error + start, tile.error + start + kPiece) / kPiece);
    const std::span<const float> piece(tile.truth + start, kPiece);
    if (score <= limit || !is_scaled(piece.data(), errors + start, kPiece, 1, least, tries)) continue;
    if (std::ranges::is_sorted(piece) || std::ranges::is_sorted(piece, std::greater())) continue;
    if (start % tile.shape.pitch + kPiece <= tile.shape.extent[2]) return tally::WorstPart{score, limit, start, 2};
  }
  return {};
}

}  // namespace tolera
