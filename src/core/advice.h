// Options in messages, spelled so that the reader can paste them: into a shell, or into a call in Python.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tolera::advice {

// Called once, by the extension module, which has a copy of this library to itself.
void spell_for_python();
// Called once, by the command.
void spell_for_command();

// An option that was given: --max-ulp in the command, and max_ulp in Python and C++.
std::string given(std::string_view option);

// Each takes the option as the command spells it, such as "--equal-nan".
std::string name(std::string_view option);                                // --equal-nan  equal_nan
std::string flag(std::string_view option);                                // --equal-nan  equal_nan=True
std::string with_text(std::string_view option, std::string_view text);    // --skip 'x*'  skip='x*'
std::string with_number(std::string_view option, std::string_view text);  // --atol 0.5   atol=0.5
std::string with_word(std::string_view option, std::string_view word);    // --dtype bf16 dtype='bf16'
// --skip 'a' --skip 'b'  skip=['a', 'b']
std::string with_texts(std::string_view option, std::span<const std::string> texts);

// What lists every tensor of a report: --all, or to_text().
std::string for_everything();

}  // namespace tolera::advice
