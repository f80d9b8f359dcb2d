// Turns what an operator says it is made of into steps.
#include "core/layout.h"
#include "ops/shape_rules.h"
#include "plan/steps.h"

namespace tolera::plan {
namespace {

using ops::Loop;
using ops::TensorRef;

Operand operand_of(const TensorRef& tensor, DType compute, int rank) {
  if (tensor.place == Place::kConstant) return constant_operand(tensor.value, compute, rank);
  return {.place = tensor.place,
          .slot = tensor.slot,
          .offset = tensor.offset,
          .name = tensor.name,
          .dtype = tensor.dtype,
          .compute = compute,
          .strides = ops::broadcast_strides(tensor, rank)};
}

Operand as_stored(const TensorRef& tensor, int rank) { return operand_of(tensor, tensor.dtype, rank); }

class StepList final : public ops::Lowering {
 public:
  StepList(const ops::Call& call, Plan& plan) : call_(call), plan_(plan) {}

  int64_t workspace_bytes() const { return workspace_.size(); }

  TensorRef temporary(DType dtype, const Dims& shape) override {
    const std::optional<int64_t> bytes = checked_byte_count(dtype, shape);
    if (!bytes) call_.fail(ErrorKind::kValue, "it needs a temporary of shape {}, which is too large", shape);
    return {Layout(dtype, shape), Place::kWorkspace, 0, workspace_.take(*bytes)};
  }

  void apply(const ops::OpDef& op, std::initializer_list<Argument> given) override {
    SmallVector<ops::Argument, ops::kMaxParams> arguments;
    SmallVector<Location, ops::kMaxParams> locations;
    const auto convert = [&]<class T>(const T& value) -> ops::Argument {
      if constexpr (std::is_same_v<T, TensorRef>) {
        if (value.place == Place::kNowhere) return {};
        if (value.place == Place::kConstant) return Scalar(value.value, value.dtype);
        locations.push_back({value.place, value.slot, value.offset, value.name});
        return static_cast<const Layout*>(&value);
      } else {
        return value;
      }
    };
    for (const Argument& argument : given) arguments.push_back(std::visit(convert, argument));
    append(plan_, make_plan(op, arguments), locations, workspace_);
  }

  void map(const ops::Math& math, std::initializer_list<TensorRef> inputs, const TensorRef& out,
           DType compute) override {
    if (out.is_empty()) return;
    const int rank = out.shape.size();
    Step& step = add_step(math, Loop::kMap, out.shape);
    for (const TensorRef& input : inputs) step.inputs.push_back(operand_of(input, compute, rank));
    step.output = operand_of(out, compute, rank);
    simplify_axes(step, step.output);
  }

  void rows(const ops::Math& math, std::initializer_list<TensorRef> inputs, std::initializer_list<TensorRef> outputs,
            int core_rank, DType compute) override {
    const TensorRef& out = *outputs.begin();
    if (out.is_empty()) return;
    const int rank = out.shape.size();
    Step& step = add_step(math, Loop::kRows, out.shape);
    step.core_rank = core_rank;
    for (const TensorRef& input : inputs) step.inputs.push_back(operand_of(input, compute, rank));
    step.output = as_stored(out, rank);
    for (const TensorRef& further : std::span(outputs).subspan(1)) {
      step.further_outputs.push_back(as_stored(further, rank));
    }
  }

  void gather(const TensorRef& from, int axis, const TensorRef& index, const TensorRef& to) override {
    add_indexed_step(Loop::kGather, from, axis, index, to);
  }

  void scatter(const TensorRef& from, int axis, const TensorRef& index, const TensorRef& to) override {
    add_indexed_step(Loop::kScatter, from, axis, index, to);
  }

  void product(const TensorRef& a, const TensorRef& b, const TensorRef& out, DType compute) override {
    if (out.is_empty()) return;
    if (a.is_empty()) return copy(TensorRef::constant(false), out);
    Dims shape = out.shape;
    shape.push_back(a.shape.back());
    const int rank = shape.size();
    Step& step = add_step({call_.op()}, Loop::kProduct, shape);
    step.inputs.push_back(operand_of(a.with_new_axis(a.shape.size() - 1), compute, rank));
    step.inputs.push_back(operand_of(b.with_new_axis(b.shape.size() - 2), compute, rank));
    std::swap(step.inputs[1].strides[rank - 2], step.inputs[1].strides[rank - 1]);
    // A sum of floats is rounded only once, to the output's dtype.
    step.output = operand_of(out.with_new_axis(rank - 1), is_integral(compute) ? compute : out.dtype, rank);
  }

  void scaled_product(const TensorRef& a, const TensorRef& weights, const TensorRef& scales,
                      const TensorRef& out) override {
    if (out.is_empty()) return;
    if (a.is_empty()) return copy(TensorRef::constant(false), out);
    const int64_t groups = scales.shape[0];
    const int64_t blocks = a.shape[1] / groups / ops::kScaledBlock;
    const int64_t per_byte = a.shape[1] / weights.shape[0];
    const int64_t bytes = ops::kScaledBlock / per_byte;
    const Dims depth{groups, blocks, bytes, per_byte};
    Step& step = add_step({call_.op()}, Loop::kScaledProduct, joined_dims(out.shape, depth));
    const int rank = step.shape.size();
    step.inputs.push_back(operand_of(a.split(1, depth).with_new_axis(1), DType::kF32, rank));
    step.inputs.push_back(as_stored(weights.transposed().split(1, {groups, blocks, bytes, 1}), rank));
    step.inputs.push_back(operand_of(scales.transposed().split(1, {groups, 1, 1, 1}), DType::kF32, rank));
    step.output = as_stored(out.reshaped(joined_dims(out.shape, {1, 1, 1, 1})), rank);
  }

 private:
  Step& add_step(const ops::Math& math, Loop loop, const Dims& shape) {
    Step& step = plan_.steps.emplace_back();
    step.op = &math.op;
    step.loop = loop;
    step.attributes = math.attributes;
    step.shape = shape;
    return step;
  }

  void add_indexed_step(Loop loop, const TensorRef& from, int axis, const TensorRef& index, const TensorRef& to) {
    const bool gathers = loop == Loop::kGather;
    const TensorRef& walked = gathers ? to : from;
    if (walked.is_empty()) return;
    const int rank = walked.shape.size();
    Step& step = add_step({call_.op()}, loop, walked.shape);
    step.inputs.push_back(as_stored(from, rank));
    step.inputs.push_back(as_stored(index, rank));
    step.output = as_stored(to, rank);
    Operand& picked = gathers ? step.inputs[0] : step.output;
    step.indexed.size = (gathers ? from : to).shape[axis];
    step.indexed.stride = std::exchange(picked.strides[axis], 0);
    // Every index is then refused, and the strides of an empty tensor may be anything.
    if (step.indexed.size == 0) picked.strides = Dims::filled(rank, step.indexed.stride = 0);
    simplify_axes(step, gathers ? step.output : step.inputs[0]);
  }

  const ops::Call& call_;
  Plan& plan_;
  WorkspaceLayout workspace_;
};

}  // namespace

void lower(const ops::Call& call, const ops::Types& types, Plan& plan) {
  StepList steps(call, plan);
  call.op().lower(call, types, steps);
  plan.workspace_bytes = steps.workspace_bytes();
}

}  // namespace tolera::plan
