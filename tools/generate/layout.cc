#include "layout.h"

#include <sstream>

namespace tolera::generate {
namespace {

std::string filled(std::string_view first, std::string_view indent, const std::vector<std::string>& words) {
  std::string text;
  std::string line(first);
  std::string_view separator;
  for (const std::string& word : words) {
    if (!separator.empty() && line.size() + separator.size() + word.size() > kLineLength) {
      text += line + "\n";
      line = indent;
    } else {
      line += separator;
    }
    line += word;
    separator = " ";
  }
  return text + line + "\n";
}

}  // namespace

std::string listed(std::string_view open, const std::vector<std::string>& items, std::string_view close) {
  std::vector<std::string> words = items.empty() ? std::vector<std::string>(1) : items;
  for (std::string& word : words) word += &word == &words.back() ? close : ",";
  return filled(open, std::string(open.size(), ' '), words);
}

std::string wrapped(std::string_view prefix, std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return filled(prefix, prefix, words);
}

}  // namespace tolera::generate
