#include "compare/diagnosis/spectrum.h"

#include <cmath>

namespace tolera::diagnosis {
namespace {

constexpr int kBisections = 48;

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> couplings;  // squared: of each row with the one before
};

Matrix gram_of(const Matrix& matrix) {
  Matrix gram{matrix.rows, matrix.rows, std::vector<double>(matrix.rows * matrix.rows)};
  for (int64_t i = 0; i < matrix.rows; ++i) {
    for (int64_t j = 0; j <= i; ++j) gram.row(i)[j] = gram.row(j)[i] = dot(matrix.row(i), matrix.row(j));
  }
  return gram;
}

// Householder's reflections clear the rows of a symmetric matrix, from the last up, and keep its eigenvalues.
Tridiagonal tridiagonal_of(Matrix matrix) {
  Tridiagonal result{std::vector<double>(matrix.rows), std::vector<double>(matrix.rows)};
  std::vector<double> image(matrix.rows);
  for (int64_t last = matrix.rows - 1; last >= 0; --last) {
    const std::span<double> normal = matrix.row(last).first(last);
    result.diagonal[last] = matrix.row(last)[last];
    result.couplings[last] = dot(normal, normal);
    if (!std::isnormal(result.couplings[last])) continue;
    normal.back() += std::copysign(std::sqrt(result.couplings[last]), normal.back());
    const double length = std::sqrt(dot(normal, normal));
    for (double& entry : normal) entry /= length;
    for (int64_t i = 0; i < last; ++i) image[i] = 2 * dot(normal, matrix.row(i));
    const double along = dot(normal, image);
    for (int64_t i = 0; i < last; ++i) image[i] -= along * normal[i];
    for (int64_t i = 0; i < last; ++i) {
      double* const row = matrix.row(i).data();
      const double own_normal = normal[i];
      const double own_image = image[i];
#pragma omp simd
      for (int64_t j = 0; j < last; ++j) row[j] -= own_normal * image[j] + own_image * normal[j];
    }
  }
  return result;
}

// Sturm: eliminating the matrix less a bound gives a positive pivot for each eigenvalue above it.
std::vector<double> counts_above(const Tridiagonal& matrix, const std::vector<double>& bounds) {
  std::vector<double> counts(bounds.size());
  std::vector<double> pivots(bounds.size(), 1);
  for (size_t i = 0; i < bounds.size(); ++i) {
    const double diagonal = matrix.diagonal[i];
    const double coupling = matrix.couplings[i];
#pragma omp simd
    for (size_t k = 0; k < bounds.size(); ++k) {
      const double pivot = diagonal - bounds[k] - coupling / pivots[k];
      pivots[k] = pivot == 0 ? -0x1p-500 : pivot;
      counts[k] += pivot > 0 ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace

Matrix Matrix::transposed() const {
  Matrix other{columns, rows, std::vector<double>(values.size())};
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) other.values[j * rows + i] = values[i * columns + j];
  }
  return other;
}

// Of the first `a.size()` entries.
double dot(std::span<const double> a, std::span<const double> b) {
  const double* const x = a.data();
  const double* const y = b.data();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < a.size(); ++i) sum += x[i] * y[i];
  return sum;
}

std::vector<double> squared_singular_values(const Matrix& matrix) {
  const Tridiagonal tridiagonal = tridiagonal_of(gram_of(matrix));
  double step = dot(matrix.values, matrix.values) / 2;
  std::vector<double> values(matrix.rows, step);
  for (int round = 0; round < kBisections; ++round) {
    step /= 2;
    const std::vector<double> counts = counts_above(tridiagonal, values);
    for (size_t k = 0; k < values.size(); ++k) values[k] += counts[k] > static_cast<double>(k) ? step : -step;
  }
  return values;
}

}  // namespace tolera::diagnosis
