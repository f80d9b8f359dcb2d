// Work runs as late as CUDA would let it, when someone waits for it or has asked twice, so that a missing wait shows.
// Fresh and freed memory is scrambled, and a write past the end of a block aborts.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/float_mode.h"
#include "cuda/simulated.h"

namespace tolera::cuda {
namespace {

constexpr int kGpus = 2;
constexpr size_t kMemoryBytes = size_t{4} << 30;
constexpr size_t kGuardBytes = 256;
constexpr char kScrambled = 0x7b;
constexpr Status kInvalidValue = 1;
constexpr Status kInvalidHandle = 400;

struct Stream {
  int gpu = 0;
  std::deque<std::function<void()>> work;
  int64_t queued = 0;
  bool was_queried = false;

  void run_until(int64_t count) {
    const IeeeFloatMode ieee;
    while (queued - std::ssize(work) < count) {
      const std::function<void()> next = std::move(work.front());
      work.pop_front();
      next();
    }
  }
};

struct Event {
  std::shared_ptr<Stream> stream;
  int64_t place = 0;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
  bool was_queried = false;
};

struct Block {
  size_t size;
  Location location;
};

struct Machine {
  std::recursive_mutex mutex;
  std::map<const char*, Block> blocks;
  std::map<StreamHandle, std::shared_ptr<Stream>> streams;
  std::shared_ptr<Stream> legacy[kGpus] = {std::make_shared<Stream>(Stream{0}), std::make_shared<Stream>(Stream{1})};
  int64_t bytes_to_host = 0;
  std::atomic<int> with_context = 0;  // a bit for each GPU
  Status fault = kSuccess;
};

Machine& machine = *new Machine;
thread_local int* current_context = nullptr;
int contexts[kGpus] = {0, 1};  // each holds its GPU
using Lock = std::lock_guard<std::recursive_mutex>;

// As in CUDA, a thread that has chosen no GPU gets GPU 0, and any use of a GPU makes its context.
int current_gpu() {
  if (current_context == nullptr) current_context = &contexts[0];
  machine.with_context |= 1 << *current_context;
  return *current_context;
}

int setting(const char* name, int otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::atoi(text);
}

// The handles 0 and 1 both name the legacy stream.
std::shared_ptr<Stream> stream_of(StreamHandle handle) {
  const int gpu = current_gpu();
  return reinterpret_cast<uintptr_t>(handle) <= 1 ? machine.legacy[gpu] : machine.streams.at(handle);
}

Location location_of(const void* address) {
  const auto after = machine.blocks.upper_bound(static_cast<const char*>(address));
  if (after == machine.blocks.begin()) return {};
  const auto& [start, block] = *std::prev(after);
  return address < start + block.size ? block.location : Location();
}

Status enqueue(StreamHandle handle, std::function<void()> work) {
  const Lock lock(machine.mutex);
  Stream& stream = *stream_of(handle);
  if (stream.gpu != current_gpu()) return kInvalidHandle;
  stream.work.push_back(std::move(work));
  ++stream.queued;
  stream.was_queried = false;
  return kSuccess;
}

Status query(Stream& stream, int64_t place, bool& was_queried) {
  if (std::exchange(was_queried, true)) stream.run_until(place);
  return stream.queued - std::ssize(stream.work) >= place ? kSuccess : kNotReady;
}

template <class T>
Status give(T* place, std::type_identity_t<T> value) {
  *place = value;
  return kSuccess;
}

class SimulatedDriver final : public Driver {
 public:
  const Kernels& kernels() const override { return kernels_; }
  const char* describe(Status status) const override { return status == kOutOfMemory ? "out of memory" : "refused"; }

  Status count_gpus(int* count) const override {
    *count = kGpus;
    return setting("SIMULATED_DRIVER_STATUS", kSuccess);
  }
  int oldest_capability() const override { return 75; }
  Status get_capability(int gpu, int* capability) const override {
    return give(capability, gpu == 1 ? setting("SIMULATED_CAPABILITY_OF_GPU_1", 75) : 90);
  }
  Status set_gpu(int gpu) const override {
    current_context = &contexts[gpu];
    current_gpu();
    return kSuccess;
  }
  Status get_context(ContextHandle* context) const override { return give(context, current_context); }
  Status set_context(ContextHandle context) const override {
    return give(&current_context, static_cast<int*>(context));
  }
  Status get_name(int /*gpu*/, char* name, size_t room) const override {
    std::snprintf(name, room, "simulated");
    return kSuccess;
  }

  Status memory_info(size_t* free, size_t* total) const override { return give(free, *total = kMemoryBytes); }

  Status allocate(void** address, size_t size, bool pinned) const override {
    if (size > kMemoryBytes) return kOutOfMemory;
    auto* const start = static_cast<char*>(std::aligned_alloc(kGuardBytes, (size / kGuardBytes + 2) * kGuardBytes));
    std::memset(start, kScrambled, size + kGuardBytes);
    const Lock lock(machine.mutex);
    machine.blocks[start] = {size, {pinned ? Location::Kind::kShared : Location::Kind::kDevice, current_gpu()}};
    return give(address, start);
  }

