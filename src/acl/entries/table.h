// What Ascend's C interface and chips make of each operator, where that does not follow from its definition.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/dtypes.h"
#include "core/fixed_list.h"
#include "ops/op_def.h"

namespace tolera::acl {

// Families of Ascend chips, as a set.
enum Chips : uint8_t {
  k910 = 1,
  k310P = 2,
  k310B = 4,
  kA2 = 8,
  kA3 = 16,
  k950 = 32,
};
constexpr Chips operator|(Chips a, Chips b) { return static_cast<Chips>(static_cast<int>(a) | b); }
inline constexpr Chips kBeforeA2 = k910 | k310P | k310B;
inline constexpr Chips kBefore950 = kBeforeA2 | kA2 | kA3;
inline constexpr Chips kAllChips = kBefore950 | k950;

struct DTypesOnChips {
  Chips chips{};
  DTypeSet dtypes = kAllDTypes;
};
inline constexpr DTypesOnChips kEarlyBF16{kBeforeA2, DType::kBF16};

// How an entry departs from the definition, as a set.
enum Quirks : uint16_t {
  kInPlace = 1,             // the first input is also the output
  kScalarOther = 2,         // the second input is an aclScalar
  kConstOutput = 4,         // the tensor that is written is declared const
  kOneDType = 8,            // all inputs must have the same dtype
  kPromotable = 16,         // the inputs must have a common dtype under the promotion table
  kRoundedTolerances = 32,  // tolerances are rounded to f32 before use
  kAnyOutput = 64,          // the result is cast to the output's dtype, even if that is of a lower kind
  kWholeQuotient = 128,     // with i32 or i64 throughout, it is trunc_divide
  kBlockedWeights = 256,    // ACL_FORMAT_FRACTAL_NZ is read by its strides, as aclnnTransMatmulWeight leaves it
  kUnaligned = 512,         // the outputs after the first need no alignment
  kPlainAlpha = 1024,       // an integer alpha of 1 suits bool tensors too
};
constexpr Quirks operator|(Quirks a, Quirks b) { return static_cast<Quirks>(static_cast<int>(a) | b); }

struct Prototype {
  std::string_view name;
  std::string_view header;  // under include/aclnnop/; none for an entry that is called by name
  Quirks quirks{};
  DTypeSet dtypes = kAllDTypes;  // narrows those of its row
  // Where they are not just the definition's, in its order: "self, float nan, out, int8_t cubeMathType". A type
  // replaces the usual one. A name that the definition lacks is ignored, or if it is a pointer, must be null;
  // "int64_t mode=0" must have that value.
  std::string_view parameters;
  // What it runs in place of the definition, where the arguments differ in more than their spelling.
  const ops::OpDef* adapter = nullptr;
};

constexpr Prototype listing(std::string_view name, std::string_view header, std::string_view parameters,
                            Quirks quirks = {}) {
  return {.name = name, .header = header, .quirks = quirks, .parameters = parameters};
}

constexpr Prototype adapted(std::string_view name, std::string_view header, const ops::OpDef& adapter,
                            std::string_view parameters = {}, Quirks quirks = {}) {
  return {.name = name, .header = header, .quirks = quirks, .parameters = parameters, .adapter = &adapter};
}

// An operator with no row has one plain entry: `layer_norm` gives aclnnLayerNorm, in aclnn_layer_norm.h.
struct Row {
  std::string_view op;
  DTypeSet dtypes = kAllDTypes;  // of the inputs, as far as any chip takes them
  DTypeSet out_dtypes = kAllDTypes;
  FixedList<Prototype, 6> c_entries;
  Prototype by_name;
  FixedList<DTypesOnChips, 4> refused = {kEarlyBF16};
  FixedList<DTypesOnChips, 2> on_ai_cpu;  // where a chip leaves its AI Core for its much slower AI CPU
  // What some callers by name say for the operator, and for its dtype attribute.
  std::string_view other_name;
  std::string_view other_dtype_name;
};

const std::vector<Row>& rows();
// The parts of it that have files of their own.
std::span<const Row> function_rows();
std::span<const Row> model_rows();

// Clients include these, and call nothing in them.
std::span<const std::string_view> empty_headers();

}  // namespace tolera::acl
