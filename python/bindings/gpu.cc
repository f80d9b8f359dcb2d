#include "gpu.h"

#include "core/layout.h"
#include "runtime/run.h"
#include "values.h"

namespace tolera::python {
namespace {

nb::object helper(const char* name) { return python_function("tolera.inputs._cuda", name); }

}  // namespace

cuda::Queue queue_of(nb::handle object, int gpu) {
  return {gpu, reinterpret_cast<void*>(nb::cast<uintptr_t>(call_python(helper("stream_of"), object)))};
}

std::optional<GpuCall> GpuCall::gather(std::span<Tensor* const> tensors) {
  const auto first = std::find_if(tensors.begin(), tensors.end(), [](const Tensor* tensor) { return tensor->queue; });
  if (first == tensors.end()) return std::nullopt;
  GpuCall call(*(*first)->queue, (*first)->producer);
  for (Tensor* tensor : tensors) {
    if (!tensor->queue) {
      tensor->view.data = call.uploads_.emplace_back(call.copy_of(tensor->view)).data;
    } else if (tensor->queue->gpu != call.queue_.gpu) {
      fail(ErrorKind::kValue, "the tensors are on GPU {} and GPU {}: move one of them first", call.queue_.gpu,
           tensor->queue->gpu);
    } else if (tensor->queue->stream != call.queue_.stream) {
      tensor->queue->synchronize();
    }
  }
  return call;
}

// Of all the bytes that the view spans, so that its strides still hold.
GpuCall::Upload GpuCall::copy_of(const View& view) {
  const ByteRange range = checked_byte_range(view).value_or(ByteRange{});
  const size_t bytes = range.end - range.begin;
  if (bytes == 0) return {};
  void* const from = static_cast<std::byte*>(const_cast<void*>(view.data)) + range.begin;
  void* const to = buffers_.emplace_back(cuda::borrow_scratch(queue_.gpu, bytes)).get();
  queue_.copy(to, from, bytes);
  // The call may yet be refused, and nothing would then wait for the copy.
  queue_.synchronize();
  return {static_cast<std::byte*>(to) - range.begin, from, to, bytes};
}

cuda::Buffer GpuCall::allocate_result(View& view) const {
  cuda::Buffer memory =
      cuda::allocate(queue_.gpu, std::max<int64_t>(element_count(view.shape), 1) * size_of(view.dtype));
  view.data = memory.get();
  return memory;
}

nb::object GpuCall::finish_result(const cuda::Buffer& memory, const View& view) const {
  const nb::capsule owner(new cuda::Buffer(memory), [](void* own) noexcept { delete static_cast<cuda::Buffer*>(own); });
  const std::vector<size_t> shape(view.shape.begin(), view.shape.end());
  const nb::ndarray<nb::array_api> array(memory.get(), shape.size(), shape.data(), owner, view.strides.data(),
                                         dlpack_dtype(view.dtype), nb::device::cuda::value, queue_.gpu);
  nb::object result = call_python(helper("as_kind_of"), like_, nb::cast(array, nb::rv_policy::reference),
                                  nb::int_(size_of(view.dtype)));
  if (!result.is_none()) return result;
  NewTensor on_host(view, {});
  queue_.copy(on_host.data(), memory.get(), element_count(view.shape) * size_of(view.dtype));
  queue_.synchronize();
  return on_host.finish();
}

void GpuCall::run(const plan::Plan& plan, const plan::Binder& call) const {
  std::vector<std::shared_ptr<const void>> held;
  runtime::queue_on_gpu(plan, call.addresses(), nullptr, queue_, held);
  for (size_t slot = 0; slot < call.tensors().size(); ++slot) {
    if (!call.op().params[call.tensors()[slot].position].is_output()) continue;
    for (const Upload& upload : uploads_) {
      if (upload.bytes == 0 || upload.data != call.addresses()[slot]) continue;
      queue_.copy(upload.host, upload.device, upload.bytes);
    }
  }
  queue_.synchronize();
}

}  // namespace tolera::python
