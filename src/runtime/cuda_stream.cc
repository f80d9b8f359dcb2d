#include <deque>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "runtime/cuda_device.h"
#include "runtime/run.h"

namespace tolera::runtime {
namespace {

using cuda::check;
using cuda::driver;
using cuda::OnGpu;
using Timeout = std::optional<std::chrono::milliseconds>;
using Held = std::vector<std::shared_ptr<const void>>;

// CUDA cannot wait with a time limit.
template <class IsDone>
bool poll(std::chrono::milliseconds timeout, const IsDone& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

class CudaMarker : public Marker {
 public:
  CudaMarker(const cuda::Queue& queue, bool timed) : gpu_(queue.gpu), event_(nullptr, {queue.gpu}) {
    const OnGpu current(gpu_);
    cuda::EventHandle event = nullptr;
    check(driver().create_event(&event, timed), "create an event");
    event_.reset(event);
    check(driver().record_event(event, queue.stream), "record an event");
  }

  cuda::EventHandle event() const { return event_.get(); }
  bool is_pending() const { return query() == cuda::kNotReady; }
  bool reached() const override { return cuda::is_ready(query(), "reach an event"); }

  bool wait(Timeout timeout) const override {
    const OnGpu current(gpu_);
    if (timeout) return poll(*timeout, [this] { return reached(); });
    check(driver().synchronize_event(event()), "reach an event");
    return true;
  }

  double milliseconds_since(const Marker& start) const override {
    const OnGpu current(gpu_);
    float milliseconds = 0;
    check(driver().elapsed(&milliseconds, static_cast<const CudaMarker&>(start).event(), event()), "time two events");
    return milliseconds;
  }

 private:
  struct Destroy {
    int gpu;
    void operator()(cuda::EventHandle event) const {
      cuda::clean_up(gpu, "destroy an event", [event] { return driver().destroy_event(event); });
    }
  };

  cuda::Status query() const {
    const OnGpu current(gpu_);
    return driver().query_event(event());
  }

  int gpu_;
  std::unique_ptr<void, Destroy> event_;
};

class CudaStream;

struct LiveStreams {
  std::mutex mutex;
  std::set<CudaStream*> streams;
};

LiveStreams& live_streams() {
  static LiveStreams& instance = *new LiveStreams;
  return instance;
}

class CudaStream : public Stream {
 public:
  CudaStream(int gpu, int label) : queue_{gpu}, label_(label) {
    const OnGpu current(gpu);
    check(driver().create_stream(&queue_.stream), "create a stream");
    const std::lock_guard lock(live_streams().mutex);
    live_streams().streams.insert(this);
  }

  // It waits even if the stream was abandoned: CUDA cannot drop queued work, whose memory must outlast it.
  ~CudaStream() override {
    cuda::clean_up(queue_.gpu, "finish queued work", [this] { return driver().synchronize_stream(queue_.stream); });
    const std::lock_guard lock(live_streams().mutex);
    live_streams().streams.erase(this);
    cuda::clean_up(queue_.gpu, "destroy a stream", [this] { return driver().destroy_stream(queue_.stream); });
  }

  void enqueue(Launch&& launch) override {
    const OnGpu current(queue_.gpu);
    const std::lock_guard lock(mutex_);
    Held held;
    for (int slot = 0; slot < std::ssize(launch.host_bytes); ++slot) {
      if (launch.host_bytes[slot] == 0) continue;
      const cuda::Buffer copy = cuda::allocate(queue_.gpu, launch.host_bytes[slot]);
      queue_.copy(copy.get(), launch.addresses[slot], launch.host_bytes[slot]);
      launch.addresses[slot] = copy.get();
      // The host's copy lives as long as the plan.
      held.insert(held.end(), {copy, launch.plan});
    }
    try {
      queue_on_gpu(*launch.plan, launch.addresses, launch.workspace, queue_, held, label_);
    } catch (...) {
      keep_until_done(std::move(held));
      throw;
    }
    keep_until_done(std::move(held));
  }

  void enqueue(const Copy& copy) override {
    const OnGpu current(queue_.gpu);
    // CUDA limits a pitch, but not the length of a flat copy.
    check(copy.height == 1 ? driver().copy(copy.to, copy.from, copy.width, queue_.stream)
                           : driver().copy_rows(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.width,
                                                copy.height, queue_.stream),
          "copy memory");
  }

  void enqueue(const Fill& fill) override {
    if (fill.count == 0) return;
    const OnGpu current(queue_.gpu);
    queue_.require_reachable("devPtr", fill.to);
    check(driver().fill(fill.to, fill.value, fill.count, queue_.stream), "fill memory");
  }

  void wait_for(std::shared_ptr<const Marker> marker) override {
    const OnGpu current(queue_.gpu);
    check(driver().wait_for_event(queue_.stream, static_cast<const CudaMarker&>(*marker).event()), "wait for an event");
  }

  std::shared_ptr<const Marker> mark() override { return std::make_shared<CudaMarker>(queue_, true); }

  // A stream that has failed has no more work to do; the failure is told when it is drained.
  bool idle() const override {
    const OnGpu current(queue_.gpu);
    return driver().query_stream(queue_.stream) != cuda::kNotReady;
  }

  bool drain(Timeout timeout) override {
    const OnGpu current(queue_.gpu);
    if (timeout && !poll(*timeout, [this] { return idle(); })) return false;
    const cuda::Status status =
        timeout ? driver().query_stream(queue_.stream) : driver().synchronize_stream(queue_.stream);
    const std::lock_guard lock(mutex_);
    if (status != cuda::kSuccess && status != cuda::kNotReady && !failure_) {
      failure_ = "CUDA: " + cuda::describe(status);
    }
    drop_finished();
    return true;
  }

  std::optional<std::string> take_failure() override {
    const std::lock_guard lock(mutex_);
    return std::exchange(failure_, std::nullopt);
  }

  void abandon() override {}

  void hold(const std::shared_ptr<const void>& object) {
    const std::lock_guard lock(mutex_);
    if (!idle()) keep_until_done({object});
  }

 private:
  struct Work {
    CudaMarker end;
    Held held;
  };

  void drop_finished() {
    while (!in_flight_.empty() && !in_flight_.front().end.is_pending()) in_flight_.pop_front();
  }

  void keep_until_done(Held held) {
    drop_finished();
    if (!held.empty()) in_flight_.push_back({CudaMarker(queue_, false), std::move(held)});
  }

  cuda::Queue queue_;
  int label_;
  std::mutex mutex_;  // also keeps the kernels of one operator together
  std::deque<Work> in_flight_;
  std::optional<std::string> failure_;
};

}  // namespace

std::unique_ptr<Stream> make_cuda_stream(int gpu, int label) { return std::make_unique<CudaStream>(gpu, label); }

void hold_on_cuda_streams(const std::shared_ptr<const void>& object) {
  const std::lock_guard lock(live_streams().mutex);
  for (CudaStream* stream : live_streams().streams) stream->hold(object);
}

}  // namespace tolera::runtime
