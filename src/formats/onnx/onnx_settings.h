// The attributes and small constants of an ONNX graph, as settings.
#pragma once

#include <optional>

#include "formats/onnx/onnx_graph.h"

namespace tolera::formats {

// Nothing for what is a tensor. `locate` finds the numbers of `found`.
std::optional<OtherValue> onnx_setting(const GraphTensor& found, WireReader& wire,
                                       const std::function<StoredTensor()>& locate);

// Whether leaving the attribute out of a standard operation would mean the same.
bool is_onnx_default(std::string_view op, int64_t opset, const OtherValue& attribute);

}  // namespace tolera::formats
