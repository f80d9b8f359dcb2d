// A tally as bytes, which machines of any architecture read alike.
#pragma once

#include <string>
#include <string_view>

#include "tally/tally.h"

namespace tolera::tally {

std::string pack(const Tally& tally);

// Refuses bytes that are cut short, that another version packed, or whose figures no pass could have found.
Tally unpack(std::string_view bytes);

}  // namespace tolera::tally
