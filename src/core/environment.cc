#include "core/environment.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "core/fail.h"

namespace tolera {

std::optional<std::string_view> environment_text(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<int> environment_choice(const char* variable, std::span<const std::string_view> known) {
  const auto value = environment_text(variable);
  if (!value) return std::nullopt;
  const auto found = std::find(known.begin(), known.end(), *value);
  if (found == known.end()) {
    fail(ErrorKind::kValue, "{} is '{}'; known values: {}", variable, *value, fmt::join(known, ", "));
  }
  return static_cast<int>(found - known.begin());
}

}  // namespace tolera
