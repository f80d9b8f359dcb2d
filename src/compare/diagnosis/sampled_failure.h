// What every kind of pattern starts from, and what it hands back.
#pragma once

#include "compare/diagnosis/mismatch_summary.h"
#include "compare/diagnosis/resolution.h"

namespace tolera::diagnosis {

// A pair of one shape that has mismatches.
struct SampledFailure : Failure {
  const MismatchSummary& summary;
  std::vector<Element> listed;  // the first and the worst mismatches, each once
  Sample sample;
  Pairs finite;  // of the sample
  Resolution dtypes;
};

// A pattern that accounts for the whole tensor.
struct Cause {
  Pattern pattern;
  double share_left;  // of the squared error, once it is undone
};

}  // namespace tolera::diagnosis
