#include "compare/verdict/tile_scorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "compare/verdict/limits.h"
#include "compare/verdict/small_values.h"
#include "core/layout.h"

namespace tolera {
namespace {

// Normal noise gets this far once in two million elements. It only picks what a failure shows.
constexpr double kScoreOfMismatch = 5;

// That of a line as exact as its baseline. Better ones must not make up for the others.
constexpr float kLeastTypicalSquare = 0.7;

// Rounding to f32 must not lift a bar.
constexpr double kJustUnder = 1 - 0x1p-22;

// This share of a line's noise may have one cause, such as the rounding of its sum.
constexpr double kSharedNoiseOfLine = 0.5;

}  // namespace

TileScorer::TileScorer(const Scoring& scoring, const Dims& shape)
    : scoring_(scoring),
      traits_(scoring.budget.traits()),
      shape_(shape),
      strides_(dense_strides(shape)),
      plan_(scoring.budget.plan(shape)),
      loader_(scoring.budget, plan_, scoring.criterion.equal_nan),
      elements_(static_cast<double>(element_count(shape))) {
  // Right quantisers clip a value now and then, and what is wrong under a scale is a whole block.
  const double limit = limit_of(traits_.margins, 1, elements_);
  const bool has_long_tails = traits_.block_shares_a_scale || traits_.has_moved_values;
  const double bound = scoring.slack * (has_long_tails ? limit : std::min(kScoreOfMismatch, limit));
  mismatch_bound_ = static_cast<float>(bound * bound);
}

int64_t TileScorer::score(const Box& box, tally::Scores& scores) {
  Tile& tile = loader_.load(scores);
  tile_ = &tile;
  tile.box = box;
  extent_ = permute(box.extent, plan_.order);
  position_ = offset_of(box.origin, strides_);
  const Estimate estimate = scoring_.budget.estimate(tile, scores);

  const cpu::TileKernels& kernels = cpu::tile_kernels();
  const int64_t size = tile.shape.size();
  float* const squares = tile.squares;
  const bool has_tolerance = scoring_.criterion.has_usual_tolerance();
  lost_value_.reset();
  const bool has_bias = traits_.bias != ErrorBudget::Bias::kIsExpected && tile.has_signs;
  tile.clear(squares_);
  if (has_bias) tile.clear(reference_bias_);
  const cpu::TileVariance variance{arrays_of(estimate.factors), arrays_of(estimate.caps), estimate.share,
                                   estimate.allowance};
  const cpu::ScoreSums sums =
      traits_.block_shares_a_scale
          ? kernels.score_groups(tile.shape, tile, tile.groups, squares_[2].data())
          : kernels.score(tile.shape, tile, variance,
                          {arrays_of(squares_), has_bias ? arrays_of(reference_bias_) : cpu::ByLine<float>()});
  const long double unit = 1 / static_cast<long double>(tile.scale);
  scores.truth += tile.sums.truth * unit * unit;
  scores.rounding += tile.sums.rounding * unit * unit;
  // The padding has been given noise too.
  scores.variance += sums.variance * tile.shape.extent[2] / tile.shape.pitch * unit * unit;
  scores.reference_error += tile.sums.reference_error * unit * unit;
  if (tile.beside_zeros) {
    const auto [error, offset] = *tile.beside_zeros;
    scores.beside_zeros.merge({error, 1, position_ + offset_under(strides_, offset)});
  } else {
    const double count = tile.count();
    scores.count += std::llround(count);
    if (count > 0) scores.finest_tile.merge({1, std::sqrt(sums.variance / count) / tile.scale});
    score_elements(sums.largest_square, scores);
    score_lines(scores);
    score_blocks(scores);
    if (has_bias) add_bias(sums, scores);
    scores.reference_bias += estimate.bias * sums.full_bias;
    if (has_tolerance) apply_usual_tolerance(sums.largest_square > mismatch_bound_, scores);
  }

  const auto mark = [&](int64_t offset, int64_t count) { std::fill_n(squares + offset, count, INFINITY); };
  for (const int64_t offset : loader_.nonfinite_mismatches()) mark(offset, 1);
  if (lost_value_) mark(*lost_value_, 1);
  for (const int64_t offset : failed_blocks_) mark(offset, traits_.block[2]);
  for (const int64_t offset : tile.wrong_elements) mark(offset, 1);
  for (const int64_t row : tile.unrelated_rows) {
    mark(row * tile.shape.pitch, tile.shape.extent[2]);
    scores.unrelated.merge({1, 1, position_ + offset_under(strides_, row * tile.shape.pitch)});
    ++scores.unrelated_rows;
  }
  const bool has_marks = nonfinite_mismatches() > 0 || lost_value_ || !failed_blocks_.empty() ||
                         !tile.unrelated_rows.empty() || !tile.wrong_elements.empty();
  if (has_marks && tile.kept != nullptr) {
    for (int64_t i = 0; i < size; ++i) squares[i] = tile.kept[i] != 0 ? squares[i] : 0;
    for (const int64_t offset : loader_.nonfinite_mismatches()) mark(offset, 1);
  }
  return has_marks || sums.largest_square > mismatch_bound_ ? kernels.count_above(squares, size, mismatch_bound_) : 0;
}

void TileScorer::score_elements(double largest_square, tally::Scores& scores) {
  if (largest_square == 0 || std::sqrt(largest_square) < scores.element.score) return;
  const float* const squares = tile_->squares;
  const float below = std::nextafter(static_cast<float>(largest_square), 0.0F);
  int64_t worst = 0;
  while (cpu::tile_kernels().count_above(squares + worst, tile_->shape.pitch, below) == 0) worst += tile_->shape.pitch;
  while (squares[worst] <= below) ++worst;
  scores.element.merge({std::sqrt(largest_square), 1, position_ + offset_under(strides_, worst)});
}

void TileScorer::score_lines(tally::Scores& scores) {
  const Lines& sums = squares_;
  const Tile& tile = *tile_;
  scores.squares += std::reduce(sums[2].begin(), sums[2].end(), 0.0);

  int longest = 2;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    // No line of this length has a lower limit, so most are dismissed by one product.
    const auto length = static_cast<double>(tile.shape.extent[axis]);
    const double least = scoring_.slack * traits_.margins.block * limit_of(traits_.margins, length, elements_);
    const auto bar_of = [&] {
      return static_cast<float>(kJustUnder * std::pow(least * scores.block.score / scores.block.limit, 2));
    };
    float bar = bar_of();
    const auto may_be_worst = [&](int64_t line) { return sums[axis][line] > bar * tile.counts[axis][line]; };
    for_each_where(std::ssize(sums[axis]), may_be_worst, [&](int64_t line) {
      offer(scores.block, sums[axis][line], tile.counts[axis][line], tile.offset_of(axis, line, 0), axis_of(axis));
      bar = bar_of();
    });
    if (!shape_.empty() && shape_[axis_of(axis)] > shape_[axis_of(longest)]) longest = axis;
  }
  if (traits_.has_baseline) add_typical_line(longest, scores);
}

