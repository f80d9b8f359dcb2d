#include "formats/element_budget.h"

#include <algorithm>

#include "core/layout.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {

ElementBudget::ElementBudget(int64_t stored_bytes)
    : plain_limit_(kMaxExpandedElementsInFile +
                   std::min(stored_bytes, INT64_MAX / 2 / kMaxElementsPerStoredByte) * kMaxElementsPerStoredByte) {}

void ElementBudget::spend(const Layout& layout) {
  const int64_t elements = element_count(layout.shape);
  if (elements > checked_byte_range(layout)->end / size_of(layout.dtype)) {
    if (elements > kMaxExpandedElementsInFile - expanded_) {
      refuse("with it, the file's expanded views have more elements than the limit of {} (2^33)",
             kMaxExpandedElementsInFile);
    }
    expanded_ += elements;
  } else {
    if (elements > plain_limit_ - plain_) {
      refuse("with it, views of shared data have more than {} elements, the limit for a file of this size",
             plain_limit_);
    }
    plain_ += elements;
  }
}

}  // namespace tolera::formats
