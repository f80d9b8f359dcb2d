#include "compare/diagnosis/map_builder.h"

#include <algorithm>

#include "core/layout.h"
#include "cpu/comparison/pair_kernels.h"
#include "cpu/kernels.h"
#include "ops/reduce.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kMostRows = 32;
constexpr int64_t kMostColumns = 64;

// Leaves the total of each column in row 0. Halving keeps the loops long however short the rows are.
void fold_into_first_row(const cpu::ReduceLoops& loops, double* matrix, int64_t rows, int64_t columns) {
  for (; rows > 1; rows -= rows / 2) loops.merge(matrix + (rows - rows / 2) * columns, 1, rows / 2 * columns, matrix);
}

int64_t last_size(const Dims& dims, int64_t at_rank_zero) { return dims.empty() ? at_rank_zero : dims.back(); }

}  // namespace

MapBuilder::MapBuilder(const Dims& shape) : shape_(shape) {
  const int64_t columns = last_size(shape, 1);
  const int64_t rows = element_count(shape) / columns;
  map_.cell_height = ceil_div(rows, kMostRows);
  map_.cell_width = ceil_div(columns, kMostColumns);
  map_.rows = static_cast<int>(ceil_div(rows, map_.cell_height));
  map_.columns = static_cast<int>(ceil_div(columns, map_.cell_width));
  map_.cells.resize(map_.rows * map_.columns);
}

void MapBuilder::add(const Box& tile, double* gaps, const uint8_t* close) {
  const int64_t count = element_count(tile.extent);
  int64_t rows_in_a_run = 1;
  for (int axis = shape_.size() - 2; axis >= 0; --axis) {
    rows_in_a_run *= tile.extent[axis];
    if (tile.extent[axis] < shape_[axis]) break;
  }
  const Dims strides = dense_strides(shape_);
  const int64_t columns = last_size(tile.extent, 1);
  for (int64_t row = 0, rows = 0; row * columns < count; row += rows) {
    const int64_t position = offset_of(tile.origin, strides) + offset_of(unravel(row * columns, tile.extent), strides);
    const int64_t tensor_row = position / last_size(shape_, 1);
    rows = std::min(rows_in_a_run - row % rows_in_a_run, map_.cell_height - tensor_row % map_.cell_height);
    add_rows(tensor_row, rows, last_size(tile.origin, 0), columns, gaps + row * columns,
             close == nullptr ? nullptr : close + row * columns);
  }
}

void MapBuilder::add_rows(int64_t first_row, int64_t rows, int64_t first_column, int64_t columns, double* gaps,
                          const uint8_t* close) {
  static const cpu::ReduceLoops& largest = cpu::find_kernel(ops::kAmax, {DType::kF64}).reduce;
  static const cpu::ReduceLoops& sum = cpu::find_kernel(ops::kReduceSum, {DType::kF64}).reduce;
  fold_into_first_row(largest, gaps, rows, columns);
  // One row is counted as it is; several are first summed column by column.
  double* agreeing = nullptr;
  if (close != nullptr && rows > 1) {
    agreeing = reinterpret_cast<double*>(close_as_doubles_.reserve(rows * columns * sizeof(double)));
    const void* const marks = close;
    cpu::find_conversion(DType::kU8, DType::kF64).run_map(&marks, agreeing, rows * columns, {});
    fold_into_first_row(sum, agreeing, rows, columns);
  }
  const cpu::PairKernels& kernels = cpu::pair_kernels();
  ErrorMap::Cell* cell = &map_.cells[first_row / map_.cell_height * map_.columns + first_column / map_.cell_width];
  int64_t width = map_.cell_width - first_column % map_.cell_width;
  for (int64_t column = 0; column < columns; column += width, width = map_.cell_width, ++cell) {
    width = std::min(width, columns - column);
    cell->elements += rows * width;
    cell->max_abs = std::max(cell->max_abs, kernels.largest_of(gaps + column, width));
    if (close == nullptr) continue;
    double count = rows == 1 ? static_cast<double>(kernels.count_ones(close + column, width)) : 0;
    if (rows > 1) sum.fold_rows(agreeing + column, 1, width, &count);
    cell->mismatches += rows * width - static_cast<int64_t>(count);
  }
}

void MapBuilder::merge(const MapBuilder& other) {
  for (size_t i = 0; i < map_.cells.size(); ++i) {
    map_.cells[i].elements += other.map_.cells[i].elements;
    map_.cells[i].mismatches += other.map_.cells[i].mismatches;
    map_.cells[i].max_abs = std::max(map_.cells[i].max_abs, other.map_.cells[i].max_abs);
  }
}

}  // namespace tolera::diagnosis
