#include "runtime/fork.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "runtime/fault.h"

namespace tolera::runtime {
namespace {

SpinLock list_lock;

// Under `list_lock`. Never destroyed, as the locks are not.
std::vector<SpinLock*>& process_locks() {
  static auto& locks = *new std::vector<SpinLock*>;
  return locks;
}

// All or none, because their users nest them in orders of their own.
void lock_all() {
  for (;; std::this_thread::yield()) {
    list_lock.lock();
    const std::vector<SpinLock*>& locks = process_locks();
    const auto busy = std::find_if_not(locks.begin(), locks.end(), [](SpinLock* lock) { return lock->try_lock(); });
    if (busy == locks.end()) return;
    std::for_each(locks.begin(), busy, [](SpinLock* lock) { lock->unlock(); });
    list_lock.unlock();
  }
}

void unlock_all() {
  for (SpinLock* lock : process_locks()) lock->unlock();
  list_lock.unlock();
}

void start_child() {
  ++Origin::fork_count;
  unlock_all();
}

void watch_forks() { [[maybe_unused]] static const int status = pthread_atfork(lock_all, unlock_all, start_child); }

}  // namespace

Origin::Origin() : forks_(fork_count) { watch_forks(); }

void refuse_inherited(std::string_view what) {
  fault(Fault::kInherited,
        "{} belongs to the process that this one was forked from, and the thread that served it is not here; "
        "create a new stream in the child, or fork before queuing work",
        what);
}

ProcessLock::ProcessLock() {
  watch_forks();
  const std::lock_guard lock(list_lock);
  process_locks().push_back(this);
}

}  // namespace tolera::runtime
