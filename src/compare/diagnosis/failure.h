// A failing pair of tensors, and the means of checking a guess about it against the data.
#pragma once

#include "compare/views/scan.h"
#include "core/dtypes.h"
#include "cpu/comparison/pair_kernels.h"
#include "tolera/report.h"

namespace tolera::diagnosis {

struct Failure {
  const TensorReader& actual;
  const TensorReader& expected;
  const TensorReport& report;        // of the first pass
  Progress progress;                 // only a chance to cancel
  double noise = 0;                  // the largest rel_l2 that rounding explains
  std::optional<DType> precision{};  // the float dtype that actual was computed in
  bool has_baseline = false;         // so that `noise` was measured
  bool is_a_part = false;  // of a tensor whose other elements agree, and so have no noise beyond the criterion

  const Dims& shape() const { return expected.layout().shape; }
  bool is_real() const { return !is_complex(actual.layout().dtype) && !is_complex(expected.layout().dtype); }
};

// Calls `holds` with dense arrays for each tile of one thread's share of a scan, until it returns false.
using TileTest = std::function<bool(const Box& tile, const void* actual, const void* expected)>;
bool all_tiles(Scan::Cursor& cursor, int64_t tile_elements, const TileTest& holds);

// The same for all of a real pair, on every thread and as doubles.
using ValuesTest = std::function<bool(const Box& tile, const double* actual, const double* expected)>;
bool all_values(const Failure& failure, const ValuesTest& holds);

// Whether every element agrees, with expected first put through `model` if there is one. Stops early.
bool agree_everywhere(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                      const Progress& progress, const std::optional<cpu::ValueModel>& model = std::nullopt);

}  // namespace tolera::diagnosis
