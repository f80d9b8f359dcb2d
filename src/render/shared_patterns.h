// A pattern that the tensors of one template have in common is said once.
#pragma once

#include "render/templates.h"
#include "render/wording.h"

namespace tolera::render {

std::vector<std::string> pattern_texts(const TensorReport& tensor);

struct SharedPattern {
  std::string name;  // of the template
  TensorList members;
  bool is_alike = true;  // word for word, and not only in kind
};

// By template and by the kind of each tensor's first pattern. The most common come first.
std::vector<SharedPattern> shared_patterns(const Report& report);

// A line for each of the first `most`, and one that counts the rest.
std::vector<Remark> pattern_remarks(const std::vector<SharedPattern>& patterns, size_t most);

}  // namespace tolera::render
