#include "plan/plan.h"

#include "core/float_mode.h"
#include "core/layout.h"
#include "core/number.h"
#include "ops/shape_rules.h"
#include "plan/infer.h"

namespace tolera::plan {
namespace {

using ops::Call;
using ops::Loop;

struct Slots {
  FixedList<int, ops::kMaxInputs> inputs;
  int output = 0;
};

Slots number_slots(const ops::OpDef& op, std::span<const ops::Argument> arguments) {
  Slots slots;
  int next = 0;
  for (int i = 0; i < op.params.size(); ++i) {
    if (op.params[i].is_operand()) slots.inputs.push_back(next);
    if (op.params[i].kind == ops::Param::Kind::kOutput) slots.output = next;
    if (std::holds_alternative<const Layout*>(arguments[i])) ++next;
  }
  return slots;
}

void check_layouts(const Call& call, int max_rank) {
  const auto check = [&](std::string_view name, const Layout& layout) {
    if (const auto problem = layout_problem(layout, max_rank)) call.fail(ErrorKind::kValue, "{} {}", name, *problem);
  };
  for (const Call::Input& input : call.inputs()) {
    if (input.layout != nullptr) check(input.name, *input.layout);
  }
  if (call.output() == nullptr) call.fail(ErrorKind::kType, "{} is required", call.output_name());
  const Layout& out = *call.output();
  check(call.output_name(), out);
  for (int axis = 0; axis < out.shape.size(); ++axis) {
    if (out.strides[axis] != 0 || out.shape[axis] <= 1 || element_count(out.shape) == 0) continue;
    call.fail(ErrorKind::kValue, "{} has shape {} and strides {}: several results would share one element",
              call.output_name(), out.shape, out.strides);
  }
}

Operand constant_operand(const Number& value, DType dtype, int rank) {
  Operand operand{
      .place = Operand::Place::kConstant, .dtype = dtype, .compute = dtype, .strides = Dims::filled(rank, 0)};
  store_number(value, dtype, operand.constant.data());
  return operand;
}

Operand input_operand(const Call::Input& input, DType compute, int slot, int rank) {
  if (input.layout == nullptr) return constant_operand(input.value, compute, rank);
  const Layout& layout = *input.layout;
  Operand operand{.slot = slot, .dtype = layout.dtype, .compute = compute};
  for (int axis = layout.shape.size() - rank; axis < layout.shape.size(); ++axis) {
    operand.strides.push_back(axis < 0 || layout.shape[axis] == 1 ? 0 : layout.strides[axis]);
  }
  return operand;
}

// The output's strides along the axes of the input.
Dims reduced_output_strides(const Call& call, int rank) {
  if (call.op().loop != Loop::kReduce) return Dims::filled(rank, 0);
  const uint64_t axes = ops::reduced_axes(call);
  Dims strides;
  for (int axis = 0, out_axis = 0; axis < rank; ++axis) {
    const bool is_reduced = (axes >> axis & 1) != 0;
    strides.push_back(is_reduced ? 0 : call.output()->strides[out_axis]);
    if (!is_reduced || call.flag()) ++out_axis;
  }
  return strides;
}

// The result of a step that need not read its inputs.
std::optional<double> known_result(const Call& call) {
  const ops::OpDef& op = call.op();
  if (op.loop == Loop::kMap) return std::nullopt;
  if (op.loop == Loop::kCopy) return call.inputs().empty() ? std::optional(0.0) : std::nullopt;
  const Call::Input& first = call.inputs()[0];
  if (op.loop == Loop::kNoneTrue && first.shape() != call.inputs()[1].shape()) return 0;
  for (int axis = 0; axis < first.shape().size(); ++axis) {
    if (first.shape()[axis] != 0 || (op.loop == Loop::kReduce && (ops::reduced_axes(call) >> axis & 1) == 0)) continue;
    if (op.when_empty) return op.when_empty;
    call.fail(ErrorKind::kValue, "{} {} has no elements along axis {}, so there is no result", first.name,
              first.shape(), axis);
  }
  return std::nullopt;
}

}  // namespace

void simplify_axes(Step& step, const Operand& lead) {
  FixedList<Operand*, ops::kMaxInputs + 1> operands{&step.output};
  for (Operand& input : step.inputs) operands.push_back(&input);

  Dims shape;
  Dims innermost_axes;  // of each merged group
  for (const int64_t axis : axes_by_stride(lead.strides)) {
    const int64_t size = step.shape[axis];
    if (size == 1) continue;
    const bool merges = !shape.empty() && std::all_of(operands.begin(), operands.end(), [&](const Operand* operand) {
      int64_t span = 0;
      return !__builtin_mul_overflow(operand->strides[axis], size, &span) &&
             operand->strides[innermost_axes.back()] == span;
    });
    if (merges) {
      shape.back() *= size;
      innermost_axes.back() = axis;
    } else {
      shape.push_back(size);
      innermost_axes.push_back(axis);
    }
  }
  for (Operand* operand : operands) {
    operand->strides = shape.empty() ? Dims{0} : permute(operand->strides, innermost_axes);
  }
  step.shape = shape.empty() ? Dims{1} : std::move(shape);
}

Plan make_plan(const ops::OpDef& op, std::span<const ops::Argument> arguments, const ops::Entry* entry, int max_rank) {
  const IeeeFloatMode ieee;
  const Call call(op, arguments, entry);
  check_layouts(call, max_rank);
  const ops::Types types = infer(call).types;
  const std::optional<double> known = known_result(call);
  const Layout& out = *call.output();
  Plan plan;
  if (element_count(out.shape) == 0) return plan;

  const Slots slots = number_slots(op, arguments);
  Step& step = plan.steps.emplace_back();
  step.op = &op;
  step.loop = known ? Loop::kCopy : op.loop;
  step.attributes = call.attributes();
  const bool folds = step.loop != Loop::kMap && step.loop != Loop::kCopy;
  step.shape = folds ? call.inputs()[0].shape() : out.shape;
  const int rank = step.shape.size();

  step.output.slot = slots.output;
  step.output.dtype = out.dtype;
  step.output.compute = types.result;
  step.output.strides = folds ? reduced_output_strides(call, rank) : out.strides;
  if (known) {
    step.inputs.push_back(constant_operand(*known, out.dtype, rank));
  } else {
    for (int i = 0; i < call.inputs().size(); ++i) {
      step.inputs.push_back(input_operand(call.inputs()[i], types.compute[i], slots.inputs[i], rank));
    }
  }
  simplify_axes(step, folds ? step.inputs[0] : step.output);
  return plan;
}

}  // namespace tolera::plan
