// Calls in which a tensor is on a GPU.
#pragma once

#include <span>

#include "plan/binder.h"
#include "tensors.h"

namespace tolera::python {

// The GPU of a tensor that came through DLPack, and the stream on which its producer has made it ready.
cuda::Queue queue_of(nb::handle object, int gpu);

// Brings all the tensors of one call to the same GPU, for as long as it lives.
class GpuCall {
 public:
  // None when all are on the CPU. Otherwise those that are get views of copies.
  static std::optional<GpuCall> gather(std::span<Tensor* const> tensors);

  const cuda::Queue& queue() const { return queue_; }
  // Gives a view without gaps its memory.
  cuda::Buffer allocate_result(View& view) const;
  // The same kind of array as the first tensor that was on the GPU, or NumPy's if that kind would narrow it.
  nb::object finish_result(const cuda::Buffer& memory, const View& view) const;

  // Done on return, with the outputs that came from the CPU brought back. It does not touch Python.
  void run(const plan::Plan& plan, const plan::Binder& call) const;

 private:
  struct Upload {
    const void* data;  // of the view on the GPU
    void* host;
    void* device;
    size_t bytes;
  };

  GpuCall(cuda::Queue queue, nb::handle like) : queue_(queue), like_(like) {}
  Upload copy_of(const View& view);

  cuda::Queue queue_;
  nb::handle like_;
  std::vector<cuda::Buffer> buffers_;
  std::vector<Upload> uploads_;
};

}  // namespace tolera::python