// It uses up the sums. Logarithms are slow, so each is of a product.
void TileScorer::add_typical_line(int axis, tally::Scores& scores) {
  std::vector<float>& means = squares_[axis];
  divide(means, tile_->counts[axis]);
  int lines = 0;
  for (size_t line = 0; line < means.size(); ++line) {
    const bool holds_data = tile_->sizes[axis][line] > 0;
    const float mean = at_least(means[line], kLeastTypicalSquare);
    means[line] = holds_data ? mean : 1;
    lines += holds_data ? 1 : 0;
  }
  double logs = 0, product = 1;
  for (const float mean : means) {
    product *= mean;
    if (product < 0x1p-500 || product > 0x1p500) logs += std::log(std::exchange(product, 1));
  }
  scores.lines += lines / tiles_along(axis);
  scores.log_scores_of_lines += (logs + std::log(product)) / 2 / tiles_along(axis);
}

void TileScorer::apply_usual_tolerance(bool has_mismatches, tally::Scores& scores) {
  const Tile& tile = *tile_;
  if (tile.sums.truth == 0) return;
  const double size = tile.size_of_data();
  scores.inverse_sizes += static_cast<long double>(tile.count() / size) * tile.scale;
  const Criterion& usual = scoring_.criterion;
  const auto rtol = static_cast<float>(usual.rtol), atol = static_cast<float>(usual.atol * size);
  // A line with a pattern gets no margin for being a part.
  const auto limit_for = [&](double length) { return scoring_.slack * limit_of(traits_.margins, length, elements_); };
  const auto line = has_mismatches ? find_wrong_line(tile, squares_, limit_for, elements_) : std::nullopt;
  if (line) {
    scores.wrong_line.merge({line->score, line->limit, position_ + offset_under(strides_, line->position),
                             axis_of(static_cast<int>(line->axis))});
  } else if (has_mismatches) {
    // What the tolerance allows would hide the place of a fault.
#pragma omp simd
    for (int64_t i = 0; i < tile.shape.size(); ++i) {
      tile.squares[i] = std::fabs(tile.error[i]) > atol + rtol * std::fabs(tile.truth[i]) ? tile.squares[i] : 0;
    }
  }

  const std::optional<int64_t> lost = find_lost_value(tile, usual.rtol, elements_);
  if (!lost) return;
  const double error = std::fabs(tile.error[*lost]) / tile.scale;
  scores.lost_value.merge({error, 1, position_ + offset_under(strides_, *lost)});
  if (error > usual.atol * std::min(size / tile.scale, 1.0)) lost_value_ = lost;
}

