// The settings in a JSON file, such as config.json.
#pragma once

#include "core/other_values.h"

namespace tolera::formats {

// Objects are taken apart, and their keys joined by dots. A list is one value. Python's NaN and Infinity are taken.
SettingsFile read_json_settings(std::string_view json, SettingsFile::Kind kind);

}  // namespace tolera::formats
