// What the name of a weight says that it is: a query, a gate, the first norm of a layer.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tolera/dims.h"

namespace tolera::pairing {

struct Role {
  // One for each thing that it holds or may be, in the order of the name: query, key, value, gate, up, output or down
  // projection, 1st and 2nd norm, embedding, head. Empty if the name says nothing.
  std::string letters{};
  // Where the words are that say so: how many bytes they have, and how many follow them.
  size_t size = 0;
  size_t tail = 0;

  bool is_fused() const;
  std::string_view word_in(std::string_view name) const { return name.substr(name.size() - tail - size, size); }
  std::string replaced_in(std::string name, std::string_view word) const {
    return name.replace(name.size() - tail - size, size, word);
  }
};

// The parts that are fused, in their natural order.
inline constexpr std::string_view kFusions[] = {"qkv", "kv", "qk", "gu"};

// `shape_of` looks up another tensor of the same side, and gives null if there is none.
Role role_of(const std::string& name, const std::function<const Dims*(const std::string&)>& shape_of);

// "query", for 'q'.
std::string_view word_for_role(char letter);

// Whether a number in the name is followed by further parts, as a layer's is.
bool is_inside_layer(std::string_view name);

// Whether an exporter has made the name up, as it has "onnx::MatMul_812" and "val_7".
bool is_generated(std::string_view name);

}  // namespace tolera::pairing
