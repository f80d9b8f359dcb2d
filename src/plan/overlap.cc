#include "plan/overlap.h"

#include <algorithm>

#include "core/layout.h"
#include "ops/copy.h"
#include "plan/workspace.h"

namespace tolera::plan {
namespace {

using ops::Loop;

// The addresses from the lowest to the highest that are touched in one slot.
struct Reach {
  int slot;
  intptr_t begin;
  intptr_t end;
};

Reach reach_of(const Step& step, const Operand& operand, std::span<void* const> addresses) {
  const int size = size_of(operand.dtype);
  const intptr_t first = reinterpret_cast<intptr_t>(addresses[operand.slot]) + operand.offset;
  Reach reach{operand.slot, first, first + size};
  const auto extend = [&](int64_t length, int64_t stride) {
    const int64_t bytes = (length - 1) * stride * size;
    reach.begin += std::min<int64_t>(bytes, 0);
    reach.end += std::max<int64_t>(bytes, 0);
  };
  const int64_t* stride = operand.strides.begin();
  for (const int64_t length : step.shape) extend(length, *stride++);
  if (is_indexed(step, operand)) extend(step.indexed.size, step.indexed.stride);
  return reach;
}

class Writes {
 public:
  Writes(const Plan& plan, std::span<void* const> addresses) : plan_(plan), addresses_(addresses) {
    for (const Step& step : plan.steps) {
      add(step, step.output);
      for (const Operand& further : step.further_outputs) add(step, further);
    }
  }

  bool endanger(const Step& step, const Operand& input) const {
    if (input.place != Place::kArgument) return false;
    const Reach read = reach_of(step, input, addresses_);
    for (const Reach& written : reaches_) {
      if (read.end <= written.begin || written.end <= read.begin) continue;
      // A step that reads an output wants what an earlier step has put there.
      if (is_written(input.slot)) return false;
      if (written.slot != step.output.slot || !works_in_place(step, input)) return true;
    }
    return false;
  }

 private:
  bool is_written(int slot) const {
    return std::any_of(reaches_.begin(), reaches_.end(), [&](const Reach& written) { return written.slot == slot; });
  }

  void add(const Step& step, const Operand& output) {
    if (output.place != Place::kArgument) return;
    const Reach reach = reach_of(step, output, addresses_);
    for (Reach& known : reaches_) {
      if (known.slot != reach.slot) continue;
      known = {known.slot, std::min(known.begin, reach.begin), std::max(known.end, reach.end)};
      return;
    }
    reaches_.push_back(reach);
  }

  // Whether each element, or each row, is read just before its own result replaces it.
  bool works_in_place(const Step& step, const Operand& input) const {
    const bool keeps_places = step.loop == Loop::kMap || step.loop == Loop::kCopy || step.loop == Loop::kRows;
    const Operand& out = step.output;
    return plan_.steps.size() == 1 && keeps_places && addresses_[input.slot] == addresses_[out.slot] &&
           input.offset == out.offset && size_of(input.dtype) == size_of(out.dtype) && input.strides == out.strides;
  }

  const Plan& plan_;
  std::span<void* const> addresses_;
  SmallVector<Reach, 3> reaches_;
};

// Makes the step read the input from `offset` in the workspace, and gives the step that puts it there.
Step divert(Step& step, Operand& input, int64_t offset) {
  const Layout own = layout_of(step, input);
  Step copy{.op = &ops::kCopy, .loop = Loop::kCopy, .shape = own.shape, .inputs = {input}};
  copy.inputs[0].strides = own.strides;
  const Dims strides = ops::broadcast_strides(Layout(own.dtype, own.shape), own.shape.size());
  copy.output = {
      .place = Place::kWorkspace, .offset = offset, .dtype = own.dtype, .compute = own.dtype, .strides = strides};
  simplify_axes(copy, copy.output);

  if (is_indexed(step, input)) step.indexed.stride = strides.back();
  input.place = Place::kWorkspace;
  input.offset = offset;
  input.strides = Dims(std::span(strides.data(), step.shape.size()));
  return copy;
}

std::unique_ptr<Plan> with_copies(const Plan& plan, const Writes& writes) {
  auto guarded = std::make_unique<Plan>();
  guarded->remark_on = plan.remark_on;
  WorkspaceLayout workspace;
  if (plan.workspace_bytes > 0) workspace.take(plan.workspace_bytes);
  std::vector<Step> steps(plan.steps.begin(), plan.steps.end());
  for (Step& step : steps) {
    for (Operand& input : step.inputs) {
      const int64_t bytes = element_count(layout_of(step, input).shape) * size_of(input.dtype);
      if (bytes > 0 && writes.endanger(step, input))
        guarded->steps.push_back(divert(step, input, workspace.take(bytes)));
    }
  }
  for (Step& step : steps) guarded->steps.push_back(std::move(step));
  guarded->workspace_bytes = workspace.size();
  return guarded;
}

}  // namespace

std::unique_ptr<Plan> protect_inputs(const Plan& plan, std::span<void* const> addresses) {
  const Writes writes(plan, addresses);
  for (const Step& step : plan.steps) {
    for (const Operand& input : step.inputs) {
      if (writes.endanger(step, input)) return with_copies(plan, writes);
    }
  }
  return nullptr;
}

}  // namespace tolera::plan