  Status release(void* address, bool /*pinned*/) const override {
    current_gpu();
    const Lock lock(machine.mutex);
    auto* const start = static_cast<char*>(address);
    const auto block = machine.blocks.extract(start);
    if (!block) return kInvalidValue;
    const size_t size = block.mapped().size;
    if (std::count(start + size, start + size + kGuardBytes, kScrambled) != kGuardBytes) {
      std::fprintf(stderr, "a simulated kernel wrote past the end of a block of %zu bytes\n", size);
      std::abort();
    }
    explicit_bzero(start, size);
    std::free(start);
    return kSuccess;
  }

  Status locate(const void* address, Location* location) const override {
    const Lock lock(machine.mutex);
    return give(location, location_of(address));
  }

  Status copy(void* to, const void* from, size_t size, StreamHandle stream) const override {
    return copy_rows(to, size, from, size, size, 1, stream);
  }

  Status copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                   StreamHandle stream) const override {
    return enqueue(stream, [=] {
      if (location_of(to).kind != Location::Kind::kDevice) machine.bytes_to_host += width * height;
      for (size_t row = 0; row < height; ++row) {
        std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
      }
    });
  }

  Status fill(void* to, uint8_t value, size_t size, StreamHandle stream) const override {
    return enqueue(stream, [=] { std::memset(to, value, size); });
  }

  Status create_stream(StreamHandle* handle) const override {
    const auto stream = std::make_shared<Stream>(Stream{current_gpu()});
    const Lock lock(machine.mutex);
    machine.streams[stream.get()] = stream;
    return give(handle, stream.get());
  }

  Status destroy_stream(StreamHandle handle) const override {
    const Lock lock(machine.mutex);
    synchronize_stream(handle);
    machine.streams.erase(handle);
    return kSuccess;
  }

  Status query_stream(StreamHandle handle) const override {
    const Lock lock(machine.mutex);
    Stream& stream = *stream_of(handle);
    return query(stream, stream.queued, stream.was_queried);
  }

  Status synchronize_stream(StreamHandle handle) const override {
    const Lock lock(machine.mutex);
    stream_of(handle)->run_until(stream_of(handle)->queued);
    return machine.fault;
  }

  Status wait_for_event(StreamHandle stream, EventHandle handle) const override {
    return enqueue(stream, [event = event_of(handle)] { event.stream->run_until(event.place); });
  }

  Status create_event(EventHandle* handle, bool /*timed*/) const override { return give(handle, new Event); }

  Status destroy_event(EventHandle handle) const override {
    const Lock lock(machine.mutex);
    delete &event_of(handle);
    return kSuccess;
  }

  Status record_event(EventHandle handle, StreamHandle stream) const override {
    const Lock lock(machine.mutex);
    const auto time = std::make_shared<std::chrono::steady_clock::time_point>();
    event_of(handle) = {stream_of(stream), stream_of(stream)->queued + 1, time};
    return enqueue(stream, [time] { *time = std::chrono::steady_clock::now(); });
  }

  Status query_event(EventHandle handle) const override {
    const Lock lock(machine.mutex);
    return query(*event_of(handle).stream, event_of(handle).place, event_of(handle).was_queried);
  }

  Status synchronize_event(EventHandle handle) const override {
    const Lock lock(machine.mutex);
    event_of(handle).stream->run_until(event_of(handle).place);
    return kSuccess;
  }

  Status elapsed(float* milliseconds, EventHandle start, EventHandle end) const override {
    return give(milliseconds,
                std::chrono::duration<float, std::milli>(*event_of(end).time - *event_of(start).time).count());
  }

 private:
  static Event& event_of(EventHandle handle) {
    current_gpu();
    return *static_cast<Event*>(handle);
  }

  Kernels kernels_ = simulated_kernels();
};

}  // namespace

// Backwards, since a GPU promises no order.
Status queue_simulated_kernel(StreamHandle stream, int blocks, std::function<void(int)> run_block) {
  const bool may_be_faulty = current_gpu() == 1;
  if (const Status status = setting("SIMULATED_LAUNCH_STATUS_OF_GPU_1", kSuccess);
      may_be_faulty && status != kSuccess) {
    return status;
  }
  const int lost = may_be_faulty ? setting("SIMULATED_LOST_BLOCK_OF_GPU_1", -1) : -1;
  return enqueue(stream, [blocks, lost, run_block = std::move(run_block)] {
    for (int block = blocks - 1; block >= 0; --block) {
      if (block != lost) run_block(block);
    }
  });
}

}  // namespace tolera::cuda

using tolera::cuda::Driver;

const Driver* tolera_cuda_driver(const char* /*version*/) {
  static const auto* const driver = new tolera::cuda::SimulatedDriver;
  return driver;
}

// For tests in Python.
extern "C" __attribute__((visibility("default"))) void* simulated_allocate(int gpu, size_t size) {
  void* address = nullptr;
  int* const previous = std::exchange(tolera::cuda::current_context, &tolera::cuda::contexts[gpu]);
  tolera_cuda_driver("")->allocate(&address, size, false);
  tolera::cuda::current_context = previous;
  return address;
}

extern "C" __attribute__((visibility("default"))) int64_t simulated_bytes_to_host() {
  return tolera::cuda::machine.bytes_to_host;
}

extern "C" __attribute__((visibility("default"))) int simulated_gpus_with_context() {
  return tolera::cuda::machine.with_context;
}

// From now on, every wait for a stream fails.
extern "C" __attribute__((visibility("default"))) void simulated_fault(int status) {
  tolera::cuda::machine.fault = status;
}
