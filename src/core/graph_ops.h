// What `formats` and `compare` both need to know of the operations in a graph.
#pragma once

#include <algorithm>

#include "core/other_values.h"
#include "core/text.h"

namespace tolera {

// One spelling for ONNX's "LeakyRelu", TorchScript's "leaky_relu_" and "torch.ops.aten.leaky_relu.default".
// An operation of another domain keeps its dots.
inline std::string plain_op(std::string_view op) {
  constexpr std::string_view kAten = "torch.ops.aten.";
  if (op.starts_with(kAten)) op = op.substr(kAten.size(), op.find('.', kAten.size()) - kAten.size());
  std::string plain = lower_case(op);
  std::erase_if(plain, [](char c) { return c == '_' || c == '(' || c == ')'; });
  return plain;
}

// A node's attribute of the type kRemark names the nodes that feed it, and has the digest of all operations that lead
// to it. Null for a node that works only on shapes and constants, or that is only a definition.
inline const OtherValue* inputs_of(const GraphNode& node) {
  const auto found = std::ranges::find(node.attributes, OtherValue::Type::kRemark, &OtherValue::type);
  return found == node.attributes.end() ? nullptr : &*found;
}

}  // namespace tolera
