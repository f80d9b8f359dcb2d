// Seeded choices, and properties that RapidCheck tries and shrinks.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "support/values.h"
#include "tolera/dims.h"

namespace tolera::test {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    const uint64_t mixed = (state_ ^ state_ >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
  }
  // Both ends included.
  int64_t between(int64_t low, int64_t high) {
    return shrinks_ ? ask_rapidcheck(low, high) : low + static_cast<int64_t>((bits() >> 32) * (high - low + 1) >> 32);
  }
  bool one_in(int64_t count) { return between(1, count) == count; }
  double uniform(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }
  double normal();

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  Dims shuffled_axes(int rank);

  // For bulk data: its choices are fast, and are not shrunk one by one.
  Random fork() { return Random(bits()); }

  // A value of the dtype: of a size near 1, or any at all with a taste for edges.
  Value tame_value(DType dtype);
  Value wild_value(DType dtype);

 private:
  friend void for_all(int cases, const std::function<void(Random&)>& property);
  static int64_t ask_rapidcheck(int64_t low, int64_t high);

  uint64_t state_;
  bool shrinks_ = false;
};

// Slow builds run a part of the cases, which TOLERA_TEST_PERCENT states.
int cases_to_run(int cases);

// Fails the current test with the simplest case for which the property throws. TOLERA_TEST_SEED picks other cases.
void for_all(int cases, const std::function<void(Random&)>& property);

// Ends a case of a property.
[[noreturn]] void refute(const std::string& why);

}  // namespace tolera::test
