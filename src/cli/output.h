// Standard output, standard error and report files. A write that fails is an error, never a short report.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tolera::cli {

// A terminal that understands escape sequences.
bool is_terminal(int descriptor);
// The same, unless NO_COLOR is set.
bool wants_color(int descriptor);

void print(std::string_view text);
// "tolera: MESSAGE" on standard error, and then the hint if there is one.
void print_error(std::string_view message, std::string_view hint = {});

// A file that is replaced whole or not at all.
class ReportFile {
 public:
  // Refuses at once what could not be written later, and whatever may be data: an input, or a file that is no page.
  ReportFile(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);

  void write(std::string_view content) const;

 private:
  [[noreturn]] void refuse(std::string_view cause) const;

  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with links followed; empty for a device or pipe, which is written in place
};

}  // namespace tolera::cli
