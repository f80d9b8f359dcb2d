#include "formats/torch/export_table.h"

#include <array>

#include "formats/json_values.h"
#include "formats/listing.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr std::pair<int64_t, DType> kExportedDTypes[] = {
    {1, DType::kU8},          {2, DType::kI8},        {3, DType::kI16},     {4, DType::kI32},
    {5, DType::kI64},         {6, DType::kF16},       {7, DType::kF32},     {8, DType::kF64},
    {10, DType::kC64},        {11, DType::kC128},     {12, DType::kBool},   {13, DType::kBF16},
    {28, DType::kU16},        {29, DType::kF8E4M3FN}, {30, DType::kF8E5M2}, {31, DType::kF8E4M3FNUZ},
    {32, DType::kF8E5M2FNUZ}, {33, DType::kF8E8M0},   {34, DType::kU32},    {35, DType::kU64},
};

// {"config": {NAME: {"path_name": ..., "tensor_meta": {"dtype": 7, "sizes": [{"as_int": 3}], ...}}}}
enum TableDepth { kSection = 1, kTensor, kField, kMetaField, kOffsetPart, kSizePart };

void read_meta(std::string_view field, const JsonValue& value, ExportedTensor& tensor) {
  const bool is_count = value.kind == JsonValue::Kind::kCount;
  if (value.depth == kMetaField && field == "dtype" && is_count) tensor.dtype_code = value.count;
  const bool is_offset = value.depth == kOffsetPart && field == "storage_offset";
  const bool is_size = value.depth == kSizePart && (field == "sizes" || field == "strides");
  if (!is_offset && !is_size) return;
  if (value.key != "as_int" || !is_count) {
    tensor.is_symbolic = true;
  } else if (is_offset) {
    tensor.first_element = value.count;
  } else {
    Dims& dims = field == "sizes" ? tensor.shape : tensor.strides;
    if (dims.size() == kMaxRank) refuse("{} has more dimensions than the limit of {}", quote(tensor.name), kMaxRank);
    dims.push_back(value.count);
  }
}

}  // namespace

Layout ExportedTensor::layout() const {
  if (!dtype_code) refuse("the archive is damaged: the tensor has no dtype");
  if (is_symbolic) refuse("its shape is not made of plain numbers");
  for (const auto& [code, dtype] : kExportedDTypes) {
    if (code == *dtype_code) return {dtype, shape, strides};
  }
  refuse("its dtype, number {} of torch.export, is not supported", *dtype_code);
}

std::vector<ExportedTensor> read_export_table(std::string_view json) {
  std::vector<ExportedTensor> tensors;
  std::array<std::string, kMetaField + 1> keys;
  for_each_json_value(json, "the table of weights", [&](const JsonValue& value) {
    if (value.depth <= kMetaField) keys[value.depth] = value.key;
    if (value.depth < kTensor || keys[kSection] != "config") return;
    if (value.depth == kTensor) {
      check_name_length(value.key);
      check_tensor_count(tensors.size() + 1);
      tensors.push_back({.name = std::string(value.key)});
    } else if (value.depth == kField && value.key == "path_name") {
      tensors.back().record = value.text;
    } else if (value.depth == kField && value.key == "use_pickle") {
      tensors.back().is_pickled = value.kind == JsonValue::Kind::kTrue;
    } else if (value.depth > kField && keys[kField] == "tensor_meta") {
      read_meta(keys[kMetaField], value, tensors.back());
    }
  });
  return tensors;
}

}  // namespace tolera::formats
