// The table of a map, as `formats` reads and writes it and `compare` uses it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tolera {

struct MapRow {
  std::optional<std::string> actual;  // none for an empty cell; "" is a nameless tensor
  std::optional<std::string> expected;
  std::string layout{};
  std::string objection{};  // if there is one, the row is written as a comment
  int64_t line = 0;
};

// What PairingOptions::map and PairingOptions::save_map lead to.
struct PairMap {
  std::vector<MapRow> rows{};
  std::function<void(const std::vector<MapRow>&)> save{};
};

}  // namespace tolera
