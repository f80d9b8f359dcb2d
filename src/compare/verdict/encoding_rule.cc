#include "compare/verdict/encoding_rule.h"

#include "compare/verdict/criteria.h"

namespace tolera {
namespace {

const Encoding* lossy_encoding_of(const TensorSource& tensor) {
  const Encoding* const encoding = tensor.encoding;
  if (encoding == nullptr || encoding->grid == Encoding::Grid::kIntegers) return nullptr;
  const bool has_its_blocks =
      tensor.shape.empty() ? !encoding->has_scales() : tensor.shape.back() % encoding->block == 0;
  return has_its_blocks ? encoding : nullptr;
}

}  // namespace

std::optional<EncodingRule> encoding_rule_for(const CompareOptions& options, const TensorSource& actual,
                                              const TensorSource& expected) {
  const Encoding* const of_actual = lossy_encoding_of(actual);
  const Encoding* const of_expected = lossy_encoding_of(expected);
  // Under `noise`, expected is the truth however it is stored.
  if (of_actual == nullptr && (of_expected == nullptr || options.noise)) return std::nullopt;
  if (is_complex(actual.dtype) || is_complex(expected.dtype)) return std::nullopt;
  // One quantiser gives the same codes every time, so that any other code is a difference.
  if (of_actual == of_expected && !options.noise) return std::nullopt;

  const bool is_of_actual =
      of_expected == nullptr || (of_actual != nullptr && of_actual->typical_error >= of_expected->typical_error);
  const DType stored = is_of_actual ? expected.dtype : actual.dtype;
  const std::optional<DType> precision = coarser_float(stored, options.computed_in.value_or(stored));
  return EncodingRule{.encoding = is_of_actual ? of_actual : of_expected,
                      .is_of_actual = is_of_actual,
                      .of_truth = is_of_actual ? of_expected : of_actual,
                      .truth_epsilon = precision ? epsilon_of(*precision) : 0};
}

}  // namespace tolera
