// The tests here run on whichever libtolera_cuda.so the loader finds: the real one, or the simulated one.
#pragma once

#include "core/tensor_source.h"
#include "cuda/gpu.h"
#include "support/tensor.h"

namespace tolera::test {

// A copy of a tensor, guard bytes and all.
class GpuCopy {
 public:
  explicit GpuCopy(Tensor& tensor, int gpu = 0) : memory_(cuda::allocate(gpu, tensor.storage().size())) {
    const cuda::Queue queue{gpu};
    queue.copy(memory_.get(), tensor.storage().data(), tensor.storage().size());
    queue.synchronize();
    view_ = {{static_cast<std::byte*>(memory_.get()) + tensor.origin(), tensor.layout()}, gpu};
  }
  const GpuView& view() const { return view_; }

 private:
  cuda::Buffer memory_;
  GpuView view_;
};

}  // namespace tolera::test
