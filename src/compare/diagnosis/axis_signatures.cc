#include "compare/diagnosis/axis_signatures.h"

#include <cmath>

#include "compare/diagnosis/resolution.h"
#include "core/layout.h"
#include "cpu/comparison/pair_block.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kSignatureTile = 16384;
// Sums in doubles, taken in different orders, differ by far less than this share of their terms.
constexpr double kSummingError = 1e-12;

// From 0 to 1, and unlike for all indices: the fractional parts of the multiples of the golden ratio.
double weight_of(int64_t index) { return std::fmod(static_cast<double>(index + 1) * 0.6180339887498949, 1.0); }

struct Sums {
  std::vector<double> by_axis;
  double magnitudes = 0;
  int64_t nonzero = 0;
};

// Sums the tile's rows into its first, one axis after another.
void add_tile(const Box& tile, std::vector<double>& values, Sums& sums) {
  for (double& value : values) {
    if (!std::isfinite(value)) value = std::isnan(value) ? 2 : std::copysign(1, value);
    sums.magnitudes += std::fabs(value);
    sums.nonzero += value != 0 ? 1 : 0;
  }
  int64_t width = std::ssize(values);
  for (int axis = 0; axis < tile.extent.size(); ++axis) {
    width /= tile.extent[axis];
    for (int64_t row = 0; row < tile.extent[axis]; ++row) {
      double row_sum = 0;
      for (int64_t i = 0; i < width; ++i) {
        row_sum += values[row * width + i];
        if (row > 0) values[i] += values[row * width + i];
      }
      sums.by_axis[axis] += weight_of(tile.origin[axis] + row) * row_sum;
    }
  }
}

Sums sums_of(const TensorReader& reader, const Progress& progress) {
  const Layout& layout = reader.layout();
  const Tiling tiles(layout.shape, choose_tile(layout.shape, {&layout.strides, 1}, kSignatureTile));
  Sums sums{std::vector<double>(layout.shape.size())};
  Scratch scratch;
  cpu::BlockSide block(layout.dtype);
  std::vector<double> values;
  for (int64_t number = 0; number < tiles.count(); ++number) {
    const Box tile = tiles.at(number);
    const int64_t count = element_count(tile.extent);
    if (progress) progress(count);
    cpu::InputStage stage(reader.read(tile, scratch), layout.dtype, layout.dtype);
    block.reset(stage.fetch({Dims::filled(tile.extent.size(), 0), tile.extent}), count);
    values.assign(block.doubles(), block.doubles() + count);
    add_tile(tile, values, sums);
  }
  return sums;
}

}  // namespace

AxisSignatures::AxisSignatures(const Failure& failure) {
  Sums actual = sums_of(failure.actual, failure.progress);
  Sums expected = sums_of(failure.expected, failure.progress);
  const Criterion tolerance = allowing_for_rounding(failure);
  // Two integers that are less than 1 apart are equal, and so are two zeros.
  const bool are_integers = Resolution::of_dtypes(failure).epsilon() == 0;
  const double atol = are_integers ? std::floor(tolerance.atol) : tolerance.atol;
  slack_ = atol * static_cast<double>(actual.nonzero + expected.nonzero) +
           (tolerance.rtol + kSummingError) * expected.magnitudes;
  actual_ = std::move(actual.by_axis);
  expected_ = std::move(expected.by_axis);
}

bool AxisSignatures::may_match(int actual_axis, int expected_axis) const {
  // A sum that has overflowed rules out nothing.
  return !(std::fabs(actual_[actual_axis] - expected_[expected_axis]) > slack_);
}

}  // namespace tolera::diagnosis
