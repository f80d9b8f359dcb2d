// AWQ and SmoothQuant multiply the columns of a weight by factors, and divide the norm or the rows of the layer before
// it by the same. This finds such partners in one block of a model. No factor is free: each is given to both partners,
// so whatever passes with them computes what the original does.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compare/views/scan.h"

namespace tolera::calibration {

// A pair of tensors of one shape.
struct Member {
  TensorSource calibrated;  // with the name that the report gives
  TensorSource original;
  bool has_passed = false;  // without any factors
};

struct Finding {
  // What the member is to be judged against, if not its original.
  std::optional<TensorSource> truth;
  double noise = 0;  // relative, of the factors; 0 for a norm, which is their source
  std::string text;
  std::vector<size_t> readers;     // of a norm: it passes only if one of these does
  bool has_loose_factors = false;  // beyond those of `truth`, and so with nothing to undo them
  std::vector<int64_t> unrelated_columns{};
};

// One for each member.
std::vector<Finding> find_factors(std::span<const Member> members, const Progress& progress);

}  // namespace tolera::calibration
