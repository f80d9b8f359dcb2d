#include "core/signal_delay.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

namespace tolera {
namespace {

// What terminals, `kill`, `timeout`, limits and job schedulers send.
constexpr int kEndingSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

std::mutex delay_mutex;
int delay_count = 0;
std::atomic<pid_t> delaying_process = 0;  // not a flag, since a child of fork must delay nothing
std::atomic<int> delayed_signal = 0;

void deliver_delayed_signal() {
  if (const int number = delayed_signal.exchange(0)) {
    std::signal(number, SIG_DFL);
    kill(getpid(), number);
  }
}

extern "C" void note_signal(int number) {
  delayed_signal = number;
  if (delaying_process != getpid()) deliver_delayed_signal();
}

void swap_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : kEndingSignals) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

SignalDelay::SignalDelay() {
  const std::lock_guard lock(delay_mutex);
  if (delaying_process.exchange(getpid()) != getpid()) {
    delay_count = 0;
    delayed_signal = 0;
    swap_handlers(SIG_DFL, note_signal);
  }
  ++delay_count;
}

SignalDelay::~SignalDelay() {
  const std::lock_guard lock(delay_mutex);
  if (--delay_count > 0) return;
  delaying_process = 0;
  swap_handlers(note_signal, SIG_DFL);
  deliver_delayed_signal();
}

bool SignalDelay::has_signal() { return delayed_signal != 0; }

}  // namespace tolera
