// The log on standard error. TOLERA_LOG sets its level; the default is `warn`.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace tolera {

enum class LogLevel { kTrace, kDebug, kInfo, kWarn, kError, kCritical, kOff };

// Throws when TOLERA_LOG names no level.
LogLevel log_level();

void write_log(LogLevel level, std::string_view message);

}  // namespace tolera

// A macro, so that the arguments cost nothing when the level is off.
#define TOLERA_LOG(level, ...)                                                  \
  do {                                                                          \
    if (::tolera::LogLevel::level >= ::tolera::log_level()) {                   \
      ::tolera::write_log(::tolera::LogLevel::level, fmt::format(__VA_ARGS__)); \
    }                                                                           \
  } while (false)
