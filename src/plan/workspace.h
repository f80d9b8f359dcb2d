#pragma once

#include <cstdint>
#include <map>

namespace tolera::plan {

// Lays out temporaries in a workspace: each takes the first gap that is large enough.
class WorkspaceLayout {
 public:
  static constexpr int64_t kAlignment = 64;

  // Returns the offset.
  int64_t take(int64_t bytes);
  void give_back(int64_t offset) { taken_.erase(offset); }
  int64_t size() const { return size_; }

 private:
  std::map<int64_t, int64_t> taken_;  // the end of each temporary, by its offset
  int64_t size_ = 0;
};

}  // namespace tolera::plan
