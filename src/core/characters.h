// The characters of text that should be UTF-8.
#pragma once

#include <string_view>

namespace tolera {

// Of the UTF-8 sequence that `text` starts with; 0 for a stray byte, which fmt 9 would take for a character.
size_t sequence_length(std::string_view text);

// False for what a terminal or an editor would obey or hide, such as a control or a change of direction.
bool is_printable(std::string_view character);

}  // namespace tolera
