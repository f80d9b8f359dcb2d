#include "compare/diagnosis/matrix_sample.h"

#include <algorithm>
#include <cmath>

#include "compare/views/sample.h"
#include "core/layout.h"

namespace tolera::diagnosis {
namespace {

// Few, because each band of a row is a read of its own.
constexpr int64_t kBands[] = {8, 4};
// A line with a smaller share of the mean squared error has no part in the fault, whatever its noise.
constexpr double kLeastShareOfLine = 0.01;

struct Bands {
  std::vector<int64_t> origins;
  int64_t extent;

  int64_t size() const { return std::ssize(origins) * extent; }
};

Bands bands_along(const Box& box, int axis, int64_t index, int64_t most, int64_t count) {
  if (box.extent[axis] <= most) return {{box.origin[axis]}, box.extent[axis]};
  Bands bands{{}, most / count};
  for (int64_t k = 0; k < count; ++k) {
    const int64_t begin = box.origin[axis] + box.extent[axis] * k / count;
    const int64_t end = box.origin[axis] + box.extent[axis] * (k + 1) / count;
    bands.origins.push_back(index >= begin && index < end ? std::min(index, end - bands.extent) : begin);
  }
  return bands;
}

Matrix read_bands(const TensorReader& reader, Box box, const std::vector<int64_t>& axes, const Bands& rows,
                  const Bands& columns) {
  Matrix matrix{rows.size(), columns.size(), std::vector<double>(rows.size() * columns.size())};
  box.extent[axes[0]] = rows.extent;
  box.extent[axes[1]] = columns.extent;
  for (int64_t i = 0; i < std::ssize(rows.origins); ++i) {
    for (int64_t j = 0; j < std::ssize(columns.origins); ++j) {
      box.origin[axes[0]] = rows.origins[i];
      box.origin[axes[1]] = columns.origins[j];
      const std::vector<double> values = values_in(reader, box);
      for (int64_t row = 0; row < rows.extent; ++row) {
        std::copy_n(&values[row * columns.extent], columns.extent,
                    &matrix.row(i * rows.extent + row)[j * columns.extent]);
      }
    }
  }
  return matrix;
}

void transpose(MatrixSample& sample) {
  sample.errors = sample.errors.transposed();
  sample.expected = sample.expected.transposed();
}

void drop_quiet_rows(MatrixSample& sample, double noise) {
  const double least = kLeastShareOfLine * dot(sample.errors.values, sample.errors.values) / sample.errors.rows;
  int64_t kept = 0;
  for (int64_t i = 0; i < sample.errors.rows; ++i) {
    const double errors = dot(sample.errors.row(i), sample.errors.row(i));
    if (!(errors > std::max(least, noise * noise * dot(sample.expected.row(i), sample.expected.row(i))))) continue;
    for (Matrix* matrix : {&sample.errors, &sample.expected}) {
      if (kept < i) std::ranges::copy(matrix->row(i), matrix->row(kept).begin());
    }
    ++kept;
  }
  for (Matrix* matrix : {&sample.errors, &sample.expected}) {
    matrix->rows = kept;
    matrix->values.resize(kept * matrix->columns);
  }
}

}  // namespace

void equilibrate(Matrix& sizes, std::initializer_list<Matrix*> others) {
  const auto scale_for = [](double squares, int64_t count) {
    return squares > 0 ? std::sqrt(static_cast<double>(count) / squares) : 0;
  };
  std::vector<double> of_rows(sizes.rows);
  std::vector<double> of_columns(sizes.columns);
  for (int64_t i = 0; i < sizes.rows; ++i) {
    const std::span<const double> row = sizes.row(i);
    of_rows[i] = scale_for(dot(row, row), sizes.columns);
    for (int64_t j = 0; j < sizes.columns; ++j) of_columns[j] += (row[j] * of_rows[i]) * (row[j] * of_rows[i]);
  }
  for (double& own : of_columns) own = scale_for(own, sizes.rows);
  const auto scale = [&](Matrix* matrix) {
    for (int64_t i = 0; i < matrix->rows; ++i) {
      const std::span<double> row = matrix->row(i);
      for (int64_t j = 0; j < matrix->columns; ++j) row[j] *= of_rows[i] * of_columns[j];
    }
  };
  scale(&sizes);
  std::ranges::for_each(others, scale);
}

MatrixSample sample_matrix(const Failure& failure, const Box& box, const Dims& index, const Dims& most, double noise) {
  const std::vector<int64_t> axes = long_axes(box.extent);
  const Bands rows = bands_along(box, axes[0], index[axes[0]], most[0], kBands[0]);
  const Bands columns = bands_along(box, axes[1], index[axes[1]], most[1], kBands[1]);
  MatrixSample sample{read_bands(failure.actual, box, axes, rows, columns),
                      read_bands(failure.expected, box, axes, rows, columns)};
  for (size_t i = 0; i < sample.errors.values.size(); ++i) sample.errors.values[i] -= sample.expected.values[i];
  drop_quiet_rows(sample, noise);
  transpose(sample);
  drop_quiet_rows(sample, noise);
  if (sample.errors.rows > sample.errors.columns) transpose(sample);
  if (sample.errors.values.empty()) return sample;

  const auto worst = std::ranges::max_element(sample.errors.values, {}, [](double own) { return std::fabs(own); });
  sample.worst_row = (worst - sample.errors.values.begin()) / sample.errors.columns;
  Matrix sizes = sample.expected;
  for (size_t i = 0; i < sizes.values.size(); ++i) {
    sizes.values[i] = std::max(std::fabs(sizes.values[i]), std::fabs(sizes.values[i] + sample.errors.values[i]));
  }
  equilibrate(sizes, {&sample.errors, &sample.expected});
  return sample;
}

}  // namespace tolera::diagnosis
