// Guesses, from a few values of each slice along an axis, which slice of expected each of actual is.
#pragma once

#include "compare/match/neighbours.h"
#include "compare/match/order_rule.h"
#include "compare/match/sampling.h"

namespace tolera {

// A few bad slices do not mislead it. An order gives, for each slice of actual, its source in expected.
class SliceOrderSearch {
 public:
  // `rounding` is the relative error to expect. A `mismatch` is an index at which the two differ much: an order must
  // explain it, and need not move anything else. A search that `is_brief` reads only some thousand slices.
  SliceOrderSearch(const TensorReader& actual, const TensorReader& expected, int axis, double rounding,
                   const std::optional<Dims>& mismatch = std::nullopt, bool is_brief = false);

  // The simplest that fits among the orders that code produces. Along a very long axis, this is all that is sought.
  std::optional<OrderRule> best_rule() const;
  size_t rule_count() const { return rules_.size(); }
  // Any order that uses each slice once, and moves some.
  std::optional<std::vector<int64_t>> one_to_one() const;
  // For each slice the nearest, if that uses some slice twice.
  std::optional<std::vector<int64_t>> with_repeats() const;

  const SliceSamples& expected() const { return expected_; }

 private:
  float squares_between(int64_t slice, int64_t source, float bound = INFINITY) const;
  int64_t nearest_to(int64_t slice, const NeighbourIndex& index) const;
  NeighbourIndex index_for(int64_t queries) const;
  std::optional<std::vector<int64_t>> sources_at_a_glance() const;

  int64_t axis_size_;
  Box box_;  // along a very long axis, only a window
  double scale_;
  SliceSamples actual_;
  SliceSamples expected_;
  double rounding_;
  std::optional<int64_t> anchor_;  // the slice of the mismatch
  std::vector<OrderRule> rules_;
};

int64_t count_moved(const std::vector<int64_t>& order);

}  // namespace tolera
