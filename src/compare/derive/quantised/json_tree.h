// Parsed JSON that keeps the order of its keys, since the first override that matches a module is the one that counts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tolera/dims.h"

namespace tolera::quantised {

// A member that is absent reads as null. Asking for a value of another type is a Fault that names the key.
struct JsonTree {
  enum class Kind { kNull, kFlag, kNumber, kText, kList, kObject };

  Kind kind = Kind::kNull;
  double value = 0;
  std::string key{};
  std::string content{};
  std::vector<JsonTree> members{};

  bool is_null() const { return kind == Kind::kNull; }
  bool is_object() const { return kind == Kind::kObject; }
  const JsonTree& operator[](std::string_view name) const;
  // Itself, unless it is null.
  const JsonTree& or_else(const JsonTree& other) const { return is_null() ? other : *this; }

  std::string text() const;
  std::optional<bool> flag() const;
  std::optional<double> number() const;
  std::optional<int64_t> integer() const;
  std::optional<Dims> sizes() const;
};

// `what` names the text in a Fault.
JsonTree parse_json_object(std::string_view json, std::string_view what);

}  // namespace tolera::quantised
