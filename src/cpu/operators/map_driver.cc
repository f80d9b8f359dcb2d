#include <atomic>

#include "core/layout.h"
#include "core/number.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

using plan::Bindings;
using plan::Operand;
using plan::Step;

// Whether its tiles go through a buffer even when they are dense.
bool converts(const Step& step, const Operand& operand, DType kernel_dtype) {
  if (operand.place == plan::Place::kPosition) return true;
  return operand.dtype != kernel_dtype || compute_dtype(step, operand) != kernel_dtype;
}

Tiling tiles_of(const Step& step, const Kernel& kernel, bool writes_elements) {
  SmallVector<Dims, ops::kMaxInputs + 1> strides;
  bool any_converts = false;
  if (writes_elements) {
    strides.push_back(step.output.strides);
    any_converts = converts(step, step.output, kernel.output);
  }
  for (int i = 0; i < step.inputs.size(); ++i) {
    strides.push_back(step.inputs[i].strides);
    any_converts |= converts(step, step.inputs[i], kernel.inputs[i]);
  }
  return {step.shape, tile_for(step.shape, strides, any_converts)};
}

// Whether the step is one short run of each operand, which the kernel can take just as it lies.
bool is_one_plain_tile(const Step& step, const Kernel& kernel) {
  if (step.shape.size() != 1 || step.shape[0] > kElementsPerTask) return false;
  const auto is_plain = [&](const Operand& operand, DType kernel_dtype) {
    return operand.strides[0] == 1 && !converts(step, operand, kernel_dtype);
  };
  return is_plain(step.output, kernel.output) &&
         std::equal(step.inputs.begin(), step.inputs.end(), kernel.inputs.begin(), is_plain);
}

}  // namespace

void run_map(const Step& step, const Bindings& bindings, const Kernel& kernel) {
  const Operand& out = step.output;
  // Setting up tiles and stages would cost a small call several times what its kernel does.
  if (is_one_plain_tile(step, kernel)) {
    const void* inputs[ops::kMaxInputs] = {};
    for (int i = 0; i < step.inputs.size(); ++i) inputs[i] = bindings.address_of(step.inputs[i]);
    return kernel.run_map(inputs, bindings.address_of(out), step.shape[0], step.attributes);
  }
  const TileRuns runs(tiles_of(step, kernel, /*writes_elements=*/true));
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
  const TileRuns runs(tiles_of(step, kernel, /*writes_elements=*/false));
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
