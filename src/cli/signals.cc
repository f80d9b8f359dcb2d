#include "cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace tolera::cli {
namespace {

std::atomic<const char*> doomed_file = nullptr;

extern "C" void clean_up_and_die(int number) {
  if (const char* path = doomed_file) unlink(path);
  std::signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

void install_signal_handlers() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, clean_up_and_die) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, as a full disk does
}

RemovedOnSignal::RemovedOnSignal(const char* path) { doomed_file = path; }

RemovedOnSignal::~RemovedOnSignal() { doomed_file = nullptr; }

}  // namespace tolera::cli
