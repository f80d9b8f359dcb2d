#include "core/text.h"

#include <fmt/ranges.h>

#include <cmath>

namespace tolera {

std::string to_string(const Dims& dims) { return fmt::format("[{}]", fmt::join(dims.begin(), dims.end(), ", ")); }

std::string to_string(const Number& number) {
  // The sign of a NaN depends on the processor, and means nothing.
  const auto shown = [](double value) { return std::isnan(value) ? std::fabs(value) : value; };
  return std::visit(
      [&]<class T>(T value) {
        if constexpr (std::is_integral_v<T>) {
          return fmt::format("{}", value);
        } else if constexpr (std::is_floating_point_v<T>) {
          return fmt::format("{}", shown(value));
        } else {
          return fmt::format("{}{:+}j", shown(value.real()), shown(value.imag()));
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
