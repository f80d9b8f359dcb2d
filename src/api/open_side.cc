#include "api/open_side.h"

#include "compare/pairing/names.h"
#include "compare/verdict/criteria.h"
#include "formats/open.h"

namespace tolera::api {
namespace {

// Faulty options are refused before any file is read.
OpenOptions open_options(const DiffOptions& options) {
  check_options(options.compare);
  const auto filter = std::make_shared<const NameFilter>(options.pairing);
  return {.dtype = options.dtype,
          .shape = options.shape,
          .skip = [filter](std::string_view name) { return filter->skips({std::string(name)}); },
          .skip_file = [globs = options.pairing.skip](const std::string& path) { return names_file(globs, path); },
          .wants = [filter](std::string_view name) { return filter->wants({std::string(name)}); },
          .wants_prefix = [filter](std::string_view prefix) { return filter->wants_prefix(std::string(prefix)); }};
}

}  // namespace

TensorSet open_side(const std::filesystem::path& path, const DiffOptions& options) {
  return open_tensors(path, open_options(options));
}

std::pair<TensorSet, TensorSet> open_sides(const std::filesystem::path& actual, const std::filesystem::path& expected,
                                           const DiffOptions& options) {
  return open_both(actual, expected, open_options(options));
}

}  // namespace tolera::api
