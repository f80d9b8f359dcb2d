// The kernels of ops/linear_algebra.h. Each works in place on a row of f64 that holds row-major matrices, whose sizes
// are its attributes.
#include <Eigen/Householder>
#include <Eigen/LU>
#include <cmath>
#include <cstring>

#include "core/fail.h"
#include "cpu/kernel_lists.h"

namespace tolera::cpu {
namespace {

using Matrix = Eigen::MatrixXd;

// The row may not be aligned for a double, so matrices are copied in and out.
class MatrixRow {
 public:
  explicit MatrixRow(void* row) : row_(row) {}

  Matrix read(int64_t start, int64_t rows, int64_t columns) const {
    Matrix transposed(columns, rows);
    if (transposed.size() > 0) std::memcpy(transposed.data(), at(start), transposed.size() * sizeof(double));
    return transposed.transpose();
  }

  void write(int64_t start, const Matrix& matrix) const {
    const Matrix transposed = matrix.transpose();
    if (transposed.size() > 0) std::memcpy(at(start), transposed.data(), transposed.size() * sizeof(double));
  }

  void write(int64_t start, double number) const { std::memcpy(at(start), &number, sizeof(number)); }

 private:
  std::byte* at(int64_t index) const { return static_cast<std::byte*>(row_) + index * sizeof(double); }

  void* row_;
};

// Pivot k is what is left after k products were taken away, and so is off by up to k roundings of their sizes. If it is
// no larger than that, it may as well be zero.
bool is_singular(const Matrix& factors) {
  constexpr double kRounding = 0x1p-53;
  for (Eigen::Index k = 0; k < factors.rows(); ++k) {
    double taken = 0;
    for (Eigen::Index j = 0; j < k; ++j) taken += std::fabs(factors(k, j) * factors(j, k));
    if (std::isfinite(taken) && std::fabs(factors(k, k)) <= static_cast<double>(k) * kRounding * taken) return true;
  }
  return false;
}

// [n, n], which becomes its inverse.
void invert(MatrixRow row, int64_t n, int64_t /*unused*/, int64_t /*unused*/) {
  const Eigen::PartialPivLU<Matrix> factors(row.read(0, n, n));
  if (is_singular(factors.matrixLU())) fail(ErrorKind::kValue, "inverse: a matrix of input is singular");
  Matrix inverse = Matrix::Zero(n, n);
  for (int64_t column = 0; column < n; ++column) inverse(factors.permutationP().indices()[column], column) = 1;
  factors.matrixLU().triangularView<Eigen::UnitLower>().solveInPlace(inverse);
  factors.matrixLU().triangularView<Eigen::Upper>().solveInPlace(inverse);
  row.write(0, inverse);
}

// [n, n], the sign, and the logarithm.
void find_determinant(MatrixRow row, int64_t n, int64_t /*unused*/, int64_t /*unused*/) {
  double sign = 1;
  double logarithm = 0;
  if (n > 0) {
    const Eigen::PartialPivLU<Matrix> factors(row.read(0, n, n));
    sign = static_cast<double>(factors.permutationP().determinant());
    for (int64_t k = 0; k < n; ++k) {
      const double pivot = factors.matrixLU()(k, k);
      sign *= std::isnan(pivot) ? pivot : std::copysign(1.0, pivot);
      logarithm += std::log(std::fabs(pivot));
    }
    if (is_singular(factors.matrixLU())) {
      sign = 0;
      logarithm = -INFINITY;
    }
  }
  row.write(n * n, sign);
  row.write(n * n + 1, logarithm);
}

// [m, n], which becomes R, and Q [m, columns].
void factor_qr(MatrixRow row, int64_t m, int64_t n, int64_t columns) {
  Matrix q = Matrix::Identity(m, columns);
  Matrix r = row.read(0, m, n);
  // Eigen squares the elements as they are. A power of two takes them to where that is safe, and changes no digit.
  const double largest = r.size() > 0 ? r.cwiseAbs().maxCoeff() : 0;
  const double scale = std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
  r /= scale;
  Eigen::VectorXd weights(std::min(m, n));
  Eigen::VectorXd room(std::max(n, columns));
  // One reflection at a time, since Eigen's blocked form takes longer to compile than all the rest.
  for (int64_t k = 0; k < weights.size(); ++k) {
    double diagonal = 0;
    r.col(k).tail(m - k).makeHouseholderInPlace(weights[k], diagonal);
    r(k, k) = diagonal;
    r.bottomRightCorner(m - k, n - k - 1).applyHouseholderOnTheLeft(r.col(k).tail(m - k - 1), weights[k], room.data());
  }
  for (int64_t k = weights.size() - 1; k >= 0; --k) {
    if (columns > 0)
      q.bottomRightCorner(m - k, columns - k)
          .applyHouseholderOnTheLeft(r.col(k).tail(m - k - 1), weights[k], room.data());
    r.col(k).tail(m - k - 1).setZero();
  }
  r *= scale;
  row.write(0, r);
  row.write(m * n, q);
}

// A lower triangle [n, n], and the right-hand side [n, columns], which becomes the solution.
void solve_lower(MatrixRow row, int64_t n, int64_t columns, int64_t has_unit_diagonal) {
  Matrix triangle = row.read(0, n, n);
  Matrix solution = row.read(n * n, n, columns);
  if (solution.size() == 0) return;
  if (has_unit_diagonal != 0) triangle.diagonal().setOnes();
  triangle.triangularView<Eigen::Lower>().solveInPlace(solution);
  row.write(n * n, solution);
}

template <void (*kSolve)(MatrixRow, int64_t, int64_t, int64_t)>
Kernel matrix_kernel(std::string_view op) {
  const RowLoop loop = [](const void* const* in, void* const* out, int64_t length, const ops::Attributes& sizes) {
    std::memmove(out[0], in[0], length * sizeof(double));
    kSolve(MatrixRow(out[0]), static_cast<int64_t>(sizes[0]), static_cast<int64_t>(sizes[1]),
           static_cast<int64_t>(sizes[2]));
  };
  return {.op = op, .inputs = {DType::kF64}, .output = DType::kF64, .row = loop};
}

}  // namespace

std::vector<Kernel> matrix_kernels() {
  return {matrix_kernel<invert>("inverse"), matrix_kernel<find_determinant>("slogdet"), matrix_kernel<factor_qr>("qr"),
          matrix_kernel<solve_lower>("triangular_solve")};
}

}  // namespace tolera::cpu
