#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/cpu_device.h"
#include "runtime/fork.h"
#include "runtime/run.h"

namespace tolera::runtime {
namespace {

using Clock = std::chrono::steady_clock;
using Timeout = std::optional<std::chrono::milliseconds>;

// As many again may be in the worker's hands.
constexpr size_t kQueueCapacity = 2048;
// Waking a thread costs its caller microseconds, so a worker stays up for a while. It looks for work at intervals,
// which lets small tasks gather and keeps it off the caller's cache lines.
constexpr std::chrono::microseconds kStayAwake(50);
constexpr std::chrono::microseconds kPollInterval(4);

class CpuMarker : public Marker {
 public:
  void reach() {
    const std::lock_guard lock(mutex_);
    time_ = Clock::now();
    reached_ = true;
    changed_.notify_all();
  }

  bool reached() const override {
    if (!reached_ && origin_.is_inherited()) refuse_inherited("the work before this event");
    return reached_;
  }

  bool wait(Timeout timeout) const override {
    if (reached()) return true;
    std::unique_lock lock(mutex_);
    const auto has_time = [this] { return reached_.load(); };
    if (timeout) return changed_.wait_for(lock, *timeout, has_time);
    changed_.wait(lock, has_time);
    return true;
  }

  double milliseconds_since(const Marker& start) const override {
    return std::chrono::duration<double, std::milli>(time_ - static_cast<const CpuMarker&>(start).time_).count();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Clock::time_point time_;
  std::atomic<bool> reached_ = false;
  const Origin origin_;
};

struct Reach {
  std::shared_ptr<CpuMarker> marker;
};

struct Await {
  std::shared_ptr<const Marker> marker;
};

struct Hold {
  std::shared_ptr<const void> object;
};

using Task = std::variant<Hold, Reach, Await, Launch, Copy, Fill>;

// Shared with the worker, which outlives a stream that was abandoned.
struct Queue {
  // The worker's own, apart from what callers write.
  alignas(64) std::atomic<uint64_t> done_count = 0;
  std::atomic<bool> abandoned = false;
  int label = 0;
  Origin worker_origin;

  alignas(64) SpinLock mutex;
  std::vector<Task> pending;
  std::atomic<uint64_t> queued_count = 0;
  uint64_t busy_until = 0;  // holds at the end of the queue are no work
  bool worker_sleeps = false;
  bool closing = false;
  std::optional<std::string> failure;
  std::condition_variable_any has_work;
  std::condition_variable_any has_room;

  // These two need the lock, which the second gives up.
  bool is_idle() const { return done_count >= busy_until; }
  template <class Work>
  void append(std::unique_lock<SpinLock>& lock, Work&& work) {
    pending.emplace_back(std::forward<Work>(work));
    if (!std::holds_alternative<Hold>(pending.back())) busy_until = queued_count + 1;
    queued_count.store(queued_count + 1, std::memory_order_release);
    const bool wakes = std::exchange(worker_sleeps, false);
    lock.unlock();
    if (wakes) has_work.notify_one();
  }

  void run(const Hold& /*hold*/) {}
  void run(const Reach& /*reach*/) {}
  void run(const Await& await) { await.marker->wait(); }
  void run(const Copy& copy) { cpu_device().run(copy); }
  void run(const Fill& fill) { cpu_device().run(fill); }
  void run(const Launch& launch) { run_on_cpu(*launch.plan, launch.addresses, launch.workspace, label); }

  void note_failure(const char* message) {
    const std::lock_guard lock(mutex);
    if (!failure) failure = message;
  }

  void finish(Task& task) {
    try {
      if (!abandoned) std::visit([this](const auto& work) { run(work); }, task);
    } catch (const std::exception& error) {
      note_failure(error.what());
    } catch (...) {
      note_failure("an operator threw something that is no std::exception");
    }
    if (auto* hold = std::get_if<Hold>(&task)) hold->object.reset();
    // Counted first, so that whoever wakes at the marker finds the stream idle.
    done_count.store(done_count + 1, std::memory_order_release);
    if (const auto* reach = std::get_if<Reach>(&task)) reach->marker->reach();
  }

  void poll() const {
    const Clock::time_point start = Clock::now();
    for (auto waited = kPollInterval; waited <= kStayAwake; waited += kPollInterval) {
      while (Clock::now() < start + waited) std::this_thread::yield();
      if (done_count != queued_count) return;
    }
  }

