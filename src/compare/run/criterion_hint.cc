#include "compare/run/criterion_hint.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/advice.h"

namespace tolera {
namespace {

// In units of noise: what a few dozen roundings in a row add up to.
constexpr double kMostOfAChain = 8;

std::optional<DType> rounded_to(const TensorReport& tensor) {
  for (const Pattern& pattern : tensor.diagnosis.patterns) {
    if (pattern.kind == "rounded" && pattern.mode == "nearest") return pattern.dtype;
  }
  return std::nullopt;
}

std::optional<std::string> hint_after_noise(const TensorReport& first_failure, bool allows_for_chains) {
  if (const std::optional<DType> dtype = rounded_to(first_failure)) {
    return fmt::format("if actual was computed in {} and then widened, give {}", name_of(*dtype),
                       advice::with_word("--computed-in", name_of(*dtype)));
  }
  const bool may_be_chain = first_failure.noise->whole <= kMostOfAChain && first_failure.nonfinite_mismatches == 0;
  if (allows_for_chains || !may_be_chain || !first_failure.diagnosis.patterns.empty()) return std::nullopt;
  return fmt::format("{} allows for about one rounding; if steps in between are rounded too, give {}",
                     advice::flag("--noise"), advice::name("--baseline"));
}

}  // namespace

std::optional<std::string> criterion_hint(std::span<const TensorReport> tensors, const CompareOptions& options,
                                          bool is_replay) {
  const auto fails = [](const TensorReport& tensor) { return !tensor.ok; };
  const auto first_failure = std::find_if(tensors.begin(), tensors.end(), fails);
  if (first_failure == tensors.end()) return std::nullopt;
  if (first_failure->noise) return hint_after_noise(*first_failure, options.baseline || is_replay);

  const auto failing = std::count_if(tensors.begin(), tensors.end(), fails);
  const auto rounding =
      std::count_if(tensors.begin(), tensors.end(), [](const auto& own) { return own.passes_as_noise; });
  if (rounding == 0) return std::nullopt;
  const std::string option = advice::flag("--noise");
  if (rounding == failing) return fmt::format("the errors are no larger than rounding: {} would pass", option);
  return fmt::format("{} would pass {} of the {} that fail; where rounding piles up, as in a model, give {}", option,
                     rounding, failing, advice::name("--baseline"));
}

}  // namespace tolera
