#include <algorithm>

#include "core/layout.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

using plan::Operand;
using plan::Step;

// Short rows are staged this many elements at a time, which stay in the first-level cache.
constexpr int64_t kRowTileElements = 4096;
// About how often a kernel goes over its row.
constexpr int64_t kPassesOverRow = 3;

int outer_rank(const Step& step) { return step.shape.size() - step.core_rank; }

// Whole rows, and as many neighbours as fit.
Dims row_tile_of(const Step& step) {
  Dims tile = step.shape;
  std::fill_n(tile.begin(), outer_rank(step), 1);
  for (int axis = outer_rank(step) - 1; axis >= 0; --axis) {
    tile[axis] = std::clamp<int64_t>(kRowTileElements / element_count(tile), 1, step.shape[axis]);
  }
  return tile;
}

// An output with a value for each element, or for each row. One that was omitted is written to a buffer.
class RowOutput {
 public:
  RowOutput(const Step& step, const Operand& operand, const plan::Bindings& bindings, DType kernel_dtype)
      : outer_rank_(outer_rank(step)), kernel_dtype_(kernel_dtype) {
    if (operand.place == plan::Place::kNowhere) return;
    const auto is_zero = [](int64_t stride) { return stride == 0; };
    is_per_row_ = std::all_of(operand.strides.begin() + outer_rank_, operand.strides.end(), is_zero);
    stage_.emplace(MutableView(bindings.address_of(operand), operand.dtype, step.shape, operand.strides),
                   operand.compute, kernel_dtype);
  }

  void open(const Box& box, int64_t length) {
    box_ = box;
    if (is_per_row_) std::fill(box_.extent.begin() + outer_rank_, box_.extent.end(), 1);
    const int64_t row_bytes = (is_per_row_ ? 1 : length) * size_of(kernel_dtype_);
    results_ = static_cast<std::byte*>(stage_ ? stage_->target(box_) : unwanted_.reserve(row_bytes));
    row_spacing_ = stage_ ? row_bytes : 0;
  }
  void* row(int64_t number) const { return results_ + number * row_spacing_; }
  void close() {
    if (stage_) stage_->deliver(box_, results_);
  }

 private:
  int outer_rank_;
  DType kernel_dtype_;
  bool is_per_row_ = false;
  std::optional<OutputStage> stage_;
  Scratch unwanted_;
  Box box_;
  std::byte* results_ = nullptr;
  int64_t row_spacing_ = 0;
};

}  // namespace

void run_rows(const Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
  const int64_t length = element_count(Dims(std::span(step.shape).last(step.core_rank)));
  const TileRuns runs({step.shape, row_tile_of(step)}, kPassesOverRow);
  runs.share([&](Box box, int64_t tiles) {
    InputStages inputs(step, bindings, kernel);
    std::vector<RowOutput> outputs;
    outputs.emplace_back(step, step.output, bindings, kernel.output);
    for (int i = 0; i < kernel.further_outputs.size(); ++i) {
      outputs.emplace_back(step, step.further_outputs[i], bindings, kernel.further_outputs[i]);
    }
    std::vector<const void*> in(step.inputs.size());
    std::vector<void*> out(outputs.size());
    for (; tiles > 0; --tiles, runs.advance(box)) {
      const void* const* const arrays = inputs.fetch(box);
      for (RowOutput& output : outputs) output.open(box, length);
      for (int64_t row = 0, rows = element_count(box.extent) / length; row < rows; ++row) {
        for (int i = 0; i < step.inputs.size(); ++i) {
          in[i] = static_cast<const std::byte*>(arrays[i]) + row * length * size_of(kernel.inputs[i]);
        }
        for (size_t i = 0; i < out.size(); ++i) out[i] = outputs[i].row(row);
        kernel.row(in.data(), out.data(), length, step.attributes);
      }
      for (RowOutput& output : outputs) output.close();
    }
  });
}

}  // namespace tolera::cpu
