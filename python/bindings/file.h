// A side that is a file or a folder, beside one in memory.
#pragma once

#include <unordered_map>

#include "core/tensor_set.h"
#include "module.h"

namespace tolera::python {

class File {
 public:
  explicit File(TensorSet set) : set_(std::move(set)) {}

  const TensorSet& set() const { return set_; }
  // By the name that it pairs under, as a new tensor of the same kind as `like`.
  nb::object read(nb::handle name, nb::handle like);

 private:
  TensorSet set_;
  std::unordered_map<std::string, size_t> numbers_;  // filled by the first read
};

}  // namespace tolera::python
