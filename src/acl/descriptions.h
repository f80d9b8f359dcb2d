// The objects behind the handles that operators called by name take.
#pragma once

#include <array>
#include <map>
#include <variant>
#include <vector>

#include "acl/status.h"
#include "ops/call.h"

namespace tolera::acl {

struct SizeRange {
  int64_t min = 1;
  int64_t max = ops::kUnknownSize;  // no bound
};

struct Description {
  static constexpr std::string_view kNoun = "aclTensorDesc";
  aclDataType type;
  aclFormat format;
  Dims shape;
  std::vector<SizeRange> ranges;  // one for each dimension, or none
  std::string name;
  aclFormat storage_format = ACL_FORMAT_ND;
  bool is_on_host = false;
  std::shared_ptr<std::vector<std::byte>> constant;

  bool has_unknown_rank() const { return shape == Dims{ops::kUnknownRank}; }
  bool is_known() const {
    return std::all_of(shape.begin(), shape.end(), [](int64_t size) { return size >= 0; });
  }
  SizeRange range(int axis) const {
    if (shape[axis] >= 0) return {shape[axis], shape[axis]};
    return ranges.empty() ? SizeRange{} : ranges[axis];
  }
};

struct DataBuffer {
  static constexpr std::string_view kNoun = "aclDataBuffer";
  void* data;
  size_t size;
};

struct AttributeSet {
  static constexpr std::string_view kNoun = "aclopAttr";
  // Lists other than of integers are std::monostate: no operator takes them.
  using Value = std::variant<std::monostate, bool, int64_t, float, aclDataType, Dims, std::string>;
  std::map<std::string, Value, std::less<>> values;
};

}  // namespace tolera::acl
