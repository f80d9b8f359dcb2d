#include "cli/signals.h"

#include <csignal>
#include <initializer_list>

#include "core/replacement.h"

namespace tolera::cli {
namespace {

extern "C" void clean_up_and_die(int number) {
  Replacement::remove_draft();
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

}  // namespace tolera::cli
