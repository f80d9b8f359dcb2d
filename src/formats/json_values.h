// JSON as a stream of values. A parsed tree would take many times the text's size, and would drop repeated keys.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "tolera/scalar.h"

namespace tolera::formats {

struct JsonValue {
  enum class Kind { kObject, kArray, kString, kCount, kTrue, kOther };
  Kind kind = Kind::kOther;
  int depth = 0;          // 0 for the whole document
  std::string_view key;   // empty unless the value is in an object
  std::string_view text;  // kString
  int64_t count = 0;      // kCount: a whole number from 0 to 2^63 - 1
  // Of any number or flag, and of the strings "NaN", "Infinity" and "-Infinity". Null is kOther without one.
  std::optional<Scalar> number{};
};

// Visits containers before their contents. `what` names the text in errors.
void for_each_json_value(std::string_view json, std::string_view what,
                         const std::function<void(const JsonValue&)>& visit);

bool is_json(std::string_view text);

}  // namespace tolera::formats
