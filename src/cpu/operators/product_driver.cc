#include <algorithm>
#include <cstring>

#include "core/interruption.h"
#include "core/layout.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

// A block of each matrix. In f32 the three together take 384 KiB, which fits a second-level cache.
constexpr int64_t kBlockRows = 64;
constexpr int64_t kBlockColumns = 256;
constexpr int64_t kBlockDepth = 256;

// The kernel's vectors run along the columns, and the widest has this many lanes.
constexpr int64_t kFewColumns = 16;

Dims with_last_two(Dims dims, int64_t second_last, int64_t last) {
  dims[dims.size() - 2] = second_last;
  dims.back() = last;
  return dims;
}

}  // namespace

void run_product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
  const int k = step.shape.size() - 1;
  // A tall, thin result is computed as its transpose.
  const bool flips = step.shape[k - 1] < kFewColumns && step.shape[k - 2] > step.shape[k - 1];
  const int m = flips ? k - 1 : k - 2;
  const int n = flips ? k - 2 : k - 1;
  const plan::Operand& left = step.inputs[flips ? 1 : 0];
  const plan::Operand& right = step.inputs[flips ? 0 : 1];
  const auto matrices = [&](const plan::Operand& operand, int rows, int columns) {
    Dims axes;
    for (int axis = 0; axis < k; ++axis) axes.push_back(axis);
    return view_along(with_last_two(axes, rows, columns), step, operand, bindings);
  };

  const MutableView out = matrices(step.output, m, n);
  const int64_t depth = step.shape[k];
  const Tiling blocks(out.shape, with_last_two(Dims::filled(k, 1), std::min(step.shape[m], kBlockRows),
                                               std::min(step.shape[n], kBlockColumns)));
  const TileRuns runs(blocks, std::min(depth, kElementsPerTask));
  runs.share([&](Box box, int64_t count) {
    InputStage a = stage_of(left, matrices(left, m, k), kernel.inputs[0]);
    InputStage b = stage_of(right, matrices(right, k, n), kernel.inputs[1]);
    OutputStage output(out, step.output.compute, kernel.output);
    for (; count > 0; --count, runs.advance(box)) {
      const int64_t top = box.origin[k - 2];
      const int64_t first_column = box.origin[k - 1];
      const int64_t rows = box.extent[k - 2];
      const int64_t columns = box.extent[k - 1];
      void* const sums = output.target(box);
      std::memset(sums, 0, rows * columns * size_of(kernel.output));
      for (int64_t start = 0; start < depth; start += kBlockDepth) {
        if (start > 0) allow_interruption();
        const int64_t part = std::min(kBlockDepth, depth - start);
        const Box of_a{with_last_two(box.origin, top, start), with_last_two(box.extent, rows, part)};
        const Box of_b{with_last_two(box.origin, start, first_column), with_last_two(box.extent, part, columns)};
        kernel.product(a.fetch(of_a), b.fetch(of_b), sums, rows, part, columns);
      }
      output.deliver(box, sums);
    }
  });
}

}  // namespace tolera::cpu
