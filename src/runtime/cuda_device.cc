#include "runtime/cuda_device.h"

#include "cuda/operators/backend.h"
#include "runtime/fault.h"

namespace tolera::runtime {
namespace {

using cuda::check;
using cuda::driver;

// Freed blocks up to this size keep their memory while the registry watches for a late use.
constexpr size_t kLargestRetired = size_t{128} << 10;

class CudaDevice : public Device {
 public:
  explicit CudaDevice(int gpu) : gpu_(gpu), backend_({gpu}) {}

  std::string name() const override { return fmt::format("cuda:{} ({})", gpu_, cuda::gpu_name(gpu_)); }

  MemoryInfo memory_info() const override {
    const cuda::OnGpu current(gpu_);
    MemoryInfo info{};
    check(driver().memory_info(&info.free, &info.total), "measure its memory");
    return info;
  }

  const plan::Backend& backend() const override { return backend_; }
  int64_t workspace_bytes(const plan::Plan& plan) const override { return cuda::workspace_bytes(plan); }

  void* allocate(size_t size, MemoryKind kind) override {
    const cuda::OnGpu current(gpu_);
    void* address = nullptr;
    const cuda::Status status = driver().allocate(&address, size, kind == MemoryKind::kPinned);
    if (status == cuda::kOutOfMemory) return nullptr;
    check(status, "allocate memory");
    return address;
  }

  bool retire(void* /*address*/, size_t size, MemoryKind /*kind*/) override { return size <= kLargestRetired; }

  void release(void* address, size_t /*size*/, MemoryKind kind) override {
    cuda::clean_up(gpu_, "free memory", [&] { return driver().release(address, kind == MemoryKind::kPinned); });
  }

  void hold_for_queued_work(std::shared_ptr<const void> object) override { hold_on_cuda_streams(object); }

  void run(const Copy& copy) override { run_apart(copy); }
  void run(const Fill& fill) override { run_apart(fill); }

  std::unique_ptr<Stream> create_stream(int label) override { return make_cuda_stream(gpu_, label); }

 private:
  // On a stream of its own, because CUDA's blocking calls would wait for its legacy stream.
  template <class Work>
  void run_apart(const Work& work) {
    const std::unique_ptr<Stream> stream = make_cuda_stream(gpu_, 0);
    stream->enqueue(work);
    stream->drain();
    if (const auto failure = stream->take_failure()) fault(Fault::kQueuedWork, "{}", *failure);
  }

  int gpu_;
  cuda::Backend backend_;
};

}  // namespace

std::vector<Device*> make_cuda_devices() {
  std::vector<Device*> devices(cuda::gpu_count());
  for (size_t gpu = 0; gpu < devices.size(); ++gpu) devices[gpu] = new CudaDevice(static_cast<int>(gpu));
  return devices;
}

}  // namespace tolera::runtime
