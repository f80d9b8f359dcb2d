// Phase one: a checked call becomes a plan, which refers to nothing of the caller's.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "ops/call.h"
#include "ops/lowering.h"

namespace tolera::plan {

using ops::Place;

// A call with no more tensors than this allocates nothing for them.
inline constexpr int kUsualTensors = 4;

struct Operand {
  Place place = Place::kArgument;
  int slot = 0;        // kArgument: which of the addresses given to run()
  int64_t offset = 0;  // in bytes, from that address or from the start of the workspace
  alignas(16) std::array<std::byte, 16> constant{};
  std::string_view name;  // of the parameter, for messages

  DType dtype = DType::kF32;    // as stored
  DType compute = DType::kF32;  // as the operator takes it or gives it
  Dims strides;                 // along the step's shape; 0 where an input is broadcast or the output is reduced

  // Of Place::kPosition: the value of the element whose index is all zeros.
  int64_t first_position() const { return offset / size_of(DType::kI64); }
};

// One primitive's loop over memory. It is never empty. Its axes are ordered by stride and merged where every operand
// allows it, except in kRows, whose last `core_rank` axes are the row, in kProduct, whose last are m, n and k,
// and in kScaledProduct, whose axes are m, n, the group, the block in it, the byte in that, and the weight in that.
struct Step {
  const ops::OpDef* op = nullptr;
  ops::Loop loop = ops::Loop::kMap;  // the operator's own, unless the result is known beforehand and only copied
  ops::Attributes attributes{};
  Dims shape;  // of rank 1 or more
  SmallVector<Operand, ops::kMaxInputs> inputs;
  Operand output;
  std::vector<Operand> further_outputs;
  int core_rank = 0;
  // The axis along which the second input picks: in the first input of kGather, and in the output of kScatter.
  struct {
    int64_t size = 0;
    int64_t stride = 0;
  } indexed;

  template <class Visit>
  void for_each_operand(const Visit& visit) {
    for (Operand& input : inputs) visit(input);
    visit(output);
    for (Operand& further : further_outputs) visit(further);
  }
};

// Orders the axes by the strides of `lead`, drops those of size 1 and merges those that every operand walks as one.
void simplify_axes(Step& step, const Operand& lead);

inline bool is_indexed(const Step& step, const Operand& operand) {
  if (step.loop == ops::Loop::kGather) return &operand == step.inputs.begin();
  return step.loop == ops::Loop::kScatter && &operand == &step.output;
}

// The operand's own elements: size 1 where it is broadcast or reduced, and then the indexed axis, if it has that.
Layout layout_of(const Step& step, const Operand& operand);

// What a front end adds to a step's event in the trace; nothing if the key is empty.
struct Remark {
  std::string_view key;
  std::string_view value;
};

struct Plan {
  SmallVector<Step, 1> steps;
  int64_t workspace_bytes = 0;
  Remark (*remark_on)(const Step&) = nullptr;
};

// Slots number the arguments that are tensors, the outputs among them, in the order of the parameters.
Plan make_plan(const ops::OpDef& op, std::span<const ops::Argument> arguments, const ops::Entry* entry = nullptr,
               int max_rank = kMaxRank);

// How many turns its loops take, or the largest int64_t.
int64_t work_of(const Plan& plan);

}  // namespace tolera::plan
