#include "plan/workspace.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "core/layout.h"

namespace tolera::plan {

int64_t WorkspaceLayout::take(int64_t bytes) {
  // Even an empty temporary needs an offset of its own.
  bytes = std::max<int64_t>(bytes, 1);
  int64_t offset = 0;
  for (const auto& [begin, end] : taken_) {
    if (begin - offset >= bytes) break;
    offset = end;
  }
  if (bytes > std::numeric_limits<int64_t>::max() - 2 * kAlignment - offset) {
    fail(ErrorKind::kValue, "plan: the size of the workspace overflows 64 bits");
  }
  const int64_t end = offset + ceil_div(bytes, kAlignment) * kAlignment;
  taken_[offset] = end;
  size_ = std::max(size_, end);
  return offset;
}

}  // namespace tolera::plan
