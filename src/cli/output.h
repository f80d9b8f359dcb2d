// Standard output, standard error and report files. A write that fails is an error, never a short report.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/output_file.h"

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
  // Refuses at once what could not be written later, and whatever is the user's: an input, data, or another page.
  ReportFile(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);

  void write(std::string_view content) const;

 private:
  // A plain note that is named like a page gives way, but is not lost.
  enum class Occupant { kDisposable, kWorthKeeping };

  // Refuses any other.
  Occupant check_occupant() const;
  // Under a numbered name, as `cp --backup` does.
  void keep_a_copy() const;

  OutputFile file_;
};

}  // namespace tolera::cli
