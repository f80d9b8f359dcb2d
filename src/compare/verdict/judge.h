// The one place that says whether a tensor passes.
#pragma once

#include <array>
#include <span>

#include "compare/verdict/criteria.h"
#include "compare/verdict/noise.h"

namespace tolera {

// Factors for the limits of `whole`, `block` and `element`, in a module that is known to magnify rounding.
using Widening = std::array<double, 3>;

// What the other tensors of a run mean for the limits of one.
struct Company {
  int64_t tensors = 1;
  std::optional<double> typical_row_before;  // NoiseFigures::typical_row of the tensors just before it
  std::optional<Widening> as_module{};       // it is a module's output in a replay, and not one kernel's

  // More than a kernel has outputs and gradients.
  bool is_deep() const { return tensors > 8; }
};

// A gate whose text is `what` and the limit.
Gate at_most(const char* name, double value, double limit, std::string_view what);

// The factor for all limits of the noise rule.
double slack_of(const CompareOptions& options, const Company& company, DType precision);

// Sets the gates, `ok` and `status` from the figures that the report has. `noise` is null under any other judge.
void judge(const Rule& rule, const CompareOptions& options, const Company& company, const Noise* noise,
           TensorReport& report);

// Deep in a model the baseline's noise is large, and the fixed limits then leave room for small bugs. But a right port
// keeps its distance from the baseline from tensor to tensor, so those before it set a tighter limit.
// For each passing tensor of `sequence` that is over that limit, returns its number and `typical_row_before`.
std::vector<std::pair<size_t, double>> find_departures(std::span<const TensorReport> tensors,
                                                       std::span<const size_t> sequence, const CompareOptions& options);

}  // namespace tolera
