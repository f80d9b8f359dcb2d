// A long call lets other Python threads run, and stops at Ctrl-C.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <limits>
#include <thread>

#include "compare/views/scan.h"
#include "core/fail.h"
#include "core/interruption.h"
#include "interpreter_exit.h"
#include "module.h"

namespace tolera::python {

// Lets the thread that made it run Python's signal handlers. Once a handler has raised, `poll` throws on every thread.
class SignalWatch {
 public:
  void poll() {
    if (!interrupted_ && std::this_thread::get_id() == owner_ && Clock::now() >= due_) {
      // Python runs handlers only there. Any other thread could be ended while it waits for the GIL.
      const bool is_main_thread = syscall(SYS_gettid) == getpid();
      if (is_main_thread) run_handlers();
      due_ = Clock::now() + kInterval;
    }
    if (interrupted_ || process_is_exiting()) fail(ErrorKind::kCancelled, "interrupted");
  }

  void rethrow_if_raised() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};

  void run_handlers() {
    const nb::gil_scoped_acquire gil;
    if (!gil || PyErr_CheckSignals() == 0) return;
    raised_ = std::make_exception_ptr(nb::python_error());
    interrupted_ = true;
  }

  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point due_ = Clock::now() + kInterval;
  std::exception_ptr raised_;
  std::atomic<bool> interrupted_ = false;
};

inline constexpr int64_t kUnknownElements = std::numeric_limits<int64_t>::max();

// Calls `work(progress)`, which must not touch Python. It stops in an interruptible loop, or when it calls `progress`,
// which may be empty.
template <class Work>
void long_call(int64_t elements, const Work& work) {
  // Getting the GIL back from a busy thread takes milliseconds, which a small call should not risk.
  constexpr int64_t kFewElements = 16384;
  if (elements < kFewElements) return work(Progress());
  SignalWatch watch;
  try {
    const WithoutGil released;
    const Progress poll = [&](int64_t /*elements*/) { watch.poll(); };
    const Interruptible interruptible(poll);
    work(poll);
  } catch (const Error&) {
    watch.rethrow_if_raised();
    throw;
  }
  watch.rethrow_if_raised();
}

}  // namespace tolera::python
