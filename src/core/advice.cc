#include "core/advice.h"

#include <fmt/format.h>

#include <algorithm>

namespace tolera::advice {
namespace {

bool for_python = false;
bool for_command = false;

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

// Python's strings and the shell's $'...' share these escapes.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (is_control(c)) {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
      continue;
    }
    if (c == '\\' || c == '\'') result += '\\';
    result += c;
  }
  return result;
}

std::string python_quoted(std::string_view text) {
  const bool has_escapes = escaped(text) != text;
  const bool can_be_raw =
      std::none_of(text.begin(), text.end(), is_control) && text.find('\'') == text.npos && !text.ends_with('\\');
  return has_escapes && can_be_raw ? fmt::format("r'{}'", text) : fmt::format("'{}'", escaped(text));
}

std::string shell_quoted(std::string_view text) {
  if (std::any_of(text.begin(), text.end(), is_control)) return fmt::format("$'{}'", escaped(text));
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

}  // namespace

void spell_for_python() { for_python = true; }

void spell_for_command() { for_command = true; }

std::string name(std::string_view option) { return for_python ? given(option) : std::string(option); }

std::string given(std::string_view option) {
  if (for_command) return std::string(option);
  std::string keyword(option.substr(2));
  std::replace(keyword.begin(), keyword.end(), '-', '_');
  return keyword;
}

std::string flag(std::string_view option) { return name(option) + (for_python ? "=True" : ""); }

std::string with_text(std::string_view option, std::string_view text) {
  if (for_python) return fmt::format("{}={}", name(option), python_quoted(text));
  // Apart, a value that starts with a dash would be taken for an option.
  return fmt::format("{}{}{}", option, text.starts_with('-') ? '=' : ' ', shell_quoted(text));
}

std::string with_number(std::string_view option, std::string_view text) {
  return fmt::format("{}{}{}", name(option), for_python ? '=' : ' ', text);
}

std::string with_word(std::string_view option, std::string_view word) {
  return for_python ? with_text(option, word) : with_number(option, word);
}

std::string with_texts(std::string_view option, std::span<const std::string> texts) {
  const bool as_list = for_python && texts.size() > 1;
  std::string spelled;
  for (const std::string& text : texts) {
    if (!spelled.empty()) spelled += as_list ? ", " : " ";
    spelled += as_list ? python_quoted(text) : with_text(option, text);
  }
  return as_list ? fmt::format("{}=[{}]", name(option), spelled) : spelled;
}
std::string for_everything() { return for_python ? "to_text()" : "--all"; }

}  // namespace tolera::advice
