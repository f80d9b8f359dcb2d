#include "cli/progress_bar.h"

#include <fmt/format.h>

#include <cstdio>

namespace tolera::cli {
namespace {

constexpr int kWidth = 24;
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::update(int64_t done, int64_t total) {
  const Clock::time_point now = Clock::now();
  if (now < next_draw_ || done == 0) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  drawn_ = true;

  const double share = static_cast<double>(done) / static_cast<double>(total);
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
  const std::string line = fmt::format("{}comparing [{:.<{}}] {:3}%  {:.0f} s left", kEraseLine,
                                       std::string(static_cast<size_t>(share * kWidth), '#'), kWidth,
                                       static_cast<int>(share * 100), seconds_left);
  std::fputs(line.c_str(), stderr);
}

}  // namespace tolera::cli
