#include "cpu/threads.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>
#include <charconv>
#include <map>
#include <mutex>

#include "core/environment.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/interruption.h"

namespace tolera::cpu {
namespace {

constexpr int64_t kStepsBetweenChecks = 64;

std::atomic<int> chosen_count = 0;
// A child has none of the pool's threads, and its locks may have been taken at the moment of the fork.
std::atomic<bool> forked_from_pool = false;

int default_count() {
  const auto text = environment_text("TOLERA_THREADS");
  if (!text) return tbb::info::default_concurrency();
  int count = 0;
  const char* const end = text->data() + text->size();
  if (std::from_chars(text->data(), end, count).ptr != end || count < 1 || count > kMaxThreads) {
    fail(ErrorKind::kValue, "TOLERA_THREADS is '{}'; known values: the whole numbers from 1 to {}", *text, kMaxThreads);
  }
  return count;
}

// Arenas are never destroyed: another thread may still be working in one when the count changes or the process ends.
tbb::task_arena& arena_of(int count) {
  static std::mutex mutex;
  static auto* const arenas = [] {
    pthread_atfork(nullptr, nullptr, [] { forked_from_pool = true; });
    return new std::map<int, tbb::task_arena>;
  }();
  const std::lock_guard lock(mutex);
  // oneTBB prints a warning when asked for more threads than there are cores, and starts no more anyway.
  static const int cores = tbb::info::default_concurrency();
  return arenas->try_emplace(count, std::min(count, cores)).first->second;
}

}  // namespace

int thread_count() {
  if (forked_from_pool) return 1;
  if (const int chosen = chosen_count; chosen != 0) return chosen;
  static const int count = default_count();
  return count;
}

void set_thread_count(int count) {
  if (count < 1 || count > kMaxThreads) {
    fail(ErrorKind::kValue, "the number of threads is {}; it must be from 1 to {}", count, kMaxThreads);
  }
  chosen_count = count;
}

void parallel_for(int64_t count, const RangeBody& body) {
  const Interruptible::Check* const check = Interruptible::current();
  const auto run = [&](int64_t begin, int64_t end) {
    const IeeeFloatMode ieee;
    if (check == nullptr) return body(begin, end);
    const Interruptible on_this_thread(*check);
    for (; end - begin > kStepsBetweenChecks; begin += kStepsBetweenChecks) {
      body(begin, begin + kStepsBetweenChecks);
      (*check)(0);
    }
    body(begin, end);
  };
  const int threads = thread_count();
  if (count <= 0) return;
  if (count == 1 || threads == 1) return run(0, count);
  arena_of(threads).execute([&] {
    // Isolated twice over: a thread that waits here starts no outer work, so the memory and files in use stay bounded;
    // and an exception in outer work cannot make this loop return quietly with its work half done.
    tbb::this_task_arena::isolate([&] {
      tbb::task_group_context context(tbb::task_group_context::isolated);
      tbb::parallel_for(
          tbb::blocked_range<int64_t>(0, count), [&](const auto& range) { run(range.begin(), range.end()); }, context);
    });
  });
}

}  // namespace tolera::cpu
