// When Python exits, it ends a daemon thread by unwinding its stack as soon as that thread asks for the GIL. Through
// C++ frames that aborts the process, so such a thread sleeps until the end instead, as it does from Python 3.14 on.
#pragma once

#include <nanobind/nanobind.h>

namespace tolera::python {

[[noreturn]] void sleep_until_exit();

// For a function of Python's or NumPy's C interface that may give up the GIL, as any Python code may.
template <class Function, class... Args>
auto call_c_api(Function function, Args... args) {
  struct Trap {
    bool returned = false;
    ~Trap() {
      if (!returned) sleep_until_exit();  // C throws nothing, so Python is ending the thread
    }
  } trap;
  const auto result = function(args...);
  trap.returned = true;
  return result;
}

// Whether the interpreter is gone, so that work should stop before static objects are destroyed under it.
bool process_is_exiting();

// Releases the GIL while it lives. The process gives its work a moment to stop before it exits.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_;
};

void watch_interpreter_exit();

}  // namespace tolera::python
