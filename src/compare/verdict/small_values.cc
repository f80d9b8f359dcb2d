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
// Of the relative errors' mean square, the share that a factor may leave. The second is no chance among any count.
constexpr double kMostLeft = 0.2;
constexpr double kSurelyLeft = 1e-3;
constexpr double kFewestErrors = 4;
// A line is small from an eighth of the data's size down. If it cancels, this many epsilons of its terms remain.
constexpr double kSmallLine = 0.125;
constexpr double kEpsilonsOfResidue = 4;
// A tensor with fewer values is a list of numbers, which have no noise in common and no long tail of it.
constexpr int64_t kFewestAlike = 16;
constexpr double kMostEpsilonsOfFew = 3;
// So many zeros are a structure. A ReLU's are too, but hardly any of those lie near enough to its edge to be crossed.
constexpr int kValuesPerZero = 8;
constexpr int kZerosPerWrongZero = 4;

// Some values of a tile, and their errors.
struct Run {
  const float* truth;
  const float* errors;
  int64_t length;
  int64_t stride = 1;
};

constexpr int64_t kPiece = cpu::kTileGranule;

// If a factor leaves only kMostLeft, at most that share of the errors points the other way. Noise shows more than that
// in its first piece or two, without a division.
bool may_point_one_way(const Run& run) {
  constexpr double kByChance = 1.5;
  int outward = 0, inward = 0;
  const auto count_piece = [&](int64_t first, int64_t length, int64_t stride) {
#pragma omp simd reduction(+ : outward, inward)
    for (int64_t i = 0; i < length; ++i) {
      const float product = run.errors[(first + i) * stride] * run.truth[(first + i) * stride];
      outward += product > 0 ? 1 : 0;
      inward += product < 0 ? 1 : 0;
    }
  };
  for (int64_t first = 0; first < run.length; first += kPiece) {
    const int64_t length = std::min(kPiece, run.length - first);
    run.stride == 1 && length == kPiece ? count_piece(first, kPiece, 1) : count_piece(first, length, run.stride);
    const double allowed =
        kMostLeft * static_cast<double>(first + length) + (first + length < run.length ? kByChance : 0);
    if (std::min(outward, inward) > allowed) return false;
  }
  return true;
}

// Whether the errors are one multiple of the truth, by more than chance gives in so many `tries`.
bool is_scaled(const Run& run, double least, double tries) {
  if (!may_point_one_way(run)) return false;
  double count = 0, sum = 0, squares = 0;
  for (int64_t i = 0; i < run.length * run.stride; i += run.stride) {
    // Fills and padding are exact, and say nothing of the values beside them.
    if (run.errors[i] == 0 || run.truth[i] == 0) continue;
    const double relative = double{run.errors[i]} / run.truth[i];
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

bool is_unrelated(const Run& run, double size_of_data, double epsilon) {
  const double data = static_cast<double>(run.length) * size_of_data * size_of_data;
  double truth = 0, errors = 0;
  for (int64_t i = 0; i < run.length * run.stride && truth < kSmallLine * kSmallLine * data; i += run.stride) {
    truth += std::pow(run.truth[i], 2);
    errors += std::pow(run.errors[i], 2);
  }
  const double residue = kEpsilonsOfResidue * std::min(epsilon, epsilon_of(DType::kF32));
  return truth < kSmallLine * kSmallLine * data && 4 * errors > truth && errors > residue * residue * data;
}

// A function on a grid may rightly lose its smooth tail.
bool is_rough_piece(const Tile& tile, int64_t start) {
  const std::span<const float> piece(tile.truth + start, kPiece);
  return start % tile.shape.pitch + kPiece <= tile.shape.extent[2] && !std::ranges::is_sorted(piece) &&
         !std::ranges::is_sorted(piece, std::greater());
}

// Zeros have been clipped or masked, and so do not count.
bool is_half_below(float bound, const float* truth, int64_t count, int64_t stride) {
  int64_t above = 0, all = 0;
  if (stride == 1) {
    above = cpu::tile_kernels().count_above(truth, count, bound);
    all = cpu::tile_kernels().count_above(truth, count, 0);
  } else {
    for (int64_t i = 0; i < count * stride; i += stride) {
      all += truth[i] != 0 ? 1 : 0;
      above += std::fabs(truth[i]) > bound ? 1 : 0;
    }
  }
  return all > 0 && 2 * above <= all;
}

bool has_small_lines(const Tile& tile, int64_t offset, float bound) {
  const cpu::TileShape& shape = tile.shape;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const float* const start = tile.truth + tile.offset_of(axis, tile.line_through(axis, offset), 0);
    if (!is_half_below(bound, start, axis == 2 ? shape.pitch : shape.extent[axis], tile.offset_of(axis, 0, 1)))
      return false;
  }
  return true;
}

// Ids and counts, unless the dtype is so coarse at this size that values are whole by chance.
bool holds_whole_numbers(const Tile& tile, double elements) {
  const auto is_whole = [&](float value) { return value / tile.scale == std::round(value / tile.scale); };
  return std::pow(tile.peak / tile.scale * tile.format.epsilon, elements) < kChanceOfFalseAlarm &&
         std::all_of(tile.truth, tile.truth + tile.shape.size(), is_whole);
}

// The largest error at the positions that it is offered.
struct Largest {
  const float* errors;
  float size = 0;
  std::optional<int64_t> offset{};

  void offer(int64_t begin, int64_t end, const auto& counts) {
    constexpr int64_t kAtOnce = 8 * kPiece;
    for (int64_t first = begin; first < end; first += kAtOnce) {
      const int64_t last = std::min(first + kAtOnce, end);
      if (cpu::tile_kernels().count_above(errors + first, last - first, size) == 0) continue;
      for (int64_t i = first; i < last; ++i) {
        if (std::fabs(errors[i]) <= size || !counts(i, std::fabs(errors[i]))) continue;
        size = std::fabs(errors[i]);
        offset = i;
      }
    }
  }
};

}  // namespace

