#pragma once

#include <string>
#include <vector>

namespace tolera::pairing {

// The runs of letters and of digits in a name, in lower case.
std::vector<std::string> words_of(std::string_view name);

// How many words two names share. "token" counts for "tokens".
int shared_words(const std::vector<std::string>& first, const std::vector<std::string>& second);

}  // namespace tolera::pairing
