#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/matrix_sample.h"
#include "compare/views/copying_readers.h"
#include "core/boxes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kLeastSide = 16;
// A rank shows in twice as many rows. The larger sample costs some 50 million operations.
constexpr int64_t kSamples[][2] = {{64, 256}, {256, 512}};
// Of a stack, besides the matrix that has the largest error.
constexpr int64_t kFurtherMatrices = 3;
// Two rows of n independent errors have a squared cosine of 1 / n. A rank of r adds 1 / r to that.
constexpr double kLeastCorrelationOverChance = 1.5;
constexpr int64_t kRowsForCorrelation = 16;
// Half of all normal values are over two thirds of their root mean square. A few wrong lines leave most near zero.
constexpr double kLeastMedianError = 0.25;
// Squared singular values: those of noise are never this far apart, and stay within this many times their usual edge.
constexpr double kLeastGap = 3;
// In fewer rows, heavy tails give wider gaps, and a spectrum that fades.
constexpr int64_t kRowsOfTameNoise = 32;
constexpr double kMostOverEdgeOfNoise = 1.5;

struct Rank {
  int64_t value;
  bool is_sharp;  // else the singular values fade into the noise
};

bool has_correlated_rows(const Matrix& errors) {
  const int64_t step = errors.rows / kRowsForCorrelation;
  std::vector<double> squares;
  double sum = 0;
  for (int64_t i = 0; i < kRowsForCorrelation; ++i) {
    squares.push_back(dot(errors.row(i * step), errors.row(i * step)));
    for (int64_t j = 0; j < i; ++j) {
      sum += std::pow(dot(errors.row(i * step), errors.row(j * step)), 2) / (squares[i] * squares[j]);
    }
  }
  const double mean = sum / (kRowsForCorrelation * (kRowsForCorrelation - 1) / 2.0);
  return mean * static_cast<double>(errors.columns) > kLeastCorrelationOverChance;
}

bool is_everywhere(Matrix errors) {
  equilibrate(errors);
  const auto is_large = [](double error) { return std::fabs(error) > kLeastMedianError; };
  return 2 * std::ranges::count_if(errors.values, is_large) > std::ssize(errors.values);
}

// What is left of the matrix beyond each rank.
class Spectrum {
 public:
  explicit Spectrum(const Matrix& matrix)
      : squares_(squared_singular_values(matrix)), rows_(matrix.rows), columns_(matrix.columns) {}

  int64_t rows() const { return rows_; }
  double square(int64_t k) const { return squares_[k] + kShareLostInSums * squares_[0]; }
  // For each element, as the fit takes some of the noise with it.
  double left_by(int64_t rank) const {
    const double sum = std::accumulate(squares_.begin() + rank, squares_.end(), 0.0);
    return sum / static_cast<double>((rows_ - rank) * (columns_ - rank));
  }
  double share_left_by(int64_t rank) const { return left_by(rank) / left_by(0); }
  // Whether the rest lies within the edge that Marchenko and Pastur give for noise.
  bool is_flat_after(int64_t rank) const {
    const double edge = left_by(rank) * std::pow(std::sqrt(rows_ - rank) + std::sqrt(columns_ - rank), 2);
    return squares_[rank] <= kMostOverEdgeOfNoise * edge + kShareLostInSums * squares_[0];
  }

 private:
  std::vector<double> squares_;
  int64_t rows_;
  int64_t columns_;
};

// At the widest gap that leaves only noise, or else where the singular values reach those of the noise.
std::optional<Rank> rank_of(const Spectrum& spectrum, const Failure& failure) {
  const int64_t most = spectrum.rows() / 2;
  const auto leaves_noise = [&](int64_t rank) {
    const double share = spectrum.share_left_by(rank);
    return share < kMostShareLeftWithRounding && is_only_noise(std::sqrt(spectrum.left_by(rank)), share, failure);
  };
  std::optional<Rank> best;
  double widest = kLeastGap * std::pow(std::max(1.0 * kRowsOfTameNoise / spectrum.rows(), 1.0), 3);
  for (int64_t rank = 1; rank <= most; ++rank) {
    const double gap = spectrum.square(rank - 1) / spectrum.square(rank);
    // Without a baseline, a flat rest is noise of some size, such as that of a quantiser that no file declares.
    const bool leaves_flat =
        !failure.has_baseline && spectrum.share_left_by(rank) < kMostShareLeft && spectrum.is_flat_after(rank);
    if (gap < widest || !(leaves_flat || leaves_noise(rank))) continue;
    best = {rank, true};
    widest = gap;
  }
  if (best || spectrum.rows() < kRowsOfTameNoise) return best;
  for (int64_t rank = 0; rank <= most; ++rank) {
    if (spectrum.is_flat_after(rank)) return leaves_noise(rank) ? std::optional(Rank{rank, false}) : std::nullopt;
  }
  return {};
}

// An outlier adds one to the rank, and that goes with its row.
bool hangs_on_one_row(MatrixSample sample, const Spectrum& spectrum, int64_t rank) {
  std::ranges::fill(sample.errors.row(sample.worst_row), 0.0);
  return kLeastGap * Spectrum(sample.errors).square(rank - 1) < spectrum.square(rank - 1);
}

// Any fault in so many rows or columns has that rank, and its place is the simpler account.
bool lies_in_few_lines(const Matrix& errors, int64_t rank) {
  return std::ranges::any_of(std::array{errors, errors.transposed()}, [&](const Matrix& own) {
    std::vector<double> squares(own.rows);
    for (int64_t i = 0; i < own.rows; ++i) squares[i] = dot(own.row(i), own.row(i));
    std::ranges::sort(squares);
    const double rest = std::accumulate(squares.begin(), squares.end() - rank, 0.0);
    return rest < kMostShareLeft * dot(own.values, own.values);
  });
}

