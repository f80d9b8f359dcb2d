#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

#include "cpu/backend.h"
#include "runtime/cpu_device.h"

namespace tolera::runtime {
namespace {

using Clock = std::chrono::steady_clock;
using Timeout = std::optional<std::chrono::milliseconds>;

// As many again may be in the worker's hands.
constexpr size_t kQueueCapacity = 2048;

class CpuMarker : public Marker {
 public:
  void reach() {
    const std::lock_guard lock(mutex_);
    time_ = Clock::now();
    changed_.notify_all();
  }

  bool reached() const override {
    const std::lock_guard lock(mutex_);
    return time_.has_value();
  }

  bool wait(Timeout timeout) const override {
    std::unique_lock lock(mutex_);
    const auto has_time = [this] { return time_.has_value(); };
    if (timeout) return changed_.wait_for(lock, *timeout, has_time);
    changed_.wait(lock, has_time);
    return true;
  }

  double milliseconds_since(const Marker& start) const override {
    return std::chrono::duration<double, std::milli>(*time_ - *static_cast<const CpuMarker&>(start).time_).count();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::optional<Clock::time_point> time_;
};

struct Reach {
  std::shared_ptr<CpuMarker> marker;
};

struct Await {
  std::shared_ptr<const Marker> marker;
};

struct Task {
  std::variant<Reach, Await, Launch, Copy, Fill> work;
  Owners owners;
};

// Shared with the worker, which outlives a stream that was abandoned.
struct Queue {
  int label = 0;
  std::mutex mutex;
  std::condition_variable has_work;
  std::condition_variable has_room;
  std::vector<Task> pending;
  uint64_t queued_count = 0;
  bool closing = false;
  std::optional<std::string> failure;
  // Apart from the fields above, so that the worker's progress does not take their cache line from the caller.
  alignas(64) std::atomic<uint64_t> done_count = 0;
  std::atomic<bool> abandoned = false;

  void run(const Reach& /*reach*/) {}
  void run(const Await& await) { await.marker->wait(); }
  void run(const Copy& copy) { cpu_device().run(copy); }
  void run(const Fill& fill) { cpu_device().run(fill); }
  void run(const Launch& launch) {
    plan::run(*launch.plan, {launch.addresses, launch.workspace}, cpu::backend(), label);
  }

  void note_failure(const char* message) {
    const std::lock_guard lock(mutex);
    if (!failure) failure = message;
  }

  void finish(Task& task) {
    try {
      if (!abandoned) std::visit([this](const auto& work) { run(work); }, task.work);
    } catch (const std::exception& error) {
      note_failure(error.what());
    } catch (...) {
      note_failure("an operator threw something that is no std::exception");
    }
    task.owners = {};
    // Counted first, so that whoever wakes at the marker finds the stream idle.
    ++done_count;
    if (const auto* reach = std::get_if<Reach>(&task.work)) reach->marker->reach();
  }

  // Takes all pending tasks at once, so that a busy stream seldom contends with its caller.
  void work() {
    for (std::vector<Task> batch;; batch.clear()) {
      {
        std::unique_lock lock(mutex);
        has_work.wait(lock, [this] { return !pending.empty() || closing; });
        if (pending.empty()) return;
        batch.swap(pending);
      }
      has_room.notify_all();
      for (Task& task : batch) finish(task);
    }
  }
};

class CpuStream : public Stream {
 public:
  explicit CpuStream(int label) { queue_->label = label; }

  ~CpuStream() override {
    {
      const std::lock_guard lock(queue_->mutex);
      queue_->closing = true;
    }
    queue_->has_work.notify_one();
    if (worker_.joinable()) queue_->abandoned ? worker_.detach() : worker_.join();
  }

  void enqueue(Launch launch, Owners owners) override { push({std::move(launch), std::move(owners)}); }
  void enqueue(const Copy& copy, Owners owners) override { push({copy, std::move(owners)}); }
  void enqueue(const Fill& fill, Owners owners) override { push({fill, std::move(owners)}); }
  void wait_for(std::shared_ptr<const Marker> marker) override { push({Await{std::move(marker)}}); }

  std::shared_ptr<const Marker> mark() override {
    auto marker = std::make_shared<CpuMarker>();
    push({Reach{marker}});
    return marker;
  }

  bool idle() const override {
    const std::lock_guard lock(queue_->mutex);
    return queue_->done_count == queue_->queued_count;
  }

  bool drain(Timeout timeout) override {
    std::unique_lock lock(queue_->mutex);
    if (queue_->done_count == queue_->queued_count) return true;
    // This marker needs no room, or a full queue would outlast the timeout; polling adds only one.
    std::vector<Task>& pending = queue_->pending;
    if (pending.empty() || !std::holds_alternative<Reach>(pending.back().work)) {
      pending.push_back({Reach{std::make_shared<CpuMarker>()}});
      ++queue_->queued_count;
    }
    const std::shared_ptr<CpuMarker> end = std::get<Reach>(pending.back().work).marker;
    lock.unlock();
    queue_->has_work.notify_one();
    return end->wait(timeout);
  }

  std::optional<std::string> take_failure() override {
    const std::lock_guard lock(queue_->mutex);
    return std::exchange(queue_->failure, std::nullopt);
  }

  void abandon() override { queue_->abandoned = true; }

 private:
  void push(Task&& task) {
    std::unique_lock lock(queue_->mutex);
    // Started late, because most default streams are never used.
    if (!worker_.joinable()) worker_ = std::thread([queue = queue_] { queue->work(); });
    queue_->has_room.wait(lock, [this] { return queue_->pending.size() < kQueueCapacity; });
    const bool was_empty = queue_->pending.empty();
    queue_->pending.push_back(std::move(task));
    ++queue_->queued_count;
    lock.unlock();
    if (was_empty) queue_->has_work.notify_one();
  }

  const std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::thread worker_;
};

}  // namespace

std::unique_ptr<Stream> make_cpu_stream(int label) { return std::make_unique<CpuStream>(label); }

}  // namespace tolera::runtime
