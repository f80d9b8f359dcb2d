#include "compare/run/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "compare/run/first_jump.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/elements.h"
#include "core/number.h"

namespace tolera {
namespace {

// Each value that fits 16 bits by chance has odds of one in thousands.
constexpr int kFewestNarrowValues = 3;
// The error of a short chain of steps, as a rel_l2.
constexpr double kMostEpsilonsOfWidened = 4;
// In multiples of the other elements' scores. The largest of a billion normal errors has 6.
constexpr double kFarOff = 16;

template <class Narrow>
bool seems_widened_from(const TensorReport& tensor) {
  const auto fits = [](double value) { return convert<double>(convert<Narrow>(value)) == value; };
  int telling = 0;
  for (const Element& element : tensor.first) {
    const double value = to_double(element.actual);
    if (!std::isfinite(value) || !fits(value)) return false;
    telling += value != 0 && !fits(to_double(element.expected)) ? 1 : 0;
  }
  return telling >= kFewestNarrowValues &&
         tensor.figures.rel_l2.value_or(INFINITY) <= kMostEpsilonsOfWidened * epsilon_of(Narrow::kDType);
}

// NumPy has no bf16, so such results are often saved as f32.
std::optional<DType> dtype_before_widening(const TensorReport& tensor, DType stored) {
  for (const Pattern& pattern : tensor.diagnosis.patterns) {
    if (pattern.kind == "rounded" && pattern.mode == "nearest" && pattern.dtype != stored) return pattern.dtype;
  }
  if (is_low_precision(tensor.noise->precision) || is_complex(tensor.actual->dtype) ||
      is_complex(tensor.expected->dtype))
    return std::nullopt;
  if (seems_widened_from<BF16>(tensor)) return DType::kBF16;
  return seems_widened_from<F16>(tensor) ? std::optional(DType::kF16) : std::nullopt;
}

std::optional<std::string> hint_on_precision(const TensorReport& first_failure) {
  const DType stored = real_dtype(first_failure.actual->dtype);
  if (epsilon_of(first_failure.noise->precision) < epsilon_of(stored)) {
    return fmt::format(
        "actual is {}, but is judged at the baseline's precision, which is {}; to allow for that, give {}",
        name_of(stored), name_of(first_failure.noise->precision), advice::with_word("--computed-in", name_of(stored)));
  }
  const std::optional<DType> narrower = dtype_before_widening(first_failure, stored);
  if (!narrower) return std::nullopt;
  return fmt::format("if actual was computed in {} and then widened, give {}", name_of(*narrower),
                     advice::with_word("--computed-in", name_of(*narrower)));
}

// It would have passed if `atol` were absolute.
bool is_small_and_wrong(const TensorReport& tensor) {
  const double needed = tensor.figures.passing_atol.value_or(0);
  return !tensor.ok && tensor.criterion.has_usual_tolerance() && tensor.nonfinite_mismatches == 0 && needed > 0 &&
         needed <= tensor.criterion.atol;
}

// What can be said of an error that has no pattern, and is small beside the data.
std::string unexplained_text(const TensorReport& tensor) {
  const NoiseFigures& scores = *tensor.noise;
  const double others =
      scores.whole * scores.whole - scores.element * scores.element / static_cast<double>(tensor.elements);
  if (scores.element <= kFarOff * std::sqrt(std::max(others, 1.0))) {
    return "the error is modest and has no pattern: a chain of steps or an ill-conditioned result can do this, and so "
           "can a small bug";
  }
  return "the worst element is much further off than most: a bug can do this, and so can a chain of steps that is "
         "ill-conditioned there";
}

// Where the failures may be the fault of the criterion.
std::optional<std::string> criterion_hint(const Report& report, bool allows_for_chains) {
  const auto first_failure = std::ranges::find_if(report.tensors, [](const auto& own) { return !own.ok && own.noise; });
  if (first_failure == report.tensors.end()) return std::nullopt;
  if (auto hint = hint_on_precision(*first_failure)) return hint;
  if (!allows_for_chains && !report.first_jump && may_be_rounding(*first_failure)) {
    return fmt::format("{}; to tell, give {}, a trusted run at this precision, or call tolera.check_kernel{}",
                       unexplained_text(*first_failure), advice::name("--baseline"),
                       report.tensors.size() > 1 ? " or, for a recording, tolera.replay" : "");
  }
  if (std::ranges::none_of(report.tensors, is_small_and_wrong)) return std::nullopt;
  return fmt::format("small values are judged by their own size; {} is for values that would be zero without rounding",
                     advice::name("--atol"));
}

// Where tensors agree in a layout that is no convention. One that breaks a rule of GGUF is a bug, which the option
// would hide.
std::optional<std::string> layout_hint(std::span<const TensorReport> tensors, std::span<const Pair> pairs,
                                       const PairingOptions& options) {
  if (options.any_layout || !options.map.empty() || std::ranges::any_of(pairs, &Pair::breaks_gguf_rule))
    return std::nullopt;
  const auto is_reordered = [](const Pattern& own) { return own.kind == "permuted" || own.kind == "reordered"; };
  const auto has_other_layout = [&](const TensorReport& tensor) {
    if (!tensor.partner && options.pair != PairBy::kContent) return false;
    return (tensor.departure && tensor.status == TensorReport::Status::kShape) ||
           std::ranges::any_of(tensor.diagnosis.patterns, is_reordered);
  };
  if (std::ranges::none_of(tensors, has_other_layout)) return std::nullopt;
  return "if tensors are meant to be transposed, reshaped or reordered in this way, " + advice::flag("--any-layout") +
         " undoes that";
}

}  // namespace

void add_hints_on_options(const CompareOptions& options, const PairingOptions& pairing_options,
                          std::span<const Pair> pairs, bool is_replay, Report& report) {
  for (const auto& hint :
       {layout_hint(report.tensors, pairs, pairing_options), criterion_hint(report, options.baseline || is_replay)}) {
    if (hint) report.hints.push_back(*hint);
  }
}

}  // namespace tolera
