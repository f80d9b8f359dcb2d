#pragma once

#include <fmt/core.h>

#include <utility>

#include "core/text.h"
#include "tolera/error.h"

namespace tolera {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolera
