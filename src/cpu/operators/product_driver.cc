#include <algorithm>
#include <cstring>

#include "core/interruption.h"
#include "core/layout.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

struct Block {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// In f32 the three matrices together take 448 KiB, which fits a second-level cache.
constexpr Block kStagedBlock{96, 256, 256};

// With fewer rows than this, copying the right operand costs more than the dense kernel gains.
constexpr int64_t kFewRows = 16;
// Few rows of this depth stay in the cache.
constexpr int64_t kInPlaceDepth = 8192;
// Rows of weights are read in runs of this many.
constexpr int64_t kRunOfColumns = 1024;
// A tile of scaled weights is decoded again for each three rows, so more of them only spare memory.
constexpr int64_t kScaledRows = 24;

// Enough for a task, and to outweigh the setting up of a tile.
int64_t columns_for(int64_t depth) { return ceil_div(ceil_div(kElementsPerTask, depth), 64) * 64; }

Dims with_last_two(Dims dims, int64_t second_last, int64_t last) {
  dims[dims.size() - 2] = second_last;
  dims.back() = last;
  return dims;
}

// A step of Loop::kProduct as matrices. A tall, thin result is computed as its transpose.
class Product {
 public:
  Product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel)
      : step_(step),
        kernel_(kernel),
        rank_(step.shape.size() - 1),
        flips_(step.shape[rank_ - 1] < kFewRows && step.shape[rank_ - 2] > step.shape[rank_ - 1]) {
    const int m = flips_ ? rank_ - 1 : rank_ - 2;
    const int n = flips_ ? rank_ - 2 : rank_ - 1;
    Dims axes;
    for (int axis = 0; axis < rank_; ++axis) axes.push_back(axis);
    a_ = view_along(with_last_two(axes, m, rank_), step, left(), bindings);
    b_ = view_along(with_last_two(axes, rank_, n), step, right(), bindings);
    out_ = view_along(with_last_two(axes, m, n), step, step.output, bindings);
    if (step.shape[m] < kFewRows) choose_in_place();
  }

  void run() const {
    const Dims tile = with_last_two(Dims::filled(rank_, 1), std::min(out_.shape[rank_ - 2], block_.rows),
                                    std::min(out_.shape.back(), block_.columns));
    const TileRuns runs({out_.shape, tile}, std::min(depth(), kElementsPerTask));
    runs.share([&](Box box, int64_t count) {
      InputStage a = stage_of(left(), a_, kernel_.inputs[0]);
      InputStage b = stage_of(right(), b_, kernel_.inputs[1]);
      OutputStage output(out_, step_.output.compute, kernel_.output);
      for (; count > 0; --count, runs.advance(box)) {
        void* const sums = output.target(box);
        multiply(a, b, box, sums);
        output.deliver(box, sums);
      }
    });
  }

 private:
  const plan::Operand& left() const { return step_.inputs[flips_ ? 1 : 0]; }
  const plan::Operand& right() const { return step_.inputs[flips_ ? 0 : 1]; }
  int64_t depth() const { return step_.shape.back(); }

  void choose_in_place() {
    for (const InPlaceLoops& loops : kernel_.in_place) {
      if (loops.stored != b_.dtype || !holds_exactly(right().compute, b_.dtype)) continue;
      if (b_.strides[rank_ - 2] == 1) {
        in_place_ = loops.along_depth;
        stride_ = b_.strides.back();
        block_ = {kFewRows, columns_for(depth()), kInPlaceDepth};
      } else if (b_.strides.back() == 1) {
        in_place_ = loops.along_columns;
        stride_ = b_.strides[rank_ - 2];
        block_ = {kFewRows, kRunOfColumns, kInPlaceDepth};
      }
    }
  }

  void multiply(InputStage& a, InputStage& b, const Box& box, void* sums) const {
    const int64_t rows = box.extent[rank_ - 2];
    const int64_t columns = box.extent.back();
    std::memset(sums, 0, rows * columns * size_of(kernel_.output));
    for (int64_t start = 0; start < depth(); start += block_.depth) {
      if (start > 0) allow_interruption();
      const int64_t part = std::min(block_.depth, depth() - start);
      const Box of_a{with_last_two(box.origin, box.origin[rank_ - 2], start), with_last_two(box.extent, rows, part)};
      const Box of_b{with_last_two(box.origin, start, box.origin.back()), with_last_two(box.extent, part, columns)};
      if (in_place_ != nullptr) {
        in_place_(a.fetch(of_a), {subview(b_, of_b).data, stride_}, sums, rows, part, columns);
      } else {
        kernel_.product(a.fetch(of_a), b.fetch(of_b), sums, rows, part, columns);
      }
    }
  }

  const plan::Step& step_;
  const Kernel& kernel_;
  int rank_;
  bool flips_;
  View a_;
  View b_;
  MutableView out_;
  Block block_ = kStagedBlock;
  InPlaceLoop in_place_ = nullptr;
  int64_t stride_ = 0;
};

}  // namespace

void run_product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
  Product(step, bindings, kernel).run();
}

void run_scaled_product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel) {
  enum Axis { kRow, kColumn, kGroup, kBlock, kByte, kHalf };
  // Within a block, the kernel wants the factors of all the low halves first.
  const View factors = view_along({kRow, kGroup, kBlock, kHalf, kByte}, step, step.inputs[0], bindings);
  const View weights = view_along({kColumn}, step, step.inputs[1], bindings);
  const View scales = view_along({kColumn, kGroup, kBlock}, step, step.inputs[2], bindings);
  const MutableView out = view_along({kRow, kColumn}, step, step.output, bindings);
  const int64_t depth = step.shape[kGroup] * step.shape[kBlock] * ops::kScaledBlock;
  const Dims tile{std::min(out.shape[0], kScaledRows), std::min(out.shape[1], columns_for(depth))};
  const auto some_rows = [](const View& view, int64_t first, int64_t count) {
    Box box{Dims::filled(view.shape.size(), 0), view.shape};
    box.origin[0] = first;
    box.extent[0] = count;
    return box;
  };

  const TileRuns runs({out.shape, tile}, std::min(depth, kElementsPerTask));
  runs.share([&](Box box, int64_t count) {
    InputStage a = stage_of(step.inputs[0], factors, DType::kF32);
    InputStage scale = stage_of(step.inputs[2], scales, DType::kF32);
    OutputStage output(out, step.output.compute, DType::kF32);
    for (; count > 0; --count, runs.advance(box)) {
      const int64_t rows = box.extent[0];
      const int64_t columns = box.extent[1];
      const Weights b{subview(weights, some_rows(weights, box.origin[1], columns)).data, weights.strides[0],
                      scale.fetch(some_rows(scales, box.origin[1], columns))};
      void* const sums = output.target(box);
      std::memset(sums, 0, rows * columns * sizeof(float));
      kernel.in_place[0].along_depth(a.fetch(some_rows(factors, box.origin[0], rows)), b, sums, rows, depth, columns);
      output.deliver(box, sums);
    }
  });
}

}  // namespace tolera::cpu
