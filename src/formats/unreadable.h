// Collects what cannot be read, so that one error names it all.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "formats/listing.h"
#include "formats/open.h"

namespace tolera::formats {

// The name of an object skips all that it holds.
bool is_in_skipped_object(const ListedTensor& tensor, const OpenOptions& options);

class Unreadable {
 public:
  // `problem` is the whole message, and `name` is what the user could skip.
  void add(const std::string& name, const std::string& problem);
  // Unless the options leave the tensor out.
  void add(const ListedTensor& tensor, const OpenOptions& options);

  size_t count() const { return count_; }
  void refuse_any() const;

 private:
  size_t count_ = 0;
  std::vector<std::string> first_problems_;
  std::vector<std::string> names_;
  std::unordered_set<std::string> known_names_;
};

}  // namespace tolera::formats
