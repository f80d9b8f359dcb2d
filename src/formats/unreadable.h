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
  void add(const std::string& name, const std::string& problem) { add(name, problem, 0); }
  // Unless the options leave the tensor out.
  void add(const ListedTensor& tensor, const OpenOptions& options);

  size_t count() const { return count_; }
  // No glob that the error suggests matches a tensor of the sets.
  void refuse_any(std::initializer_list<const TensorSet*> sets) const;

 private:
  struct Cause {
    std::string text;
    std::string first_problem;
    std::vector<std::string> other_names{};  // the first few
    size_t others = 0;
  };

  void add(const std::string& name, const std::string& problem, size_t cause_at);

  size_t count_ = 0;
  size_t untold_ = 0;
  std::vector<Cause> causes_;
  std::vector<std::string> names_;
  std::unordered_set<std::string> known_names_;
};

}  // namespace tolera::formats
