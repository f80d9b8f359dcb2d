// Puts off the signals that would end the process, so that a file can be tidied up first.
#pragma once

namespace tolera {

// While one exists, on any thread, such a signal is only noted; the last to be destroyed then lets it end the process.
// A signal that the program handles or ignores is left alone, so this is safe in a library.
class SignalDelay {
 public:
  SignalDelay();
  ~SignalDelay();
  SignalDelay(const SignalDelay&) = delete;
  SignalDelay& operator=(const SignalDelay&) = delete;

  static bool has_signal();
};

}  // namespace tolera