std::optional<tally::WorstPart> find_wrong_line(const Tile& tile, const Lines& squares,
                                                const std::function<double(double)>& limit_for, double elements) {
  const double least = std::max(kLeastFactor, tile.format.epsilon), size = tile.size_of_data();
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const double limit = limit_for(static_cast<double>(tile.shape.extent[axis]));
    for (int64_t line = 0; line < std::ssize(squares[axis]); ++line) {
      if (squares[axis][line] <= limit * limit * tile.counts[axis][line]) continue;
      const int64_t start = tile.offset_of(axis, line, 0);
      const Run run{tile.truth + start, tile.error + start, tile.shape.extent[axis], tile.offset_of(axis, 0, 1)};
      const bool is_small = tile.sizes[axis][line] < std::pow(kSmallLine * size, 2);
      if (!is_scaled(run, least, elements) && !(is_small && is_unrelated(run, size, tile.format.epsilon))) continue;
      return tally::WorstPart{std::sqrt(squares[axis][line] / tile.counts[axis][line]), limit, start, axis};
    }
  }
  // Where there are no lines across, pieces stand in for them.
  const double limit = limit_for(kPiece);
  for (int64_t start = 0; tile.first_line_axis == 2 && start < tile.shape.size(); start += kPiece) {
    const double score = std::sqrt(std::reduce(tile.squares + start, tile.squares + start + kPiece) / kPiece);
    const Run run{tile.truth + start, tile.error + start, kPiece};
    if (score <= limit || !(is_scaled(run, least, elements) || is_unrelated(run, size, tile.format.epsilon))) continue;
    if (is_rough_piece(tile, start)) return tally::WorstPart{score, limit, start, 2};
  }
  return {};
}

std::optional<int64_t> find_lost_value(const Tile& tile, double rtol, double elements) {
  const int64_t size = tile.shape.size();
  const float* const truth = tile.truth;
  const float* const errors = tile.error;
  // An error over this share of its value has taken half of the digits that the tolerance asks for.
  const auto share = static_cast<float>(std::sqrt(rtol));
  const auto is_gross = [&](int64_t i, float error) { return error > share * std::fabs(truth[i]); };
  Largest lost{errors};
  if (holds_whole_numbers(tile, elements)) {
    lost.offer(0, size,
               [&](int64_t i, float error) { return error >= std::max(tile.scale / 2, rtol * std::fabs(truth[i])); });
  }
  if (elements < kFewestAlike) {
    const double most = tile.format.epsilon > epsilon_of(DType::kF32) ? kMostEpsilonsOfFew * tile.format.epsilon : 1;
    lost.offer(0, size, [&](int64_t i, float error) { return is_gross(i, error) || error > most * tile.peak; });
    return lost.offset;
  }

  const cpu::GrossErrors gross = cpu::tile_kernels().find_gross_errors(truth, errors, size, share);
  if (gross.largest == 0) return lost.offset;
  const auto count = static_cast<int64_t>(tile.count()), zeros = gross.zeros - (size - count);
  if (kValuesPerZero * zeros >= count && kZerosPerWrongZero * gross.wrong_zeros >= zeros) {
    lost.offer(0, size, [&](int64_t i, float /*error*/) { return truth[i] == 0; });
  }
  // Sums cancel only now and then, so where many values are small, they have been computed at their own size.
  if (2 * cpu::tile_kernels().count_above(truth, size, gross.largest / share) <= count - zeros) {
    lost.offer(0, size,
               [&](int64_t i, float error) { return is_gross(i, error) && has_small_lines(tile, i, error / share); });
  }
  for (int64_t start = 0; start < size; start += kPiece) {
    const auto is_wrong = [&](int64_t i) { return is_gross(i, std::fabs(errors[i])); };
    if (!is_wrong(start) || !is_wrong(start + kPiece - 1)) continue;
    if (is_scaled({truth + start, errors + start, kPiece}, share, elements) && is_rough_piece(tile, start)) {
      lost.offer(start, start + kPiece, is_gross);
    }
  }
  return lost.offset;
}

}  // namespace tolera
