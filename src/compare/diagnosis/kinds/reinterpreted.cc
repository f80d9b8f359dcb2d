#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/views/adapted_readers.h"
#include "core/boxes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// The values around a mismatch must come this near, as a share of their size, whatever the tolerance.
constexpr double kMostGap = 0.25;

// The other side's dtype first. Else only floats are tried, and not those of one byte, which differ by mere factors.
std::vector<DType> other_labels(DType own, DType other) {
  std::vector<DType> labels;
  if (own == DType::kBool || is_complex(own)) return labels;
  if (other != own && other != DType::kBool && !is_complex(other) && size_of(other) == size_of(own))
    labels.push_back(other);
  for (const DType dtype : (is_integral(own) ? kFloats | kFloat8s : kFloats).members()) {
    if (dtype != own && dtype != other && size_of(dtype) == size_of(own)) labels.push_back(dtype);
  }
  return labels;
}

bool nearly_agree(const Pairs& pairs) {
  long double gaps = 0;
  long double sizes = 0;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    gaps += std::fabs(pairs.actual[i] - pairs.expected[i]);
    sizes += std::fabs(pairs.expected[i]);
  }
  return sizes > 0 && gaps <= kMostGap * sizes;
}

std::optional<Pattern> relabel(const SampledFailure& failure, const TensorReader& side, const TensorReader& other,
                               std::string_view name) {
  const DType own = side.layout().dtype;
  const std::vector<Dims> near = indices_of(failure.listed);
  const Box box = box_around(near.back(), failure.shape(), std::ssize(near));
  for (const DType label : other_labels(own, other.layout().dtype)) {
    const RetypedReader retyped(side, label);
    if (!nearly_agree(Pairs{values_in(retyped, box), values_in(other, box)}.finite())) continue;
    const Failure relabelled{retyped, other, failure.report, failure.progress, failure.noise};
    const auto outcome = MoveTrial(relabelled).confirm({retyped, other, &side}, near, {});
    if (!outcome) continue;
    return Pattern{.kind = "reinterpreted",
                   .text = fmt::format("the bits of {0} agree when read as {1}{2} ({1} labelled {3}, or the reverse, "
                                       "by a view where a cast was meant?)",
                                       name, label, outcome->proviso, own)};
  }
  return {};
}

}  // namespace

std::optional<Pattern> find_reinterpreted(const SampledFailure& failure) {
  if (!failure.is_real()) return {};
  if (auto found = relabel(failure, failure.actual, failure.expected, "actual")) return found;
  return relabel(failure, failure.expected, failure.actual, "expected");
}

}  // namespace tolera::diagnosis