void TileScorer::score_blocks(tally::Scores& scores) {
  const cpu::TileShape& shape = tile_->shape;
  const int64_t depth = traits_.block[0], height = traits_.block[1], width = traits_.block[2];
  const int64_t volume = std::min(depth, shape.extent[0]) * std::min(height, shape.extent[1]) * width;
  const double least =
      scoring_.slack * traits_.margins.block * limit_of(traits_.margins, static_cast<double>(volume), elements_);
  // Every block that fails under its own scale is marked, and not just the worst.
  const double most = traits_.block_shares_a_scale ? 1 : INFINITY;
  const auto bar_of = [&] { return std::pow(least * std::min(scores.block.score / scores.block.limit, most), 2); };
  double bar = bar_of();
  failed_blocks_.clear();
  std::vector<int64_t> rows;
  rows.reserve(depth * height);
  const int64_t blocks = shape.pitch / width;
  std::vector<float> sums(blocks + cpu::kTileBatch);
  const int64_t bands = ceil_div(shape.extent[1], height), slabs = ceil_div(shape.extent[0], depth);
  for (int64_t number = 0; number < shape.boxes * slabs * bands; ++number) {
    const int64_t i = number / bands % slabs * depth, j = number % bands * height;
    const int64_t first = (number / bands / slabs * shape.extent[0] + i) * shape.extent[1] + j;
    rows.clear();
    for (int64_t di = 0; di < std::min(depth, shape.extent[0] - i); ++di) {
      for (int64_t dj = 0; dj < std::min(height, shape.extent[1] - j); ++dj) {
        rows.push_back((first + di * shape.extent[1] + dj) * shape.pitch);
      }
    }
    cpu::tile_kernels().sum_blocks(tile_->squares, rows.data(), std::ssize(rows), width, blocks, sums.data());
    const auto offer_block = [&](int64_t block) {
      const auto count = static_cast<double>(std::ssize(rows) * std::min(width, shape.extent[2] - block * width));
      if (sums[block] <= bar * count) return;
      offer(scores.block, sums[block], count, rows[0] + block * width, tally::WorstPart::kBlock);
      bar = bar_of();
      if (traits_.block_shares_a_scale && sums[block] > least * least * count) {
        failed_blocks_.push_back(rows[0] + block * width);
      }
    };
    // Only the last block may be short.
    const auto bar_of_sum = static_cast<float>(kJustUnder * bar * static_cast<double>(std::ssize(rows) * width));
    for_each_where(
        blocks - 1, [&](int64_t block) { return sums[block] > bar_of_sum; }, offer_block);
    offer_block(blocks - 1);
  }
}

