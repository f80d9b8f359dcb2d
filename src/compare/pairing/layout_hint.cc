#include "compare/pairing/layout_hint.h"

#include <algorithm>

#include "core/advice.h"

namespace tolera {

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

}  // namespace tolera
