// Parsers state only the cause of an error. The callers above them put the tensor and the file in front.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "core/fail.h"

namespace tolera::formats {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorKind::kFile, format, std::forward<Args>(args)...);
}

// Runs `action`, and puts "PLACE: " in front of its error.
template <class Action>
auto within(std::string_view place, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    refuse("{}: {}", place, error.what());
  }
}

// Text from a file, in quotes and short enough for a message.
inline std::string quote(std::string_view text) {
  constexpr size_t kLongest = 300;
  if (text.size() <= kLongest) return fmt::format("'{}'", text);
  size_t end = kLongest;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return fmt::format("'{}...'", text.substr(0, end));
}

}  // namespace tolera::formats
