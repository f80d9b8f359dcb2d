// Finds the tensors of a set that are the parts of quantised weights.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compare/derive/quantised/stored_weight.h"
#include "core/tensor_set.h"

namespace tolera::quantised {

// It points into the set.
struct FoundWeight {
  std::shared_ptr<const StoredWeight> stored;
  std::vector<const TensorSource*> parts;  // the listed tensors that it takes the place of; the codes come first
  bool has_config = false;                 // more than the tensors say what they mean

  const std::string& name() const { return stored->name(); }
};

// The configs of a set, each read when it is first needed.
class Configs {
 public:
  struct Entry {
    Config config;
    std::string fault;  // why it cannot be read
  };
  struct Match {
    std::shared_ptr<const Entry> entry;
    size_t prefix_size = 0;  // of the tensor's name, what the config does not know of
    bool is_loaded = false;  // see ConfigSource
  };

  explicit Configs(const TensorSet& set);
  Match of(std::string_view name);

 private:
  std::map<std::string_view, std::pair<const ConfigSource*, std::shared_ptr<const Entry>>> by_prefix_;
  std::map<std::string, std::shared_ptr<const Entry>> by_text_;  // the shards of a folder share one
};

// What pairs a tensor with the other side.
inline const std::string& key_of(const TensorSource& tensor) {
  return tensor.pairing_name ? *tensor.pairing_name : tensor.name;
}

// By the names and dtypes that the table of layouts gives.
std::vector<FoundWeight> find_weights(const TensorSet& set, Configs& configs);

}  // namespace tolera::quantised
