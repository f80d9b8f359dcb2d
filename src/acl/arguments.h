// The objects behind the handles that aclnn operators take.
#pragma once

#include <vector>

#include "acl/status.h"
#include "tolera/scalar.h"
#include "tolera/view.h"

namespace tolera::acl {

struct Tensor {
  static constexpr std::string_view kNoun = "aclTensor";
  aclDataType type;
  aclFormat format;
  Layout layout;  // its dtype means nothing when `type` is one that tolera does not offer
  int64_t offset;
  Dims storage_shape;
  void* base;
  uint64_t move_count = 0;  // calls of aclSetRawTensorAddr
};

struct TensorList {
  static constexpr std::string_view kNoun = "aclTensorList";
  std::vector<const aclTensor*> values;
};

struct ScalarObject {
  static constexpr std::string_view kNoun = "aclScalar";
  Scalar scalar;
  std::array<int64_t, 2> bits{};  // as given, padded with zeros
};

struct IntArray {
  static constexpr std::string_view kNoun = "aclIntArray";
  std::vector<int64_t> values;
};

}  // namespace tolera::acl
