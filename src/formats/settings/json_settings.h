// The settings in a JSON file, such as config.json.
#pragma once

#include "core/other_values.h"

namespace tolera::formats {

// Objects are taken apart, and their keys joined by dots. A list is one value. Python's NaN and Infinity are taken.
SettingsFile read_json_settings(std::string_view json, SettingsFile::Kind kind);

// Python writes NaN and the infinities as bare words, which JSON does not allow.
std::string with_quoted_infinities(std::string_view json);

}  // namespace tolera::formats
