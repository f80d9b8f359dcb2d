// Finds what tells the nodes of a graph apart, so that they can be paired with those of another.
#pragma once

#include <deque>

#include "formats/listing.h"

namespace tolera::formats {

struct WiredNode {
  GraphNode node;
  // Digests of the names of values. An input that no node gives is a weight, or an input of the graph.
  std::vector<uint64_t> inputs{};
  std::vector<uint64_t> outputs{};
};

struct GraphTraits {
  std::string_view language;
  // Names such as "mul_3" only count an operation's nodes, so that one more of them shifts the rest.
  bool has_counted_names = false;
  // What it says is computed elsewhere, by the nodes that call it.
  bool is_definition = false;
};

void add_graph(std::deque<WiredNode> nodes, const GraphTraits& traits, Listing& listing);

// Counts the nodes, attributes and literals of a file's graphs, and refuses too many.
class GraphBudget {
 public:
  explicit GraphBudget(int64_t file_bytes);
  void spend();

 private:
  int64_t limit_;
  int64_t spent_ = 0;
};

}  // namespace tolera::formats
