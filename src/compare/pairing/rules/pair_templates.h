#pragma once

#include <map>

#include "compare/pairing/links.h"

namespace tolera::pairing {

// The templates of a pair's two names. A name that is like no other, facing one that is in a layer, counts as "*".
class PairTemplates {
 public:
  explicit PairTemplates(const Links& links);
  std::array<std::string, 2> of(const Link& link) const;

 private:
  const Links& links_;
  std::array<std::map<std::string, int64_t>, 2> counts_;
};

}  // namespace tolera::pairing
