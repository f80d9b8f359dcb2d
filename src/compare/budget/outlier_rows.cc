#include "compare/budget/outlier_rows.h"

#include <algorithm>
#include <cmath>

namespace tolera {
namespace {

// A row's error is that of its median piece, so that a wrong group does not raise it.
constexpr int kPiecesOfRow = 7;
constexpr int64_t kShortestPiece = 8;
// In noises. The usual row of GPTQ has 1.6.
constexpr double kErrorOfOutlierRow = 4.5;
constexpr double kErrorLeftToRow = 2;
// A row that has lost its original has another's values, unless it has grown as it was pushed apart.
constexpr double kLeastFactorOfRow = 0.4;
constexpr double kLeastGrowthOfRow = 1.5;

// All are of scores: values over their noise.
struct PieceSums {
  double errors = 0;
  double truth = 0;
  double products = 0;
};

PieceSums sum_piece(const Tile& tile, int64_t begin, int64_t end) {
  const float* const owns = tile.own;
  const float* const truths = tile.truth;
  const float* const all_errors = tile.error;
  float errors = 0, truth = 0, products = 0;
#pragma omp simd reduction(+ : errors, truth, products)
  for (int64_t i = begin; i < end; ++i) {
    const float per_noise = 1 / owns[i], error = all_errors[i] * per_noise, value = truths[i] * per_noise;
    errors += error * error;
    truth += value * value;
    products += error * value;
  }
  return {errors, truth, products};
}

}  // namespace

int64_t allow_outlier_rows(Tile& tile) {
  const int64_t width = tile.shape.extent[2];
  if (width < kPiecesOfRow * kShortestPiece) return 0;
  int64_t allowed = 0;
  for (int64_t first = 0; first < tile.shape.size(); first += tile.shape.pitch) {
    std::array<double, kPiecesOfRow> variances{};
    PieceSums row;
    for (int i = 0; i < kPiecesOfRow; ++i) {
      const int64_t begin = i * width / kPiecesOfRow, end = (i + 1) * width / kPiecesOfRow;
      const PieceSums piece = sum_piece(tile, first + begin, first + end);
      // What a factor explains is no noise.
      const double left = piece.truth > 0 ? piece.errors - piece.products * piece.products / piece.truth : 0;
      variances[i] = std::isfinite(left) ? std::max(left, 0.0) / static_cast<double>(end - begin) : 0;
      row = {row.errors + piece.errors, row.truth + piece.truth, row.products + piece.products};
    }
    std::ranges::sort(variances);
    const double error = std::sqrt(variances[kPiecesOfRow / 2]);
    const bool is_related = row.truth + row.products > kLeastFactorOfRow * row.truth;
    const bool has_grown =
        row.truth + 2 * row.products + row.errors > kLeastGrowthOfRow * kLeastGrowthOfRow * row.truth;
    if (error <= kErrorOfOutlierRow || !(is_related || has_grown)) continue;
    // No value is pushed much beyond its grid, whose ends lie about three times as far out as the usual value.
    const double most = 3 * std::sqrt(row.truth / static_cast<double>(width));
    const auto factor = static_cast<float>(std::max(std::min(error, most) / kErrorLeftToRow, 1.0));
    for (float& own : std::span(tile.own + first, width)) own *= factor;
    allowed += width;
  }
  return allowed;
}

}  // namespace tolera
