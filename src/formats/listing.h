// What a reader finds in one file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/tensor_source.h"
#include "formats/stored_tensor.h"

namespace tolera::formats {

struct Entry {
  TensorSource source;
  // For a tensor that cannot be read, the whole message. It becomes an error unless the user skips the tensor.
  std::string problem;
};
using Entries = std::vector<Entry>;

class Listing {
 public:
  explicit Listing(std::string file) : file_(std::make_shared<std::string>(std::move(file))) {}

  void reserve(size_t count) { entries_.reserve(count); }
  // An Error from `locate` makes this tensor unreadable, but not the file.
  void add(std::string name, const std::function<StoredTensor()>& locate);
  // Flat data that takes any shape of its size.
  void add_shapeless(const StoredTensor& tensor);

  // Refuses a name that occurs twice.
  Entries finish() &&;

 private:
  std::shared_ptr<const std::string> file_;
  Entries entries_;
};

void check_name_length(std::string_view name);
void check_tensor_count(size_t count);

}  // namespace tolera::formats
