// Guesses, from a few values of each slice along an axis, which slice of expected each of actual is.
#pragma once

#include <cmath>

#include "compare/diagnosis/failure.h"
#include "compare/match/order_rule.h"

namespace tolera::diagnosis {

class SliceOrder {
 public:
  // `mismatch` is an index at which the two differ much.
  SliceOrder(const Failure& failure, int axis, const Dims& mismatch);

  // The simplest rule that fits, and among how many it was chosen.
  std::optional<std::pair<OrderRule, double>> best_rule() const;
  // For each slice of actual, the nearest of expected. None if one has no slice near it, or the axis is too long.
  std::optional<std::vector<int64_t>> nearest_slices() const;

  // Whether two slices of expected, or of actual, seem to be copies.
  bool are_copies(bool in_actual, int64_t first, int64_t second) const;
  bool is_flat_in_actual(int64_t index) const;

 private:
  struct Search {
    double anchor_distance;
    double noise;  // squared and relative; a slice as near as this needs no rival
    // The slices of expected. Those that are near each other are so in their first value too.
    std::vector<std::pair<double, int64_t>> by_first_value{};
  };
  std::optional<int64_t> nearest_to(int64_t index, int64_t guess, const Search& search, int64_t& budget) const;

  // Squared; it may stop counting above `bound`.
  double distance(int64_t in_actual, int64_t in_expected, double bound = INFINITY) const;
  double size_of_actual(int64_t index) const;

  int64_t axis_size_;
  int64_t count_;   // of the slices that are kept: all, or a window of a very long axis
  int64_t anchor_;  // the mismatch's, among those
  int64_t width_;   // of what is kept of each
  double noise_;
  std::vector<double> actual_;
  std::vector<double> expected_;
};

}  // namespace tolera::diagnosis
