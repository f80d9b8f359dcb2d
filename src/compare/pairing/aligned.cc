#include <algorithm>
#include <unordered_map>

#include "compare/pairing/pairing.h"
#include "compare/pairing/steps.h"

namespace tolera {
namespace {

// `tensor` has the layout of one side of the pair. If it has another shape, it stays as it is.
TensorSource moved_like(const TensorSource& tensor, int side, const Pair& pair) {
  const bool moves_actual = pair.expected->encoding != nullptr && pair.actual->encoding == nullptr &&
                            pair.layout.shape_after(pair.expected->shape) == pair.actual->shape;
  if (moves_actual != (side == pairing::kActual)) return tensor;
  if (tensor.shape != (moves_actual ? pair.actual : pair.expected)->shape) return tensor;
  return relaid(tensor, moves_actual ? pair.layout.undoing(pair.expected->shape) : pair.layout);
}

}  // namespace

std::pair<TensorSource, TensorSource> in_one_layout(const Pair& pair) {
  return {moved_like(*pair.actual, pairing::kActual, pair), moved_like(*pair.expected, pairing::kExpected, pair)};
}

std::vector<std::optional<TensorSource>> pair_baselines(const TensorSet& baseline, const TensorSet& expected,
                                                        std::span<const Pair> pairs, const PairingOptions& options) {
  Pairing by_name;
  pairing::Links links = pairing::link_by_name(baseline, expected, options, by_name.hints);
  pairing::add_outcome(links, by_name);
  std::unordered_map<const TensorSource*, const TensorSource*> by_expected;
  for (const Pair& pair : by_name.pairs) {
    if (pair.has_both_sides()) by_expected[pair.expected] = pair.actual;
  }
  std::unordered_map<std::string, const TensorSource*> by_own_name;
  for (const TensorSource& tensor : baseline.tensors) by_own_name.emplace(name_of(tensor).key, &tensor);

  std::vector<std::optional<TensorSource>> baselines(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    const Pair& pair = pairs[i];
    if (!pair.has_both_sides()) continue;
    const auto like_actual = pair.partner ? by_own_name.find(name_of(*pair.actual).key) : by_own_name.end();
    if (like_actual != by_own_name.end()) {
      baselines[i] = moved_like(*like_actual->second, pairing::kActual, pair);
    } else if (const auto found = by_expected.find(pair.expected); found != by_expected.end()) {
      baselines[i] = moved_like(*found->second, pair.partner ? pairing::kExpected : pairing::kActual, pair);
    }
  }
  const bool has_any = std::ranges::any_of(baselines, [](const auto& own) { return own.has_value(); });
  if (!has_any && by_expected.empty()) pairing::refuse_no_pair(links, by_name, options, false);
  return baselines;
}

}  // namespace tolera