  // Takes all pending tasks at once, so that a busy stream seldom contends with its caller.
  void work() {
    for (std::vector<Task> batch;; batch.clear(), poll()) {
      std::unique_lock lock(mutex);
      while (pending.empty()) {
        if (closing) return;
        worker_sleeps = true;
        has_work.wait(lock);
      }
      batch.swap(pending);
      lock.unlock();
      if (batch.size() >= kQueueCapacity) has_room.notify_all();
      for (Task& task : batch) finish(task);
    }
  }
};

// The queues whose workers have started and not yet ended.
struct LiveQueues {
  ProcessLock mutex;
  std::vector<std::weak_ptr<Queue>> queues;
};

LiveQueues& live_queues() {
  static LiveQueues& instance = *new LiveQueues;
  return instance;
}

class CpuStream : public Stream {
 public:
  explicit CpuStream(int label) { queue_->label = label; }

  ~CpuStream() override {
    if (lost_worker()) {
      // It cannot be joined or detached: its handle may name another thread by now.
      new (&worker_) std::thread;
      return;
    }
    {
      const std::lock_guard lock(queue_->mutex);
      queue_->closing = true;
    }
    queue_->has_work.notify_one();
    if (worker_.joinable()) queue_->abandoned ? worker_.detach() : worker_.join();
  }

  void enqueue(Launch&& launch) override { push(std::move(launch)); }
  void enqueue(const Copy& copy) override { push(copy); }
  void enqueue(const Fill& fill) override { push(fill); }
  void wait_for(std::shared_ptr<const Marker> marker) override {
    // Asked here, so that the caller learns of a marker that a fork has left unreachable.
    if (!marker->reached() || lost_worker()) push(Await{std::move(marker)});
  }

  std::shared_ptr<const Marker> mark() override {
    auto marker = std::make_shared<CpuMarker>();
    push(Reach{marker});
    return marker;
  }

  bool idle() const override {
    if (lost_worker()) return require_idle();
    const std::lock_guard lock(queue_->mutex);
    return queue_->is_idle();
  }

  bool drain(Timeout timeout) override {
    if (lost_worker()) return require_idle();
    std::unique_lock lock(queue_->mutex);
    if (queue_->is_idle()) return true;
    // This marker needs no room, or a full queue would outlast the timeout; polling adds only one.
    const Reach* const last = queue_->pending.empty() ? nullptr : std::get_if<Reach>(&queue_->pending.back());
    const std::shared_ptr<CpuMarker> end = last != nullptr ? last->marker : std::make_shared<CpuMarker>();
    last != nullptr ? lock.unlock() : queue_->append(lock, Reach{end});
    return end->wait(timeout);
  }

  std::optional<std::string> take_failure() override {
    if (lost_worker()) return std::nullopt;  // it is the parent's to report
    const std::lock_guard lock(queue_->mutex);
    return std::exchange(queue_->failure, std::nullopt);
  }

  void abandon() override { queue_->abandoned = true; }

 private:
  // In a forked child. The queue's lock may then be taken for good, but nothing writes to the queue any more.
  bool lost_worker() const { return started_ && queue_->worker_origin.is_inherited(); }
  bool require_idle() const {
    if (!queue_->is_idle()) refuse_inherited("the work on this stream");
    return true;
  }

  // Started late, because most default streams are never used.
  void start_worker() {
    const std::lock_guard lock(live_queues().mutex);
    if (started_) return;
    std::erase_if(live_queues().queues, [](const std::weak_ptr<Queue>& queue) { return queue.expired(); });
    live_queues().queues.push_back(queue_);
    queue_->worker_origin = Origin();
    worker_ = std::thread([queue = queue_] { queue->work(); });
    started_ = true;
  }

  template <class Work>
  void push(Work&& work) {
    if (!started_) start_worker();
    if (lost_worker()) refuse_inherited("this stream");
    std::unique_lock lock(queue_->mutex);
    while (queue_->pending.size() >= kQueueCapacity) queue_->has_room.wait(lock);
    queue_->append(lock, std::forward<Work>(work));
  }

  const std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  std::atomic<bool> started_ = false;
  std::thread worker_;
};

}  // namespace

std::unique_ptr<Stream> make_cpu_stream(int label) { return std::make_unique<CpuStream>(label); }

void hold_on_cpu_streams(const std::shared_ptr<const void>& object) {
  const std::lock_guard list_lock(live_queues().mutex);
  for (const std::weak_ptr<Queue>& weak : live_queues().queues) {
    const std::shared_ptr<Queue> queue = weak.lock();
    if (!queue || queue->worker_origin.is_inherited()) continue;
    // Freeing never waits for room.
    std::unique_lock lock(queue->mutex);
    if (!queue->is_idle()) queue->append(lock, Hold{object});
  }
}

}  // namespace tolera::runtime
