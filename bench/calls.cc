// What a small call costs its caller, against a bare locked queue; and the memory that a million queued calls need.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_isclose.h"

namespace {

using Clock = std::chrono::steady_clock;

void check(int status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

// The least that an asynchronous call can do: push under a lock, and wake a worker that does nothing.
class BareQueue {
 public:
  BareQueue() : worker_([this] { work(); }) {}
  ~BareQueue() {
    push(kStop);
    worker_.join();
  }

  void push(int item = 0) {
    {
      const std::lock_guard lock(mutex_);
      items_.push_back(item);
    }
    has_item_.notify_one();
  }

 private:
  static constexpr int kStop = -1;

  void work() {
    for (int item = 0; item != kStop;) {
      std::unique_lock lock(mutex_);
      has_item_.wait(lock, [this] { return !items_.empty(); });
      item = items_.front();
      items_.pop_front();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_item_;
  std::deque<int> items_;
  std::thread worker_;
};

aclTensor* make_tensor(aclDataType type, int64_t count) {
  void* data = nullptr;
  const size_t bytes = count * aclDataTypeSize(type);
  check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  check(aclrtMemset(data, bytes, 0, bytes));
  return aclCreateTensor(&count, 1, type, nullptr, 0, ACL_FORMAT_ND, &count, 1, data);
}

// Both phases of IsClose, on the default stream.
auto is_close_call(int64_t count) {
  return [a = make_tensor(ACL_FLOAT, count), b = make_tensor(ACL_FLOAT, count), out = make_tensor(ACL_BOOL, count)] {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnIsCloseGetWorkspaceSize(a, b, 1e-5, 1e-8, false, out, &size, &executor));
    check(aclnnIsClose(nullptr, size, executor, nullptr));
  };
}

// Starts once the worker has gone back to sleep.
template <class Action>
double nanoseconds_each(int count, const Action& action) {
  for (const auto until = Clock::now() + std::chrono::microseconds(200); Clock::now() < until;)
    std::this_thread::yield();
  const auto start = Clock::now();
  for (int i = 0; i < count; ++i) action();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count() / count;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

void time_calls(int burst, int rounds) {
  BareQueue queue;
  const auto call = is_close_call(16);
  std::vector<double> pushes;
  std::vector<double> calls;
  for (int round = 0; round < rounds; ++round) {
    pushes.push_back(nanoseconds_each(burst, [&] { queue.push(); }));
    calls.push_back(nanoseconds_each(burst, call));
    check(aclrtSynchronizeStream(nullptr));
  }
  std::printf("%4d in a row: bare push %5.0f ns, both phases %5.0f ns, ratio %.1f\n", burst, median(pushes),
              median(calls), median(calls) / median(pushes));
}

void measure_memory() {
  // Large enough that the caller outruns the stream.
  const auto call = is_close_call(16384);
  call();
  check(aclrtSynchronizeStream(nullptr));
  const double before = peak_mebibytes();
  for (int i = 0; i < 1'000'000; ++i) call();
  check(aclrtSynchronizeStream(nullptr));
  std::printf("a million queued calls raise the peak memory by %.1f MiB\n", peak_mebibytes() - before);
}

}  // namespace

int main() {
  check(aclrtSetDevice(0));
  measure_memory();
  time_calls(1, 2001);
  time_calls(10, 1001);
  time_calls(1000, 301);
  check(aclrtResetDevice(0));
}
