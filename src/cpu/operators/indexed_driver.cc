#include <algorithm>
#include <cstring>

#include "core/elements.h"
#include "core/layout.h"
#include "cpu/operators/driver.h"
#include "cpu/operators/tiles.h"

namespace tolera::cpu {
namespace {

using plan::Operand;
using plan::Step;

// Runs along the last axis.
Tiling runs_of(const Dims& shape) {
  Dims run = Dims::filled(shape.size(), 1);
  run.back() = std::min(shape.back(), kElementsPerTask);
  return {shape, run};
}

// One run of an operand. Its steps are in bytes.
struct Cursor {
  std::byte* first;
  int64_t step;

  Cursor(const Operand& operand, const plan::Bindings& bindings, const Box& run)
      : first(static_cast<std::byte*>(bindings.address_of(operand)) +
              offset_of(run.origin, operand.strides) * size_of(operand.dtype)),
        step(operand.strides.back() * size_of(operand.dtype)) {}
  std::byte* at(int64_t i) const { return first + i * step; }
};

class Mover {
 public:
  Mover(const Step& step, const plan::Bindings& bindings) : step_(step), bindings_(bindings), index_(step.inputs[1]) {}

  void check_indices() const {
    const Tiling runs = runs_of(plan::layout_of(step_, index_).shape);
    Box run = runs.at(0);
    for (int64_t left = runs.count(); left > 0; --left, runs.advance(run)) {
      const Cursor indices(index_, bindings_, run);
      for (int64_t i = 0; i < run.extent.back(); ++i) checked_index(indices.at(i));
    }
  }

  void move(const Box& run) const {
    switch (size_of(step_.output.dtype)) {
      case 1:
        return move_elements<1>(run);
      case 2:
        return move_elements<2>(run);
      case 4:
        return move_elements<4>(run);
      case 8:
        return move_elements<8>(run);
      default:
        return move_elements<16>(run);
    }
  }

 private:
  // Checked at every use, since another thread or stream may be writing the indices.
  int64_t checked_index(const void* address) const {
    const int64_t index = index_.dtype == DType::kI32 ? load_element<int32_t>(address) : load_element<int64_t>(address);
    if (index >= 0 && index < step_.indexed.size) return index;
    const int64_t lowest = step_.op->takes_negative_indices ? -step_.indexed.size : 0;
    if (index < 0 && index >= lowest) return index + step_.indexed.size;
    fail(ErrorKind::kValue, "{}: {} holds {}, which is outside [{}, {})", step_.op->name, index_.name, index, lowest,
         step_.indexed.size);
  }

  template <int kSize>
  void move_elements(const Box& run) const {
    const Cursor from(step_.inputs[0], bindings_, run);
    const Cursor indices(index_, bindings_, run);
    const Cursor to(step_.output, bindings_, run);
    const bool gathers = step_.loop == ops::Loop::kGather;
    const int64_t from_jump = gathers ? step_.indexed.stride * kSize : 0;
    const int64_t to_jump = gathers ? 0 : step_.indexed.stride * kSize;
    const int64_t count = run.extent.back();
    if (indices.step == 0 && from.step == kSize && to.step == kSize) {
      const int64_t index = checked_index(indices.first);
      std::memcpy(to.first + index * to_jump, from.first + index * from_jump, count * kSize);
      return;
    }
    for (int64_t i = 0; i < count; ++i) {
      const int64_t index = checked_index(indices.at(i));
      std::memcpy(to.at(i) + index * to_jump, from.at(i) + index * from_jump, kSize);
    }
  }

  const Step& step_;
  const plan::Bindings& bindings_;
  const Operand& index_;
};

}  // namespace

void run_indexed(const Step& step, const plan::Bindings& bindings) {
  const Mover mover(step, bindings);
  mover.check_indices();
  const TileRuns runs(runs_of(step.shape));
  const auto move = [&](Box run, int64_t count) {
    for (; count > 0; --count, runs.advance(run)) mover.move(run);
  };
  if (step.loop == ops::Loop::kGather) return runs.share(move);
  // On one thread, so that of several writes to an element the last always stays.
  move(runs.tiling().at(0), runs.tiling().count());
}

}  // namespace tolera::cpu
