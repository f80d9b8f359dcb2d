// What every kind of pattern starts from, and what it hands back.
#pragma once

#include "compare/diagnosis/resolution.h"
#include "compare/diagnosis/spread.h"

namespace tolera::diagnosis {

struct MismatchSummary {
  std::vector<Spread::Axis> axes;
  bool one_wrong_value;  // every mismatching actual value is that of the first
  Diagnosis diagnosis;   // as yet without patterns
};

// One more pass, which finds where the mismatches lie and how large they are.
MismatchSummary summarise_mismatches(const Failure& failure);

// A pair of one shape that has mismatches.
struct SampledFailure : Failure {
  const MismatchSummary& summary;
  std::vector<Element> listed;  // the first and the worst mismatches, each once
  Sample sample;
  Pairs finite;  // of the sample
  Resolution dtypes;

  // Around all the mismatches.
  Box bounding_box() const {
    Box box;
    for (const Spread::Axis& axis : summary.axes) {
      box.origin.push_back(axis.first);
      box.extent.push_back(axis.last - axis.first + 1);
    }
    return box;
  }
};

// A pattern that accounts for the whole tensor.
struct Cause {
  Pattern pattern;
  double share_left;  // of the squared error, once it is undone
};

inline std::optional<Pattern> pattern_of(const std::optional<Cause>& cause) {
  return cause ? std::optional(cause->pattern) : std::nullopt;
}

}  // namespace tolera::diagnosis
