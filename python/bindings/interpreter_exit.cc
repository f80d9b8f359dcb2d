#include "interpreter_exit.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace tolera::python {
namespace {

// Work looks up every few milliseconds. What takes longer than this is blocked, as on a pipe, and harms nothing.
constexpr std::chrono::seconds kLongestWait{2};

std::atomic<bool> exiting = false;
std::atomic<int> calls_at_work = 0;

void stop_work() {
  exiting = true;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  while (calls_at_work > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool take_gil(PyThreadState* state) {
  PyEval_RestoreThread(state);
  return true;
}

}  // namespace

void sleep_until_exit() {
  while (true) pause();
}

bool process_is_exiting() { return exiting; }

WithoutGil::WithoutGil() {
  ++calls_at_work;
  state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
  --calls_at_work;
  if (exiting) sleep_until_exit();
  call_c_api(take_gil, state_);
}

void watch_interpreter_exit() {
  exiting = false;
  Py_AtExit(stop_work);
  pthread_atfork(nullptr, nullptr, [] { calls_at_work = 0; });
}

}  // namespace tolera::python
