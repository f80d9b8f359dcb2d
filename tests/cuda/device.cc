// Makes GPU 0 the device under test.
#include <map>

#include "cuda/operators/backend.h"
#include "support/device_under_test.h"

namespace tolera::test {
namespace {

class Gpu final : public DeviceUnderTest, plan::Backend {
 public:
  const plan::Backend& backend() override { return *this; }

  void* allocate(int64_t bytes) override {
    const cuda::Buffer buffer = cuda::allocate(queue_.gpu, bytes);
    buffers_[buffer.get()] = buffer;
    return buffer.get();
  }
  void release(void* memory) override { buffers_.erase(memory); }
  void upload(void* to, const void* from, int64_t bytes) override { download(to, from, bytes); }
  void download(void* to, const void* from, int64_t bytes) override {
    queue_.copy(to, from, bytes);
    queue_.synchronize();
  }

  int random_cases() const override { return 100; }

 private:
  std::string_view name() const override { return backend_.name(); }
  bool supports(const plan::Step& step) const override { return backend_.supports(step); }
  std::string_view engine(const plan::Step& step) const override { return backend_.engine(step); }

  // With just the scratch memory that the step asks for, so that using more shows.
  void run(const plan::Step& step, const plan::Bindings& bindings) const override {
    const int64_t bytes = cuda::scratch_bytes({{step}});
    const cuda::Buffer scratch = bytes > 0 ? cuda::allocate(queue_.gpu, bytes) : nullptr;
    backend_.run(step, {bindings.addresses, bindings.workspace, scratch.get()});
    queue_.synchronize();
  }

  cuda::Queue queue_;
  cuda::Backend backend_{queue_};
  std::map<void*, cuda::Buffer> buffers_;
};

}  // namespace

DeviceUnderTest& device_under_test() {
  static Gpu device;
  return device;
}

}  // namespace tolera::test
