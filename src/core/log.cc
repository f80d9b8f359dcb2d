#include "core/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "core/environment.h"

namespace tolera {

LogLevel log_level() {
  static constexpr std::string_view kNames[] = {"trace", "debug", "info", "warn", "error", "critical", "off"};
  static const auto level =
      static_cast<LogLevel>(environment_choice("TOLERA_LOG", kNames).value_or(static_cast<int>(LogLevel::kWarn)));
  return level;
}

void write_log(LogLevel level, std::string_view message) {
  // Never destroyed: stream threads and the exit handlers of client programs may still log.
  static spdlog::logger* const logger = [] {
    auto* created = new spdlog::logger("tolera", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    created->set_level(spdlog::level::trace);
    return created;
  }();
  logger->log(static_cast<spdlog::level::level_enum>(level), message);
}

}  // namespace tolera
