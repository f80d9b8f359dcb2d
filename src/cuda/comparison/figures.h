// What the report's pass finds on a GPU: a tally::Tally without the host's types.
#pragma once

#include "cuda/comparison/magnitudes.h"
#include "cuda/kernels/arguments.h"
#include "tally/tally.h"

namespace tolera::cuda {

inline constexpr int64_t kNowhere = std::numeric_limits<int64_t>::max();

// The largest value that is not negative. Ties go to the first position, so the order of merging does not matter.
template <class Real>
struct Best {
  Real value{};
  int64_t position = kNowhere;

  TOLERA_ELEMENT void merge(const Best& other) {
    if (value < other.value || (other.position < position && !(other.value < value))) *this = other;
  }
};

template <class T>
TOLERA_ELEMENT void raise_to(T& largest, T value) {
  if (largest < value) largest = value;
}

template <class Real>
struct Figures {
  int64_t nonfinite = 0;
  int64_t mismatches = 0;
  int64_t nonfinite_mismatches = 0;
  int64_t actual_nan = 0;
  int64_t actual_inf = 0;
  int64_t expected_nan = 0;
  int64_t expected_inf = 0;
  Real gap_sum{};
  Real gap_squares{};
  Real actual_squares{};
  Real expected_squares{};
  Real products{};
  Best<Real> max_gap;
  Best<Real> max_ratio;
  Best<Real> max_excess;
  Real max_expected{};
  ops::DoubleDouble max_steps;
  bool incomplete = false;  // a pair was left out, because Real cannot measure it

  TOLERA_ELEMENT void merge(const Figures& other) {
    nonfinite += other.nonfinite;
    mismatches += other.mismatches;
    nonfinite_mismatches += other.nonfinite_mismatches;
    actual_nan += other.actual_nan;
    actual_inf += other.actual_inf;
    expected_nan += other.expected_nan;
    expected_inf += other.expected_inf;
    gap_sum = gap_sum + other.gap_sum;
    gap_squares = gap_squares + other.gap_squares;
    actual_squares = actual_squares + other.actual_squares;
    expected_squares = expected_squares + other.expected_squares;
    products = products + other.products;
    max_gap.merge(other.max_gap);
    max_ratio.merge(other.max_ratio);
    max_excess.merge(other.max_excess);
    raise_to(max_expected, other.max_expected);
    raise_to(max_steps, other.max_steps);
    incomplete = incomplete || other.incomplete;
  }
};

using PlainFigures = Figures<double>;
using WideFigures = Figures<ops::Magnitude>;

// The smallest positions, in order.
struct FirstPositions {
  static constexpr int kCount = tally::Tally::kFirstMismatches;
  int64_t positions[kCount];

  TOLERA_ELEMENT FirstPositions() {
    for (int64_t& position : positions) position = kNowhere;
  }
  TOLERA_ELEMENT void add(int64_t position) {
    for (int64_t& own : positions) {
      const int64_t later = own < position ? position : own;
      own = own < position ? own : position;
      position = later;
    }
  }
  TOLERA_HOST_DEVICE __attribute__((noinline)) void merge(const FirstPositions& other) {
    for (const int64_t position : other.positions) add(position);
  }
};

// The largest f32 that is at most `value`, which is not negative.
TOLERA_ELEMENT float rounded_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? bit_cast<float>(bit_cast<uint32_t>(nearest) - 1) : nearest;
}

}  // namespace tolera::cuda
