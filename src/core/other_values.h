// What files hold beside their tensors. `formats` lists it, and `compare` decides which differences count.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tolera/scalar.h"

namespace tolera {

// A value that is no tensor, such as a number, a text or a list.
struct OtherValue {
  enum class Type {
    kNull,
    kSetting,
    kDefault,  // a setting of a node, with the value that it would have if it were left out
    kRemark,   // a text or an object that need not bear on any result
  };

  std::string name;
  Type type = Type::kSetting;
  std::string json;               // short; a long value is described by a string
  uint64_t digest = 0;            // of the whole value
  std::vector<Scalar> numbers{};  // if it is a number, or a list of numbers that is not too long
  // As for a tensor. It lacks a partner only if the other side has values of this kind.
  std::string_view extra_kind{};
};

// The values of a file that is no checkpoint, or the metadata of one.
struct SettingsFile {
  enum class Kind { kConfig, kGguf, kState };

  Kind kind = Kind::kState;
  std::vector<OtherValue> values;
  std::string path{};    // relative to the folder
  std::string prefix{};  // of its values' names in a report, as "unet/config:". It pairs the file with the other side
};

// One operation of an ONNX graph, an exported program or TorchScript code.
struct GraphNode {
  std::string name;
  std::string op;
  std::vector<OtherValue> attributes{};  // named within the node; the value of a constant has no name
  std::string_view language{};           // such as "ONNX"
  uint64_t place = 0;                    // equal for the n-th nodes of two graphs that are wired alike
  uint64_t role = 0;                     // in other graphs, equal for nodes of one name that do the same job
};

}  // namespace tolera
