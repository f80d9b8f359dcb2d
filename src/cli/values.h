// The values of options. Each is read whole and in decimal, and an error names the option.
#pragma once

#include <cstdint>
#include <string_view>

#include "tolera/dims.h"
#include "tolera/options.h"

namespace tolera::cli {

double parse_tolerance(std::string_view option, std::string_view text);
uint64_t parse_count(std::string_view option, std::string_view text, uint64_t least, uint64_t most);

// "3,4", and as other programs print shapes: "3x4", "(3, 4)", "[3, 4]". "[]" is a single element.
Dims parse_shape(std::string_view text);

// "P%"
double parse_percent(std::string_view option, std::string_view text);

// "N" or "P%"
void parse_max_mismatch(std::string_view text, CompareOptions& options);

}  // namespace tolera::cli
