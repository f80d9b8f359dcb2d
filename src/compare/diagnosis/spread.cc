#include "compare/diagnosis/spread.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/layout.h"
#include "cpu/comparison/pair_kernels.h"
#include "cpu/kernels.h"
#include "ops/logic.h"

namespace tolera::diagnosis {
namespace {

// The marks of a tile as a matrix: a row for each index of the outermost axis that is left.
struct Marks {
  uint8_t* close;
  int64_t rows;
  int64_t width;
  int64_t origin;  // the index of row 0

  // The first row from `row` on that has a mismatch, or `rows`.
  int64_t next_bad_row(int64_t row) const {
    const auto* const found = static_cast<const uint8_t*>(std::memchr(close + row * width, 0, (rows - row) * width));
    return found == nullptr ? rows : (found - close) / width;
  }

  int64_t last_bad_row() const {
    return (static_cast<const uint8_t*>(memrchr(close, 0, rows * width)) - close) / width;
  }

  int64_t mismatches_in(int64_t first_row, int64_t count) const {
    return count * width - cpu::pair_kernels().count_ones(close + first_row * width, count * width);
  }

  int64_t mismatches_in_every(int64_t step, int64_t first_row) const {
    int64_t count = 0;
    if (width >= 32) {
      for (int64_t row = first_row; row < rows; row += step) count += mismatches_in(row, 1);
      return count;
    }
    for (int64_t column = 0; column < width; ++column) {
      for (int64_t at = first_row * width + column; at < rows * width; at += step * width) count += 1 - close[at];
    }
    return count;
  }

  // Leaves in row 0 whether each column is all close. Halving keeps the loops long however short the rows are.
  void fold_rows() const {
    const cpu::Kernel& both = cpu::find_kernel(ops::kLogicalAnd, {DType::kBool, DType::kBool});
    for (int64_t left = rows; left > 1; left -= left / 2) {
      const void* const halves[] = {close, close + (left - left / 2) * width};
      both.run_map(halves, close, left / 2 * width, {});
    }
  }
};

void add_to_axis(Spread::Axis& axis, const Marks& marks) {
  const int64_t first_row = marks.next_bad_row(0);
  axis.last = std::max(axis.last, marks.origin + marks.last_bad_row());
  axis.period = std::gcd(axis.period, marks.origin + first_row - axis.first);
  axis.first = std::min(axis.first, marks.origin + first_row);
  if (axis.period == 1) return;
  // Counting confirms a period far faster than visiting each mismatch, and a period can shrink only a few times.
  const int64_t step = axis.period == 0 ? marks.rows : std::min(axis.period, marks.rows);
  if (marks.mismatches_in_every(step, first_row) == marks.mismatches_in(0, marks.rows)) return;
  for (int64_t row = first_row; row < marks.rows && axis.period != 1; row = marks.next_bad_row(row + 1)) {
    axis.period = std::gcd(axis.period, marks.origin + row - axis.first);
  }
}

}  // namespace

Spread::Spread(const Dims& some_mismatch) {
  for (const int64_t index : some_mismatch) axes_.push_back({index, index});
}

void Spread::add(const Box& tile, uint8_t* close) {
  int64_t width = element_count(tile.extent);
  for (int axis = 0; axis < tile.extent.size(); ++axis) {
    width /= tile.extent[axis];
    const Marks marks{close, tile.extent[axis], width, tile.origin[axis]};
    add_to_axis(axes_[axis], marks);
    if (axis + 1 < tile.extent.size()) marks.fold_rows();
  }
}

void Spread::merge(const Spread& other) {
  for (size_t k = 0; k < axes_.size(); ++k) {
    axes_[k].first = std::min(axes_[k].first, other.axes_[k].first);
    axes_[k].last = std::max(axes_[k].last, other.axes_[k].last);
    axes_[k].period = std::gcd(axes_[k].period, other.axes_[k].period);
  }
}

}  // namespace tolera::diagnosis
