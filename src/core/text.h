// Core types as text. They also work as arguments of fmt::format.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "tolera/dims.h"
#include "tolera/dtype.h"
#include "tolera/scalar.h"

namespace tolera {

// "[2, 3]"
std::string to_string(const Dims& dims);

// The shortest text that reads back as the same number.
std::string to_string(const Number& number);

// Of ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace tolera

template <>
struct fmt::formatter<tolera::DType> : formatter<std::string_view> {
  auto format(tolera::DType dtype, format_context& context) const {
    return formatter<std::string_view>::format(tolera::name_of(dtype), context);
  }
};

template <>
struct fmt::formatter<tolera::Dims> : formatter<std::string_view> {
  auto format(const tolera::Dims& dims, format_context& context) const {
    return formatter<std::string_view>::format(tolera::to_string(dims), context);
  }
};
