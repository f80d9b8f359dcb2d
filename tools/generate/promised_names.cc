// The lists of names that callers may rely on. Lines are only ever added, so a test still notices one that is lost.
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "acl/entries/entries.h"
#include "outputs.h"

namespace tolera::generate {
namespace {

// Each new line goes where it sorts.
std::string with_lines(const std::string& text, const std::vector<std::string>& wanted) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  for (const std::string& line : wanted) {
    if (std::find(lines.begin(), lines.end(), line) != lines.end()) continue;
    const auto before = std::find_if(lines.rbegin(), lines.rend(), [&](const std::string& own) { return own < line; });
    lines.insert(before.base(), line);
  }
  std::string result;
  for (const std::string& line : lines) result += line + "\n";
  return result;
}

// "tolera.ops.neg 0:self *out"
std::string python_line(const ops::OpDef& op) {
  std::string positional;
  std::string keywords;
  int position = 0;
  for (const ops::Param& param : op.params) {
    if (is_keyword_only(op, param)) {
      keywords += fmt::format(" *{}", param.name);
    } else {
      positional += fmt::format(" {}:{}", position++, param.name);
    }
  }
  return fmt::format("tolera.ops.{}{}{}", op.name, positional, keywords);
}

}  // namespace

void add_promised_names(const Ops& ops, const Read& read, Files& files) {
  std::vector<std::string> python;
  std::vector<std::string> c;
  for (const ops::OpDef* op : ops) {
    python.push_back(python_line(*op));
    for (const acl::CEntry& entry : acl::entries_of(*op).c_entries) {
      c.insert(c.end(), {entry.own_name, entry.own_name + "GetWorkspaceSize"});
    }
  }
  const std::string python_path = "tests/python/public_names.txt";
  const std::string c_path = "tests/dist/c_symbols.txt";
  files[python_path] = with_lines(read(python_path), python);
  files[c_path] = with_lines(read(c_path), c);
}

}  // namespace tolera::generate
