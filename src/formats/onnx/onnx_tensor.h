// ONNX's TensorProto: what it says of itself, and where its values lie.
#pragma once

#include <string>

#include "core/other_values.h"
#include "formats/onnx/external_files.h"
#include "formats/onnx/wire.h"
#include "formats/stored_tensor.h"

namespace tolera::formats {

// The numbers of TensorProto.DataType that have a meaning of their own here.
inline constexpr int64_t kOnnxFloat = 1;
inline constexpr int64_t kOnnxInt64 = 7;
inline constexpr int64_t kOnnxString = 8;

struct OnnxTensor {
  std::string name;
  int64_t data_type = 0;
  Dims shape;
  ByteRange message;
  // The values lie in the first of these that there is: an external file, `raw_data`, a repeated field of `message`.
  std::optional<ExternalData> external;
  std::optional<ByteRange> raw_data;
  uint32_t list_field = 0;  // 0 for the field that goes with the data type
  bool is_segment = false;
};

OnnxTensor read_onnx_tensor(WireReader& wire, ByteRange message);

// Whether the file starts with a shape and a data type, and whether fields with values make up the rest of it.
bool starts_like_onnx_tensor(WireReader& wire);
bool is_whole_onnx_tensor(WireReader& wire);

OtherValue value_of_strings(std::string name, WireReader& wire, const OnnxTensor& tensor);

StoredTensor locate_onnx_tensor(const OnnxTensor& tensor, const Bytes& file, WireReader& wire, ExternalFiles& external);

}  // namespace tolera::formats
