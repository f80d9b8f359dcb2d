// A factor that is too small to show in the error of one module: beside quantisation, or in module after module.
#pragma once

#include <optional>
#include <span>

#include "compare/views/scan.h"
#include "tolera/report.h"

namespace tolera {

// Actual is about expected times 1 + `value`.
struct Slope {
  double value = 0;
  double standard_error = 0;
};

// The mean ratio over the larger half of a sample, so that neither a few massive values nor small ones decide it.
std::optional<Slope> slope_of(const PairReaders& readers);

// For a quantised module that passes. The readers' reference is its probe, whose rel_l2 is `noise`.
void judge_slope_by_probe(const PairReaders& readers, double noise, double slack, TensorReport& tensor);

// Fails the tensors whose slopes are each beyond rounding, if together they are more than one module could pass with.
// It then returns what is to be said of the run.
std::optional<std::string> fail_shared_bias(std::span<TensorReport> tensors,
                                            std::span<const std::optional<Slope>> slopes, double slack);

}  // namespace tolera
