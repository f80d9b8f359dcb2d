#include "compare/run/departures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/verdict/judge.h"
#include "compare/views/sample.h"

namespace tolera {
namespace {

// The typical row of a right port strays from its neighbours' by chance, and the more so the fewer rows there are.
constexpr double kLeastDeparture = 1.55;
constexpr double kDepartureOfOneRow = 1.9;
// The median of so many tensors before it, or of at least half as many, is the measure.
constexpr size_t kTensorsBefore = 16;

}  // namespace

void fail_departures(std::span<TensorReport> tensors, std::span<const size_t> sequence, double slack) {
  std::vector<double> seen;
  for (const size_t number : sequence) {
    TensorReport& tensor = tensors[number];
    if (!tensor.noise || tensor.noise->rows == 0) continue;
    const double own = tensor.noise->typical_row;
    std::vector<double> recent(seen.end() - std::min(seen.size(), kTensorsBefore), seen.end());
    seen.push_back(own);
    if (!tensor.ok || 2 * recent.size() < kTensorsBefore) continue;
    const double median = quantile_of(std::move(recent), 0.5);
    const double limit =
        slack * median * std::max(1 + kDepartureOfOneRow / std::sqrt(tensor.noise->rows), kLeastDeparture);
    if (own <= limit) continue;
    tensor.gates.push_back(at_most(
        "typical_row", own, limit,
        fmt::format("a typical row has {:.3g} times the noise, where the tensors before it in this run have {:.2g}",
                    own, median)));
    tensor.ok = false;
    tensor.status = TensorReport::Status::kDifferent;
  }
}

}  // namespace tolera
