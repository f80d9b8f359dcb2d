// ONNX models, and the files of one TensorProto that hold their test data. Neither has a magic number.
#pragma once

#include "formats/input_file.h"
#include "formats/listing.h"

namespace tolera::formats {

bool is_onnx_model(const InputFile& file);
void list_onnx_model(const InputFile& file, Listing& listing);

bool is_onnx_tensor(const InputFile& file);
void list_onnx_tensor(const InputFile& file, Listing& listing);

}  // namespace tolera::formats
