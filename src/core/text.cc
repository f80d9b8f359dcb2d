#include "core/text.h"

#include <fmt/ranges.h>

namespace tolera {

std::string to_string(const Dims& dims) { return fmt::format("[{}]", fmt::join(dims.begin(), dims.end(), ", ")); }

std::string to_string(const Number& number) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_arithmetic_v<T>) {
          return fmt::format("{}", value);
        } else {
          return fmt::format("{}{:+}j", value.real(), value.imag());
        }
      },
      number);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

}  // namespace tolera
