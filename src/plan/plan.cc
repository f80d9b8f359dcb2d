#include "plan/plan.h"

#include "core/float_mode.h"
#include "core/layout.h"
#include "ops/shape_rules.h"
#include "plan/infer.h"
#include "plan/steps.h"

namespace tolera::plan {
namespace {

using ops::Call;
using ops::Folding;
using ops::Loop;

void check_layout(const Call& call, const Call::Operand& operand, int max_rank) {
  if (const auto problem = layout_problem(*operand.layout, max_rank)) {
    call.fail(ErrorKind::kValue, "{} {}", operand.label(), *problem);
  }
}

void check_output(const Call& call, const Call::Operand& output, int max_rank) {
  if (output.layout == nullptr) {
    if (call.op().params[output.position].is_optional) return;
    call.fail(ErrorKind::kType, "{} is required", output.name);
  }
  check_layout(call, output, max_rank);
  const Layout& out = *output.layout;
  for (int axis = 0; axis < out.shape.size(); ++axis) {
    if (out.strides[axis] != 0 || out.shape[axis] <= 1 || element_count(out.shape) == 0) continue;
    call.fail(ErrorKind::kValue, "{} has shape {} and strides {}: several results would share one element", output.name,
              out.shape, out.strides);
  }
}

bool has_elements(const Call::Operand& output) { return output.layout != nullptr && element_count(output.shape()) > 0; }

bool folds(Loop loop) { return loop == Loop::kCount || loop == Loop::kNoneTrue || loop == Loop::kReduce; }

Operand input_operand(const Call::Input& input, DType compute, int rank) {
  if (input.layout == nullptr) return constant_operand(input.value, compute, rank);
  return {.slot = input.slot,
          .name = input.name,
          .dtype = input.dtype,
          .compute = compute,
          .strides = ops::broadcast_strides(*input.layout, rank)};
}

// It counts the elements along the axes of `counted`, in row-major order.
Operand position_operand(const Dims& shape, Folding counted) {
  Operand operand{.place = Place::kPosition, .dtype = DType::kI64, .compute = DType::kI64, .strides = shape};
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    operand.strides[axis] = counted.folds(axis) ? stride : 0;
    if (counted.folds(axis)) stride *= shape[axis];
  }
  return operand;
}

// The output's strides along the axes of the input.
Dims folded_strides(const Layout& out, Folding folding, int rank) {
  Dims strides;
  for (int axis = 0, out_axis = 0; axis < rank; ++axis) {
    strides.push_back(folding.folds(axis) ? 0 : out.strides[out_axis]);
    if (!folding.folds(axis) || folding.keeps_axes) ++out_axis;
  }
  return strides;
}

// The result of a step that need not read its inputs.
std::optional<double> known_result(const Call& call, Folding folding) {
  const ops::OpDef& op = call.op();
  if (op.loop == Loop::kCopy && call.inputs().empty() && !op.takes_position) return 0;
  if (!folds(op.loop)) return std::nullopt;
  const Call::Input& first = call.inputs()[0];
  if (op.loop == Loop::kNoneTrue && first.shape() != call.inputs()[1].shape()) return 0;
  for (int axis = 0; axis < first.shape().size(); ++axis) {
    if (first.shape()[axis] != 0 || !folding.folds(axis)) continue;
    if (op.when_empty) return op.when_empty;
    call.fail(ErrorKind::kValue, "{} {} has no elements along axis {}, so there is no result", first.name,
              first.shape(), axis);
  }
  return std::nullopt;
}

// For an operator that is one map or one fold of its arguments.
void add_only_step(const Call& call, const ops::Types& types, Plan& plan) {
  const ops::OpDef& op = call.op();
  const Folding folding = op.loop == Loop::kReduce ? ops::folding_of(call) : Folding{~uint64_t{0}, false};
  const std::optional<double> known = known_result(call, folding);
  const Layout& out = *call.output();
  if (element_count(out.shape) == 0) return;

  Step& step = plan.steps.emplace_back();
  step.op = &op;
  step.loop = known ? Loop::kCopy : op.loop;
  step.attributes = call.attributes<ops::Attributes>();
  step.shape = folds(step.loop) ? call.inputs()[0].shape() : out.shape;
  const int rank = step.shape.size();

  step.output.slot = call.outputs()[0].slot;
  step.output.name = call.output_name();
  step.output.dtype = out.dtype;
  step.output.compute = types.result;
  step.output.strides = folds(step.loop) ? folded_strides(out, folding, rank) : out.strides;
  if (known) {
    step.inputs.push_back(constant_operand(*known, out.dtype, rank));
  } else {
    for (int i = 0; i < call.inputs().size(); ++i) {
      step.inputs.push_back(input_operand(call.inputs()[i], types.compute[i], rank));
    }
    if (op.takes_position) step.inputs.push_back(position_operand(step.shape, folding));
  }
  simplify_axes(step, folds(step.loop) ? step.inputs[0] : step.output);
}

}  // namespace

Plan make_plan(const ops::OpDef& op, std::span<const ops::Argument> arguments, const ops::Entry* entry, int max_rank) {
  const IeeeFloatMode ieee;
  const Call call(op, arguments, entry);
  for (const Call::Input& input : call.inputs()) {
    if (input.layout != nullptr) check_layout(call, input, max_rank);
  }
  for (const Call::Operand& output : call.outputs()) check_output(call, output, max_rank);

  Plan plan;
  if (op.types == nullptr) {
    lower(call, {}, plan);
    return plan;
  }
  const ops::Types types = infer(call).types;
  if (op.lower == nullptr) {
    add_only_step(call, types, plan);
  } else if (std::any_of(call.outputs().begin(), call.outputs().end(), has_elements)) {
    lower(call, types, plan);
  }
  return plan;
}

}  // namespace tolera::plan
