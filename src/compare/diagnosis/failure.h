// A failing pair of tensors, and the means of checking a guess about it against the data.
#pragma once

#include "compare/verdict/passes.h"
#include "core/dtypes.h"
#include "cpu/comparison/pair_block.h"
#include "tolera/report.h"

namespace tolera::diagnosis {

struct Failure {
  const TensorReader& actual;
  const TensorReader& expected;
  const TensorReport& report;                // of the first pass
  Progress progress;                         // only a chance to cancel
  double noise = 0;                          // the largest rel_l2 that rounding explains
  std::optional<DType> precision{};          // the float dtype that actual was computed in
  bool has_baseline = false;                 // so that `noise` was measured
  bool is_encoded = false;                   // so that `noise` is that of a quantiser, and may be near the fault
  const ScoredMismatches* scored = nullptr;  // if a budget picks the mismatches, and not the report's criterion
  bool is_a_part = false;  // of a tensor whose other elements agree, and so have no noise beyond the criterion

  const Dims& shape() const { return expected.layout().shape; }
  bool mismatches_stand_out() const { return scored != nullptr && scored->stand_out(); }
  bool is_real() const { return !is_complex(actual.layout().dtype) && !is_complex(expected.layout().dtype); }
};

// Calls `holds` for each tile of one thread's share of `scan_of`, until it returns false. `close` is 0 at mismatches,
// and may be overwritten.
using MarkedTileTest = std::function<bool(const Box& tile, cpu::PairBlock& block, uint8_t* close)>;
void all_marked_tiles(const Failure& failure, Scan::Cursor& cursor, const MarkedTileTest& holds);
Scan scan_of(const Failure& failure);

// Calls `holds` on every thread with dense tiles of a real pair, until it returns false.
using ValuesTest = std::function<bool(const Box& tile, const double* actual, const double* expected)>;
bool all_values(const Failure& failure, const ValuesTest& holds);

// Whether every element agrees, with expected first put through `model` if there is one. Stops early.
bool agree_everywhere(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                      const Progress& progress, const std::optional<cpu::ValueModel>& model = std::nullopt);

}  // namespace tolera::diagnosis
