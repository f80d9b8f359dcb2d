// What each subcommand does once its arguments are read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tolera/compare.h"

namespace tolera::cli {

enum ExitCode { kSuccess = 0, kDifferent = 1, kTrouble = 2 };

struct DiffArguments {
  std::string actual;
  std::string expected;
  DiffOptions options;
  std::optional<std::string> html;
  bool json = false;
  bool quiet = false;
  bool all = false;
};
ExitCode run_diff(const DiffArguments& arguments);

struct ShowArguments {
  std::string path;
  DiffOptions options;  // only those that choose and read tensors
  bool json = false;
};
ExitCode run_show(const ShowArguments& arguments);

ExitCode run_info();

// One operator in full, or a line for each.
ExitCode run_ops(const std::optional<std::string>& name);

}  // namespace tolera::cli
