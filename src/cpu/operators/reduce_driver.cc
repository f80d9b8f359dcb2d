#include <algorithm>

#include "core/interruption.h"
#include "core/layout.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

constexpr int64_t kTilesBetweenChecks = 64;

using plan::Step;

// With fewer output tiles than this, the reduced axes are split too, so that every thread finds work.
constexpr int64_t kWantedTasks = 64;

// Totals up to this size lie on the stack, which spares a small call an allocation.
constexpr int64_t kFewBytes = 1024;

struct SplitAxes {
  Dims kept;
  Dims reduced;

  explicit SplitAxes(const Step& step) {
    for (int axis = 0; axis < step.shape.size(); ++axis) {
      Dims& own = step.output.strides[axis] == 0 ? reduced : kept;
      own.push_back(axis);
    }
  }
};

Dims tile_of(const Step& step, const Kernel& kernel) {
  const plan::Operand& input = step.inputs[0];
  return tile_for(step.shape, {&input.strides, 1}, input.dtype != kernel.inputs[0] || input.compute != input.dtype);
}

// Sees the input as a matrix of kept axes by reduced axes, or the reverse: whichever has its innermost axis inside.
class Reduction {
 public:
  Reduction(const Step& step, const plan::Bindings& bindings, const Kernel& kernel, const SplitAxes& axes,
            const Dims& tile)
      : step_(step),
        kernel_(kernel),
        folds_rows_(step.output.strides.back() == 0),
        input_(view_along(in_matrix_order(axes.kept, axes.reduced), step, step.inputs[0], bindings)),
        output_(view_along(axes.kept, step, step.output, bindings)),
        kept_(output_.shape, permute(tile, axes.kept)),
        reduced_(permute(step.shape, axes.reduced), permute(tile, axes.reduced)) {
    if (step.op->takes_position) positions_ = view_along(axes.reduced, step, step.inputs[1], bindings);
    // Sharing out totals costs a merge, so a part must be long both in itself and beside its totals.
    const int64_t per_total = element_count(step.shape) / element_count(output_.shape);
    const int64_t worth_parts = std::min(per_total * element_count(kept_.tile()) / kElementsPerTask, per_total / 256);
    parts_ = std::clamp<int64_t>(std::min(worth_parts, ceil_div(kWantedTasks, kept_.count())), 1, reduced_.count());
  }

  void run() const { parts_ == 1 ? run_whole_folds() : run_in_parts(); }

 private:
  Dims in_matrix_order(const Dims& kept, const Dims& reduced) const {
    return folds_rows_ ? joined_dims(kept, reduced) : joined_dims(reduced, kept);
  }
  int64_t totals_bytes() const { return element_count(kept_.tile()) * kernel_.reduce.total_bytes; }
  InputStage input_stage() const { return stage_of(step_.inputs[0], input_, kernel_.inputs[0]); }
  OutputStage output_stage() const { return {output_, step_.output.compute, kernel_.output}; }

  void fold(InputStage& input, const Box& kept, int64_t part, void* totals) const {
    const int64_t kept_count = element_count(kept.extent);
    kernel_.reduce.start(totals, kept_count);
    const int64_t first = reduced_.count() * part / parts_;
    Box reduced = reduced_.at(first);
    std::optional<InputStage> positions;
    if (positions_) positions = stage_of(step_.inputs[1], *positions_, DType::kI64);
    for (int64_t tile = first; tile < reduced_.count() * (part + 1) / parts_; ++tile, reduced_.advance(reduced)) {
      if ((tile - first + 1) % kTilesBetweenChecks == 0) allow_interruption();
      const void* const matrix =
          input.fetch({in_matrix_order(kept.origin, reduced.origin), in_matrix_order(kept.extent, reduced.extent)});
      if (positions) {
        const auto fold_states = folds_rows_ ? kernel_.reduce.fold_rows_at : kernel_.reduce.fold_columns_at;
        fold_states(matrix, positions->fetch(reduced), kept_count, element_count(reduced.extent), totals);
      } else if (folds_rows_) {
        kernel_.reduce.fold_rows(matrix, kept_count, element_count(reduced.extent), totals);
      } else {
        kernel_.reduce.fold_columns(matrix, element_count(reduced.extent), kept_count, totals);
      }
    }
  }

  void deliver(OutputStage& output, const Box& kept, void* totals) const {
    kernel_.reduce.finish(totals, element_count(kept.extent),
                          element_count(step_.shape) / element_count(output_.shape));
    output.deliver(kept, totals);
  }

  void run_whole_folds() const {
    const int64_t tasks = std::clamp<int64_t>(element_count(step_.shape) / kElementsPerTask, 1, kept_.count());
    parallel_for(tasks, [this, tiles_per_task = ceil_div(kept_.count(), tasks)](int64_t begin, int64_t end) {
      InputStage input = input_stage();
      OutputStage output = output_stage();
      Scratch scratch;
      alignas(64) std::byte few[kFewBytes];
      void* const totals = totals_bytes() <= kFewBytes ? few : scratch.reserve(totals_bytes());
      for (int64_t tile = begin * tiles_per_task; tile < std::min(end * tiles_per_task, kept_.count()); ++tile) {
        const Box kept = kept_.at(tile);
        fold(input, kept, 0, totals);
        deliver(output, kept, totals);
      }
    });
  }

  void run_in_parts() const {
    Scratch scratch;
    const int64_t spacing = ceil_div(totals_bytes(), 64) * 64;
    std::byte* const totals = scratch.reserve(kept_.count() * parts_ * spacing);
    parallel_for(kept_.count() * parts_, [&](int64_t begin, int64_t end) {
      InputStage input = input_stage();
      for (int64_t task = begin; task < end; ++task)
        fold(input, kept_.at(task / parts_), task % parts_, totals + task * spacing);
    });
    OutputStage output = output_stage();
    for (int64_t tile = 0; tile < kept_.count(); ++tile) {
      const Box kept = kept_.at(tile);
      std::byte* const first = totals + tile * parts_ * spacing;
      for (int64_t part = 1; part < parts_; ++part) {
        kernel_.reduce.merge(first + part * spacing, 1, element_count(kept.extent), first);
      }
      deliver(output, kept, first);
    }
  }

  const Step& step_;
  const Kernel& kernel_;
  bool folds_rows_;
  View input_;
  MutableView output_;
  std::optional<View> positions_;  // along the reduced axes
  Tiling kept_;
  Tiling reduced_;
  int64_t parts_ = 1;
};

}  // namespace

void run_reduce(const Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
  Reduction(step, bindings, kernel, SplitAxes(step), tile_of(step, kernel)).run();
}

}  // namespace tolera::cpu
