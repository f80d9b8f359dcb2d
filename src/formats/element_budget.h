// Each element takes time to compare, and a few bytes of a file make another view of its data.
#pragma once

#include "tolera/view.h"

namespace tolera::formats {

// Expanded views are counted apart, so that the other tensors stay readable when these are skipped.
class ElementBudget {
 public:
  explicit ElementBudget(int64_t stored_bytes);

  // Refuses the view that goes past a limit.
  void spend(const Layout& layout);

 private:
  int64_t expanded_ = 0;
  int64_t plain_ = 0;
  int64_t plain_limit_;
};

}  // namespace tolera::formats