// The errors of a line often move together. What chance allows does not depend on actual, or more error could pass.
void TileScorer::add_bias(const cpu::ScoreSums& sums, tally::Scores& scores) {
  const Tile& tile = *tile_;
  double variance = sums.full_bias_squares;
  // The errors of a quantiser share no cause.
  for (int axis = tile.first_line_axis; axis < 3 && !traits_.has_scales(); ++axis) {
    int lines = 0;
    for (const float size : tile.sizes[axis]) lines += size > 0 ? 1 : 0;
    const float* const biases = reference_bias_[axis].data();
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t line = 0; line < reference_bias_[axis].size(); ++line) squares += biases[line] * biases[line];
    if (lines < 2) continue;
    const double shared = std::pow(kSharedNoiseOfLine * sums.full_bias, 2) / lines;
    variance = std::max(variance, tiles_along(axis) * std::max<double>(shared, squares));
  }
  scores.bias += sums.bias;
  scores.reference_bias += std::reduce(reference_bias_[2].begin(), reference_bias_[2].end(), 0.0);
  scores.full_bias += sums.full_bias;
  scores.bias_variance += variance;
}

void TileScorer::offer(tally::WorstPart& worst, double squares, double count, int64_t offset, int64_t axis) const {
  worst.merge({std::sqrt(squares / count),
               scoring_.slack * traits_.margins.block * limit_of(traits_.margins, count, elements_),
               position_ + offset_under(strides_, offset), axis});
}

void TileScorer::for_each_mismatch(const Dims& strides, const std::function<void(int64_t)>& visit) const {
  const cpu::TileShape& shape = tile_->shape;
  const int64_t step = shape_.empty() ? 0 : strides[axis_of(2)];
  for (int64_t row = 0; row < shape.rows(); ++row) {
    const float* const squares = tile_->squares + row * shape.pitch;
    if (cpu::tile_kernels().count_above(squares, shape.pitch, mismatch_bound_) == 0) continue;
    const int64_t start = offset_under(strides, row * shape.pitch);
    for (int64_t i = 0; i < shape.extent[2]; ++i) {
      if (squares[i] > mismatch_bound_) visit(start + i * step);
    }
  }
}

void TileScorer::mark_close(const Dims& strides, uint8_t* close) const {
  const cpu::TileShape& shape = tile_->shape;
  const float bound = mismatch_bound_;
  const auto mark_row = [bound, length = shape.extent[2]](const float* __restrict squares, uint8_t* __restrict marks,
                                                          int64_t step) {
    for (int64_t i = 0; i < length; ++i) marks[i * step] = squares[i] > bound ? 0 : 1;
  };
  const int64_t step = shape_.empty() ? 0 : strides[axis_of(2)];
  for (int64_t row = 0; row < shape.size(); row += shape.pitch) {
    if (cpu::tile_kernels().count_above(tile_->squares + row, shape.pitch, bound) == 0) continue;
    uint8_t* const marks = close + offset_under(strides, row);
    step == 1 ? mark_row(tile_->squares + row, marks, 1) : mark_row(tile_->squares + row, marks, step);
  }
}

int64_t TileScorer::offset_under(const Dims& strides, int64_t offset) const {
  const cpu::TileShape& shape = tile_->shape;
  const int64_t unpadded = offset / shape.pitch * shape.extent[2] + offset % shape.pitch;
  return offset_of(unravel(unpadded, extent_), permute(strides, plan_.order));
}

int64_t TileScorer::axis_of(int tile_axis) const { return shape_.empty() ? 0 : plan_.order.end()[tile_axis - 3]; }

double TileScorer::tiles_along(int tile_axis) const {
  if (shape_.empty()) return 1;
  return static_cast<double>(ceil_div(shape_[axis_of(tile_axis)], plan_.extent[axis_of(tile_axis)]));
}

}  // namespace tolera
