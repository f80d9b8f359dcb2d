// Covers the mismatches of a tensor with boxes.
#pragma once

#include "compare/diagnosis/failure.h"

namespace tolera::diagnosis {

// Neighbouring mismatches of one row, which is counted over all axes but the last.
struct MismatchRun {
  int64_t row;
  int64_t begin;
  int64_t end;
};

// Takes a pass, which ends early and gives none if the mismatches are too scattered to keep.
std::optional<std::vector<MismatchRun>> collect_runs(const Failure& failure);

// Some elements of a faulty part agree by luck, above all where the expected values are zero.
inline constexpr double kLeastFill = 0.4;

struct Cover {
  std::vector<Box> boxes;  // they do not overlap, and are in row-major order
  int64_t mismatches = 0;  // in them; the others are strays
  int64_t volume = 0;
};

// Cuts the tensor where the density of mismatches changes, again and again, along the outermost axis that has such a
// change, which keeps the sequences of a batch apart. Only the first `axes` are cut. None if that takes too many cuts.
std::optional<Cover> cover_runs(const std::vector<MismatchRun>& runs, const Dims& shape, int64_t axes);

}  // namespace tolera::diagnosis
