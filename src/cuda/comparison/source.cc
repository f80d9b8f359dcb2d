#include "cuda/comparison/source.h"

#include "core/layout.h"
#include "cuda/operators/backend.h"
#include "ops/copy.h"

namespace tolera::cuda {
namespace {

// Dense, with the axes in the order that they have in the view.
Layout packed_like(const View& view) {
  const Dims order = axes_by_stride(view.strides);
  const Dims strides = dense_strides(permute(view.shape, order));
  Layout packed = view;
  for (int i = 0; i < order.size(); ++i) {
    const auto axis = static_cast<int>(order[i]);
    if (view.shape[axis] > 1) packed.strides[axis] = strides[i];
  }
  return packed;
}

class GpuReader final : public TensorReader {
 public:
  explicit GpuReader(const GpuView& tensor)
      : TensorReader(tensor.view), view_(tensor.view), queue_{tensor.gpu, tensor.stream} {
    if (element_count(view_.shape) > 0) queue_.require_reachable("a CUDA tensor", view_.data);
  }

  View read(const Box& box, Scratch& scratch) const override {
    const View part = subview(view_, box);
    const Layout packed = packed_like(part);
    const int64_t bytes = element_count(box.extent) * size_of(part.dtype);
    const Buffer gathered = packed.strides == part.strides ? nullptr : borrow_scratch(queue_.gpu, bytes);
    if (gathered) {
      const ops::Argument arguments[] = {&packed, &part};
      void* const addresses[] = {gathered.get(), const_cast<void*>(part.data)};
      plan::run(plan::make_plan(ops::kCopy, arguments), {addresses}, Backend(queue_));
    }
    void* const on_host = scratch.reserve(bytes);
    queue_.copy(on_host, gathered ? gathered.get() : part.data, bytes);
    queue_.synchronize();
    return {on_host, packed};
  }

 private:
  View view_;
  Queue queue_;
};

}  // namespace

TensorSource source_of(std::string name, const GpuView& tensor) {
  return {.name = std::move(name),
          .dtype = tensor.view.dtype,
          .shape = tensor.view.shape,
          .open = [tensor](const Dims& /*shape*/) { return std::make_unique<GpuReader>(tensor); },
          .on_gpu = std::make_shared<const GpuView>(tensor)};
}

}  // namespace tolera::cuda
