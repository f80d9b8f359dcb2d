#include "cpu/operators/driver.h"

#include <atomic>
#include <optional>

#include "core/layout.h"
#include "core/number.h"
#include "cpu/staging.h"
#include "cpu/threads.h"

namespace tolera::cpu {
namespace {

using plan::Bindings;
using plan::Operand;
using plan::Step;

// A copy's kernel is itself the cast, so nothing is converted around it.
DType compute_dtype(const Step& step, const Operand& operand) {
  return step.loop == ops::Loop::kCopy ? operand.dtype : operand.compute;
}

bool converts(const Step& step, const Operand& operand, DType kernel_dtype) {
  return operand.dtype != kernel_dtype || compute_dtype(step, operand) != kernel_dtype;
}

// One thread's way into the inputs.
class InputStages {
 public:
  InputStages(const Step& step, const Bindings& bindings, const Kernel& kernel) {
    stages_.reserve(step.inputs.size());
    for (int i = 0; i < step.inputs.size(); ++i) {
      const Operand& input = step.inputs[i];
      stages_.emplace_back(View(bindings.address_of(input), input.dtype, step.shape, input.strides),
                           compute_dtype(step, input), kernel.inputs[i]);
    }
  }

  const void* const* fetch(const Box& box) {
    for (size_t i = 0; i < stages_.size(); ++i) arrays_[i] = stages_[i].fetch(box);
    return arrays_;
  }

 private:
  std::vector<InputStage> stages_;
  const void* arrays_[ops::kMaxInputs] = {};
};

// The tiles of a step, in runs that are each worth a task.
class TileRuns {
 public:
  TileRuns(const Step& step, const Kernel& kernel) : tiling_(step.shape, tile_of(step, kernel)) {}

  // Calls `body(first tile, number of tiles)` on several threads.
  template <class Body>
  void share(const Body& body) const {
    const int64_t tiles_per_run = ceil_div(kElementsPerTask, element_count(tiling_.tile()));
    parallel_for(ceil_div(tiling_.count(), tiles_per_run), [&](int64_t begin, int64_t end) {
      body(tiling_.at(begin * tiles_per_run), std::min(end * tiles_per_run, tiling_.count()) - begin * tiles_per_run);
    });
  }

  void advance(Box& box) const { tiling_.advance(box); }

 private:
  static Dims tile_of(const Step& step, const Kernel& kernel) {
    FixedList<Dims, ops::kMaxInputs + 1> strides;
    bool any_converts = false;
    if (kernel.map != nullptr) {
      strides.push_back(step.output.strides);
      any_converts = converts(step, step.output, kernel.output);
    }
    for (int i = 0; i < step.inputs.size(); ++i) {
      strides.push_back(step.inputs[i].strides);
      any_converts |= converts(step, step.inputs[i], kernel.inputs[i]);
    }
    return tile_for(step.shape, strides, any_converts);
  }

  Tiling tiling_;
};

}  // namespace

void run_map(const Step& step, const Bindings& bindings, const Kernel& kernel) {
  const Operand& out = step.output;
  const TileRuns runs(step, kernel);
  runs.share([&](Box box, int64_t tiles) {
    InputStages inputs(step, bindings, kernel);
    OutputStage output({bindings.address_of(out), out.dtype, step.shape, out.strides}, compute_dtype(step, out),
                       kernel.output);
    for (; tiles > 0; --tiles, runs.advance(box)) {
      void* const results = output.target(box);
      kernel.run_map(inputs.fetch(box), results, element_count(box.extent), step.attributes);
      output.deliver(box, results);
    }
  });
}

void run_count(const Step& step, const Bindings& bindings, const Kernel& kernel) {
  const bool stops_early = step.loop == ops::Loop::kNoneTrue;
  std::atomic<int64_t> total = 0;
  const TileRuns runs(step, kernel);
  runs.share([&](Box box, int64_t tiles) {
    InputStages inputs(step, bindings, kernel);
    int64_t count = 0;
    for (; tiles > 0; --tiles, runs.advance(box)) {
      if (stops_early && (count > 0 || total.load(std::memory_order_relaxed) > 0)) break;
      count += kernel.run_count(inputs.fetch(box), element_count(box.extent), step.attributes);
    }
    if (count > 0) total += count;
  });
  store_number(stops_early ? int64_t{total == 0} : total.load(), step.output.dtype, bindings.address_of(step.output));
}

}  // namespace tolera::cpu
