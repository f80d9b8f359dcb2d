#pragma once

#include <string_view>

namespace tolera::formats {

// Which share of the words of a text are numbers, as any program prints them. Dates and times are not.
double share_of_numbers(std::string_view text);

}  // namespace tolera::formats
