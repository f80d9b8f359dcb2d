#include "cpu/schedule.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "cpu/threads.h"

namespace tolera::cpu {
namespace {

constexpr int kMaxSideBySide = 64;  // which bounds the open files
// With less than this for each thread, a tensor is done sooner beside others.
constexpr int64_t kElementsPerThread = int64_t{1} << 19;

}  // namespace

void for_each_tensor(std::span<const int64_t> elements, const std::function<void(size_t)>& work) {
  std::atomic<size_t> end = elements.size();  // drops to the first tensor that failed
  std::exception_ptr error;
  std::mutex mutex;
  const auto attempt = [&](size_t i) {
    try {
      work(i);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (i >= end) return;
      end = i;
      error = std::current_exception();
    }
  };

  const int workers = std::min(thread_count(), kMaxSideBySide);
  const auto is_small = [&](int64_t count) { return count < workers * kElementsPerThread; };
  const bool side_by_side = std::count_if(elements.begin(), elements.end(), is_small) >= std::max(workers, 2);
  if (side_by_side) {
    std::atomic<size_t> next = 0;
    parallel_for(workers, [&](int64_t /*begin*/, int64_t /*end*/) {
      for (size_t i = next++; i < end; i = next++) {
        if (is_small(elements[i])) attempt(i);
      }
    });
  }
  for (size_t i = 0; i < end; ++i) {
    if (!side_by_side || !is_small(elements[i])) attempt(i);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace tolera::cpu
