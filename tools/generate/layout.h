// Lays out generated source within the project's line length.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tolera::generate {

inline constexpr size_t kLineLength = 120;

inline constexpr std::string_view kNotice =
    "Generated from the definitions in src/ops by `make generate`. Do not edit.";

// `open`, the items with commas between them, and `close`. Further lines align with the first item.
std::string listed(std::string_view open, const std::vector<std::string>& items, std::string_view close);

// The words of `text` on lines that start with `prefix`.
std::string wrapped(std::string_view prefix, std::string_view text);

}  // namespace tolera::generate
