// What the drivers share: their way into a step's operands, and the sharing of tiles among threads.
#pragma once

#include <algorithm>
#include <optional>

#include "core/layout.h"
#include "cpu/staging.h"
#include "cpu/threads.h"
#include "plan/backend.h"

namespace tolera::cpu {

// Fewer elements than this are not worth another thread's while.
inline constexpr int64_t kElementsPerTask = 65536;

// The operand along some axes of its step, in that order.
inline MutableView view_along(const Dims& axes, const plan::Step& step, const plan::Operand& operand,
                              const plan::Bindings& bindings) {
  MutableView view;
  view.data = bindings.address_of(operand);
  view.dtype = operand.dtype;
  for (const int64_t axis : axes) {
    view.shape.push_back(step.shape[axis]);
    view.strides.push_back(operand.strides[axis]);
  }
  return view;
}

inline std::optional<int64_t> first_position_of(const plan::Operand& input) {
  return input.place == plan::Place::kPosition ? std::optional(input.first_position()) : std::nullopt;
}

// For an input that is seen as `view`.
inline InputStage stage_of(const plan::Operand& input, const View& view, DType kernel_dtype) {
  return {view, input.compute, kernel_dtype, first_position_of(input)};
}

// A copy's kernel is itself the cast, so nothing is converted around it.
inline DType compute_dtype(const plan::Step& step, const plan::Operand& operand) {
  return step.loop == ops::Loop::kCopy ? operand.dtype : operand.compute;
}

// One thread's way into all the inputs, along all the axes.
class InputStages {
 public:
  InputStages(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
    for (int i = 0; i < step.inputs.size(); ++i) {
      const plan::Operand& input = step.inputs[i];
      stages_.emplace_back(View(bindings.address_of(input), input.dtype, step.shape, input.strides),
                           compute_dtype(step, input), kernel.inputs[i], first_position_of(input));
    }
  }

  const void* const* fetch(const Box& box) {
    for (int i = 0; i < stages_.size(); ++i) arrays_[i] = stages_[i].fetch(box);
    return arrays_;
  }

 private:
  SmallVector<InputStage, ops::kMaxInputs> stages_;
  const void* arrays_[ops::kMaxInputs] = {};
};

// Tiles, in runs that are each worth a task.
class TileRuns {
 public:
  // Each element of a tile takes `turns` of the innermost loop.
  explicit TileRuns(Tiling tiling, int64_t turns = 1)
      : tiling_(std::move(tiling)), tiles_per_run_(ceil_div(kElementsPerTask, element_count(tiling_.tile()) * turns)) {}

  // Calls `body(first tile, number of tiles)` on several threads.
  template <class Body>
  void share(const Body& body) const {
    parallel_for(ceil_div(tiling_.count(), tiles_per_run_), [this, &body](int64_t begin, int64_t end) {
      const int64_t first = begin * tiles_per_run_;
      body(tiling_.at(first), std::min(end * tiles_per_run_, tiling_.count()) - first);
    });
  }

  const Tiling& tiling() const { return tiling_; }
  void advance(Box& box) const { tiling_.advance(box); }

 private:
  Tiling tiling_;
  int64_t tiles_per_run_;
};

}  // namespace tolera::cpu
