#include "compare/run/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/advice.h"
#include "core/dtypes.h"

namespace tolera {
namespace {

// In units of noise: what a few dozen roundings in a row add up to.
constexpr double kMostOfAChain = 8;

std::optional<std::string> hint_after_noise(const TensorReport& first_failure, bool allows_for_chains) {
  const DType stored = real_dtype(first_failure.actual->dtype);
  if (epsilon_of(first_failure.noise->precision) < epsilon_of(stored)) {
    return fmt::format("actual is {}, but is held to the baseline, which is {}; to allow for that, give {}",
                       name_of(stored), name_of(first_failure.noise->precision),
                       advice::with_word("--computed-in", name_of(stored)));
  }
  for (const Pattern& pattern : first_failure.diagnosis.patterns) {
    if (pattern.kind != "rounded" || pattern.mode != "nearest" || !pattern.dtype || pattern.dtype == stored) continue;
    return fmt::format("if actual was computed in {} and then widened, give {}", name_of(*pattern.dtype),
                       advice::with_word("--computed-in", name_of(*pattern.dtype)));
  }
  const bool may_be_chain = first_failure.noise->whole <= kMostOfAChain && first_failure.nonfinite_mismatches == 0;
  if (allows_for_chains || !may_be_chain || !first_failure.diagnosis.patterns.empty()) return std::nullopt;
  return fmt::format("{} allows for about one rounding; if steps in between are rounded too, give {}",
                     advice::flag("--noise"), advice::name("--baseline"));
}

// Where the failures may be the fault of the chosen criterion.
std::optional<std::string> criterion_hint(std::span<const TensorReport> tensors, const CompareOptions& options,
                                          bool is_replay) {
  const auto fails = [](const TensorReport& tensor) { return !tensor.ok; };
  const auto first_failure = std::ranges::find_if(tensors, fails);
  if (first_failure == tensors.end()) return std::nullopt;
  if (first_failure->noise) return hint_after_noise(*first_failure, options.baseline || is_replay);

  const auto failing = std::ranges::count_if(tensors, fails);
  const auto rounding = std::ranges::count_if(tensors, &TensorReport::passes_as_noise);
  if (rounding == 0) return std::nullopt;
  const std::string option = advice::flag("--noise");
  if (rounding == failing) return fmt::format("the errors are no larger than rounding: {} would pass", option);
  return fmt::format("{} would pass {} of the {} that fail; where rounding piles up, as in a model, give {}", option,
                     rounding, failing, advice::name("--baseline"));
}

// Where tensors that were paired by content fail by a pattern that `any_layout` undoes.
std::optional<std::string> layout_hint(std::span<const TensorReport> tensors, const PairingOptions& options) {
  if (options.pair != PairBy::kContent || options.any_layout || !options.map.empty()) return std::nullopt;
  const auto is_reordered = [](const Pattern& own) { return own.kind == "permuted" || own.kind == "reordered"; };
  const auto has_other_layout = [&](const TensorReport& tensor) {
    return (tensor.partner && tensor.status == TensorReport::Status::kShape) ||
           std::ranges::any_of(tensor.diagnosis.patterns, is_reordered);
  };
  if (std::ranges::none_of(tensors, has_other_layout)) return std::nullopt;
  return "if tensors are meant to be transposed, reshaped or reordered, " + advice::flag("--any-layout") +
         " undoes that";
}

}  // namespace

void add_hints_on_options(const CompareOptions& options, const PairingOptions& pairing_options, bool is_replay,
                          Report& report) {
  for (const auto& hint :
       {layout_hint(report.tensors, pairing_options), criterion_hint(report.tensors, options, is_replay)}) {
    if (hint) report.hints.push_back(*hint);
  }
}

}  // namespace tolera
