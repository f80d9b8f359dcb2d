#include "spellings.h"

#include <stdexcept>

namespace tolera::generate {

// The compiler refuses a kind that has no row.
Spelling spelling_of(ops::Param::Kind kind) {
  using enum ops::Param::Kind;
  // clang-format off
  switch (kind) {
    case kInput:      return {"const aclTensor*",     "const Input&",             "const std::optional<Input>&",       "TensorLike"};
    case kTensor:     return {"const aclTensor*",     "const View&",              "const std::optional<View>&",        "TensorLike"};
    case kTensorList: return {"const aclTensorList*", "const std::vector<View>&", "",                                  "Sequence[TensorLike]"};
    case kScalar:     return {"const aclScalar*",     "const Scalar&",            "const std::optional<Scalar>&",      "complex"};
    case kOutput:     return {"aclTensor*",           "const MutableView&",       "const std::optional<MutableView>&", "Tensor"};
    case kTolerance:  return {"double",               "double",                   "",                                  "float"};
    case kFloat:      return {"double",               "double",                   "std::optional<double>",             "float"};
    case kInteger:    return {"int64_t",              "int64_t",                  "std::optional<int64_t>",            "int"};
    case kInts:       return {"const aclIntArray*",   "const Dims&",              "const Dims&",                       "int | Sequence[int]"};
    case kFlag:       return {"bool",                 "bool",                     "",                                  "bool"};
    case kEnum:       return {"int64_t",              "std::string_view",         "",                                  "str"};
    case kString:     return {"const char*",          "std::string_view",         "std::string_view",                  "str"};
    case kDType:      return {"aclDataType",          "DType",                    "std::optional<DType>",              "DTypeLike"};
  }
  // clang-format on
  throw std::logic_error("no such kind of parameter");
}

bool is_omittable(const ops::Param& param) {
  return param.is_optional || (param.default_value && param.kind == ops::Param::Kind::kScalar);
}

}  // namespace tolera::generate
