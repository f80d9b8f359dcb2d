// Thin views of one storage, such as the columns of a matrix. Read alone, each would go through the whole storage, so
// a batch of them is packed into memory in one pass.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "formats/stored_tensor.h"

namespace tolera::formats {

class ViewBatch;

class ViewBatches {
 public:
  // Gives the same tensor, in memory if that pays. Call it once every view has been added.
  using Fetch = std::function<StoredTensor()>;

  // Empty for a tensor that is read well enough alone.
  Fetch add(const StoredTensor& tensor);

 private:
  std::unordered_map<int64_t, std::shared_ptr<ViewBatch>> unfilled_;  // by storage
};

}  // namespace tolera::formats
