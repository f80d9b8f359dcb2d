// Tries guesses of the form "the right values are in the wrong places": on single elements, which nearly always refute
// a wrong one, then on a sample, and then on every element.
#pragma once

#include <string_view>

#include "compare/diagnosis/evidence.h"

namespace tolera::diagnosis {

// Readers of one shape.
struct Move {
  const TensorReader& undone;  // actual, put back
  const TensorReader& expected;
  const TensorReader* unmoved;  // what actual has at expected's indices; null where the tensors' shapes differ
};

// These indices, and some more of the shape.
std::vector<Dims> with_random_probes(std::vector<Dims> indices, const Dims& shape);

class MoveTrial {
 public:
  explicit MoveTrial(const Failure& failure);

  // By how much an element of actual differs from one of expected, beyond rounding. None if that refutes a move.
  std::optional<double> probe(const Dims& in_actual, const Dims& in_expected);

  struct Outcome {
    double share_left;
    std::string_view proviso;  // to end the message with: empty, or that it only agrees apart from rounding
  };
  // `near` are indices of the readers at which the move should matter.
  std::optional<Outcome> confirm(const Move& move, const std::vector<Dims>& near, const DegreesOfFreedom& freedom);

  // Bounds the samples and the full passes that a search may spend on guesses that then fail.
  bool has_tries_left() const;

 private:
  const Failure& failure_;
  Resolution dtypes_;
  Criterion tolerance_;
  double most_gap_;
  double typical_size_ = 0;
  double most_noise_ = 0;  // of a probe
  int samples_ = 0;
  int full_passes_ = 0;
};

}  // namespace tolera::diagnosis
