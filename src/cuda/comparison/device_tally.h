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

// The kernels leave `elements` at 0. The excess has its place, so that the host can measure it again.
template <class Real>
struct DeviceTally : tally::Totals<Real, ops::DoubleDouble, Best<Real>, Best<Real>> {
  bool incomplete = false;  // a pair was left out, because Real cannot measure it

  TOLERA_ELEMENT void merge(const DeviceTally& other) {
    tally::merge_totals(*this, other);
    incomplete = incomplete || other.incomplete;
  }
};

using PlainTally = DeviceTally<double>;
using WideTally = DeviceTally<ops::Magnitude>;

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
