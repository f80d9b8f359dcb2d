// Phase one: a checked call becomes a plan, which refers to nothing of the caller's.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "ops/call.h"

namespace tolera::plan {

struct Operand {
  enum class Place : uint8_t { kArgument, kWorkspace, kConstant };
  Place place = Place::kArgument;
  int slot = 0;        // kArgument: which of the addresses given to run()
  int64_t offset = 0;  // kWorkspace: in bytes
  alignas(16) std::array<std::byte, 16> constant{};

  DType dtype = DType::kF32;    // as stored
  DType compute = DType::kF32;  // as the operator takes it or gives it
  Dims strides;                 // along the step's shape; 0 where an input is broadcast or the output is reduced
};

// One loop over memory. Its axes are ordered by stride and merged where every operand allows it. It is never empty.
struct Step {
  const ops::OpDef* op = nullptr;
  ops::Loop loop = ops::Loop::kMap;  // the operator's own, unless the result is known beforehand and only copied
  ops::Attributes attributes{};
  Dims shape;  // of rank 1 or more
  FixedList<Operand, ops::kMaxInputs> inputs;
  Operand output;
};

// Orders the axes by the strides of `lead`, drops those of size 1 and merges those that every operand walks as one.
void simplify_axes(Step& step, const Operand& lead);

struct Plan {
  std::vector<Step> steps;
  int64_t workspace_bytes = 0;
};

// Slots number the arguments that are tensors, the output among them, in the order of the parameters.
Plan make_plan(const ops::OpDef& op, std::span<const ops::Argument> arguments, const ops::Entry* entry = nullptr,
               int max_rank = kMaxRank);

}  // namespace tolera::plan
