#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tolera::diagnosis {

// A small dense matrix.
struct Matrix {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<double> values{};

  std::span<double> row(int64_t i) { return std::span(values).subspan(i * columns, columns); }
  std::span<const double> row(int64_t i) const { return std::span(values).subspan(i * columns, columns); }
  Matrix transposed() const;
};

double dot(std::span<const double> a, std::span<const double> b);

// One for each row, the largest first. Each is right to about 1e-14 of their sum.
std::vector<double> squared_singular_values(const Matrix& matrix);

}  // namespace tolera::diagnosis
