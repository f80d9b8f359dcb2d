// A failing pair of tensors, and the means of checking a guess about it against the data.
#pragma once

#include "compare/views/scan.h"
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

  const Dims& shape() const { return expected.layout().shape; }
};

// Whether every element agrees, with expected first put through `model` if there is one. Stops early.
bool agree_everywhere(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                      const Progress& progress, const std::optional<cpu::ValueModel>& model = std::nullopt);

}  // namespace tolera::diagnosis