// Rank 0 is for a matrix that has no part in the fault.
std::optional<Rank> rank_in(const Failure& failure, const Box& box, const Dims& index) {
  const std::vector<int64_t> axes = long_axes(box.extent);
  for (const auto& [rows, columns] : kSamples) {
    const MatrixSample sample = sample_matrix(failure, box, index, {rows, columns}, failure.noise);
    if (sample.errors.values.empty()) return Rank{0, true};
    if (sample.errors.rows >= kLeastSide) {
      if (!has_correlated_rows(sample.errors) || !is_everywhere(sample.errors)) return {};
      const Spectrum spectrum(sample.errors);
      if (const std::optional<Rank> rank = rank_of(spectrum, failure)) {
        // Between two matrices of low rank, or smooth ones, any difference has one.
        const double least = std::max(kMostShareOfUnknownNoise, spectrum.share_left_by(rank->value));
        const bool is_trivial = Spectrum(sample.expected).share_left_by(rank->value) <= least;
        if (is_trivial || lies_in_few_lines(sample.errors, rank->value)) return {};
        return hangs_on_one_row(sample, spectrum, rank->value) ? std::nullopt : rank;
      }
    }
    if (box.extent[axes[0]] <= rows || box.extent[axes[1]] <= rows) break;
  }
  return {};
}

// The matrices are those of the last two long axes.
std::optional<Rank> rank_in_stack(const Failure& failure, const Box& box, const Dims& worst) {
  const std::vector<int64_t> axes = long_axes(box.extent);
  const int first = static_cast<int>(axes.end()[-2]);
  const Dims stack = front_dims(box.extent, first);
  const auto rank_at = [&](const Dims& index) {
    const int rest = box.origin.size() - first;
    const Box matrix{joined_dims(index, back_dims(box.origin, rest)),
                     joined_dims(Dims::filled(first, 1), back_dims(box.extent, rest))};
    return rank_in(failure, matrix, worst);
  };
  std::optional<Rank> rank = rank_at(front_dims(worst, first));
  if (!rank || rank->value == 0) return {};
  const int64_t count = element_count(stack);
  for (int64_t k = 0, tries = std::min(count, kFurtherMatrices); count > 1 && k < tries; ++k) {
    Dims index = unravel((count - 1) * k / (tries - 1), stack);
    std::ranges::transform(index, box.origin, index.begin(), std::plus());
    const std::optional<Rank> own = rank_at(index);
    if (!own) return {};
    if (own->value > rank->value) rank = own;
  }
  return rank;
}

// One offset for all is a simpler cause, which some element has refuted.
bool is_mostly_an_offset(const Pairs& pairs) {
  double sum = 0;
  double squares = 0;
  double count = 0;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const double error = pairs.actual[i] - pairs.expected[i];
    sum += error;
    squares += error * error;
    count += error != 0 ? 1 : 0;
  }
  return sum * sum > (1 - kMostShareLeft) * squares * count;
}

bool has_a_matrix(const Dims& shape) {
  const std::vector<int64_t> axes = long_axes(shape);
  return axes.size() >= 2 && std::min(shape[axes.end()[-2]], shape[axes.back()]) >= kLeastSide;
}

}  // namespace

std::optional<Pattern> find_low_rank(const SampledFailure& failure) {
  if (!failure.is_real() || failure.report.nonfinite_mismatches > 0 || failure.summary.one_wrong_value) return {};
  const Dims& shape = failure.shape();
  if (shape.size() < 2 || is_mostly_an_offset(failure.finite)) return {};
  // Weights that were merged in 16 bits may have been widened since.
  const double digits = failure.dtypes.as_used_by({failure.finite.actual, {}}).epsilon();
  const double noise = std::max(failure.noise, digits < kMostNoise ? digits / 2 : 0);
  const Dims& worst = failure.summary.diagnosis.worst.front().index;

  std::optional<Rank> rank;
  std::string subject = "actual - expected";
  if (has_a_matrix(shape)) {
    const Box box = failure.bounding_box();
    if (!has_a_matrix(box.extent)) return {};
    Failure own = failure;
    own.noise = noise;
    rank = rank_in_stack(own, box, worst);
    if (long_axes(box.extent).size() > 2) subject = "each matrix of " + subject;
  } else {
    // A few tokens of each batch, or the filters of a convolution.
    const int64_t count = element_count(shape);
    const Dims flat =
        shape.back() >= kLeastSide ? Dims{count / shape.back(), shape.back()} : Dims{shape[0], count / shape[0]};
    if (!has_a_matrix(flat)) return {};
    const ReshapedReader actual(failure.actual, flat);
    const ReshapedReader expected(failure.expected, flat);
    rank = rank_in_stack({actual, expected, failure.report, failure.progress, noise, {}, failure.has_baseline},
                         whole_box(flat), unravel(offset_of(worst, dense_strides(shape)), flat));
    subject = fmt::format("({}).reshape({}, {})", subject, flat[0], flat[1]);
  }
  if (!rank) return {};
  return Pattern{
      .kind = "low_rank",
      .text = fmt::format("{} has {} {}, apart from noise (a merged LoRA, or wrong terms in a matrix product?)",
                          subject, rank->is_sharp ? "rank" : "a rank of about", rank->value),
      .rank = rank->value};
}

}  // namespace tolera::diagnosis
