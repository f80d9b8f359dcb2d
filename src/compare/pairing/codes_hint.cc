#include "compare/pairing/codes_hint.h"

#include <fmt/format.h>

namespace tolera {
namespace {

constexpr std::pair<std::string_view, std::string_view> kEndingsOfSchemes[] = {
    {".qweight", "GPTQ or AWQ"},
    {".weight_packed", "compressed-tensors"},
    {".weight.absmax", "bitsandbytes"},
    {".SCB", "bitsandbytes"},
    {".weight_scale_inv", "block-scaled fp8"},
    {".weight_scale", "8-bit or 4-bit"},
    {"_proj_scales", "MXFP4"},
    {"_proj.biases", "MLX"},
};

std::string_view scheme_of(const TensorSet& set) {
  for (const auto& [ending, scheme] : kEndingsOfSchemes) {
    for (const TensorSource& tensor : set.tensors) {
      if (tensor.name.ends_with(ending)) return scheme;
    }
  }
  return {};
}

}  // namespace

std::optional<std::string> codes_hint(const TensorSet& actual, const TensorSet& expected) {
  const std::string_view of_actual = scheme_of(actual);
  const std::string_view of_expected = scheme_of(expected);
  if (of_actual.empty() == of_expected.empty()) return std::nullopt;
  return fmt::format("{} is named like {} codes with separate scales, which are not decoded; dequantise it first",
                     of_actual.empty() ? "expected" : "actual", of_actual.empty() ? of_expected : of_actual);
}

}  // namespace tolera
