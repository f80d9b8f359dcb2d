#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tolera {

// Advice on a --rename, when a prefix explains why many of these names do not pair. The rule has been tried on them.
std::optional<std::string> rename_hint(const std::vector<std::string_view>& actual,
                                       const std::vector<std::string_view>& expected);

}  // namespace tolera
