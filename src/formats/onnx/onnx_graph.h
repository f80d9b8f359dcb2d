// Finds every tensor and node of an ONNX model: in its graph, in subgraphs and in functions.
#pragma once

#include <deque>

#include "formats/onnx/onnx_tensor.h"
#include "formats/settings/graph.h"

namespace tolera::formats {

// The most integers that a setting has: the pads of eight axes.
inline constexpr int64_t kLongestOnnxSetting = 16;

struct GraphTensor {
  OnnxTensor tensor;          // under the name that the graph knows it by
  bool is_attribute = false;  // of a node such as Constant, and no initialiser
  bool is_sparse = false;     // then `tensor` has its values
  size_t node = 0;            // which has the attribute
  std::string attribute{};    // empty for the value of a Constant
  size_t scope = 0;           // the number of its graph
  uint64_t value = 0;         // the digest of its name within that
};

struct NodePorts {
  size_t scope = 0;
  std::vector<uint64_t> inputs{};  // the digests of their names, by position, also of those that are left out
};

struct OnnxModel {
  std::deque<GraphTensor> tensors;  // all attributes are among them
  std::deque<WiredNode> nodes;      // without attributes as yet; an operation that is no standard one has its domain
  int64_t opset = 0;
  std::deque<NodePorts> ports{};       // of each node
  std::vector<size_t> outer_scopes{};  // for each graph, the one whose values it sees. The model's own is number 0
};

// Whether the file starts with a model's version, and whether fields with a graph make up the rest of it.
bool starts_like_onnx_model(WireReader& wire);
bool is_whole_onnx_model(WireReader& wire);

// In the file's order. A name that several graphs use gets the path to its subgraph in front.
OnnxModel read_onnx_model(WireReader& wire);

}  // namespace tolera::formats
