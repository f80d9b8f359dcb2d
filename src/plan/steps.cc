#include "plan/steps.h"

#include <algorithm>
#include <limits>

#include "core/layout.h"
#include "core/number.h"

namespace tolera::plan {

Operand constant_operand(const Number& value, DType dtype, int rank) {
  Operand operand{.place = Place::kConstant, .dtype = dtype, .compute = dtype, .strides = Dims::filled(rank, 0)};
  store_number(value, dtype, operand.constant.data());
  return operand;
}

void simplify_axes(Step& step, const Operand& lead) {
  if (step.shape.size() == 1 && step.shape[0] != 1) return;
  SmallVector<Operand*, ops::kMaxInputs + 1> operands;
  step.for_each_operand([&](Operand& operand) { operands.push_back(&operand); });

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

Layout layout_of(const Step& step, const Operand& operand) {
  Layout layout(operand.dtype, step.shape, operand.strides);
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    if (operand.strides[axis] == 0) layout.shape[axis] = 1;
  }
  if (is_indexed(step, operand)) {
    layout.shape.push_back(step.indexed.size);
    layout.strides.push_back(step.indexed.stride);
  }
  return layout;
}

void append(Plan& plan, Plan part, std::span<const Location> locations, WorkspaceLayout& workspace) {
  const bool has_temporaries = part.workspace_bytes > 0;
  const int64_t start = has_temporaries ? workspace.take(part.workspace_bytes) : 0;
  for (Step& step : part.steps) {
    step.for_each_operand([&](Operand& operand) {
      if (operand.place == Place::kWorkspace) {
        operand.offset += start;
      } else if (operand.place == Place::kArgument) {
        const Location& location = locations[operand.slot];
        operand.place = location.place;
        operand.slot = location.slot;
        operand.offset += location.offset;
        if (!location.name.empty()) operand.name = location.name;
      }
    });
    plan.steps.push_back(std::move(step));
  }
  if (has_temporaries) workspace.give_back(start);
}

int64_t work_of(const Plan& plan) {
  int64_t total = 0;
  for (const Step& step : plan.steps) {
    int64_t turns = 1;
    bool overflows = false;
    for (const int64_t size : step.shape) overflows |= __builtin_mul_overflow(turns, size, &turns);
    if (overflows || __builtin_add_overflow(total, turns, &total)) return std::numeric_limits<int64_t>::max();
  }
  return total;
}

}  // namespace tolera::plan
