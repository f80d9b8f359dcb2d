// Environment variables. An empty variable counts as unset.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tolera {

std::optional<std::string_view> environment_text(const char* variable);

// The position of the value among `known`. Any other value is an error that lists them.
std::optional<int> environment_choice(const char* variable, std::span<const std::string_view> known);

}  // namespace tolera
