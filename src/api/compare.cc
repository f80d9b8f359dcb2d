#include "tolera/compare.h"

#include "api/open_side.h"
#include "compare/pairing/names.h"
#include "compare/sets.h"
#include "compare/tensor.h"
#include "core/fail.h"
#include "core/layout.h"
#include "formats/open.h"

namespace tolera {
namespace {

TensorSet set_of(const std::vector<NamedView>& views, std::string_view side) {
  TensorSet set;
  for (const NamedView& named : views) {
    const auto label = [&] {
      return named.name.empty() ? std::string(side) : fmt::format("{} '{}'", side, named.name);
    };
    if (const auto problem = layout_problem(named.view)) fail(ErrorKind::kValue, "compare: {} {}", label(), *problem);
    if (!named.view.data && element_count(named.view.shape) > 0) {
      fail(ErrorKind::kNull, "compare: {} has elements, but its data is null", label());
    }
    set.tensors.push_back(source_of(named.name, named.view));
  }
  return set;
}

}  // namespace

Report compare(const View& actual, const View& expected, const CompareOptions& options) {
  return compare(std::vector{NamedView{"", actual}}, std::vector{NamedView{"", expected}}, options);
}

Report compare(const std::vector<NamedView>& actual, const std::vector<NamedView>& expected,
               const CompareOptions& options, const PairingOptions& pairing, const ProgressCallback& progress) {
  const TensorSet actual_set = set_of(actual, "actual");
  return compare_sets(actual_set, set_of(expected, "expected"), options, pairing, progress);
}

TensorSet api::open_side(const std::filesystem::path& path, const DiffOptions& options) {
  // Faulty options are refused before any file is read.
  check_options(options.compare);
  const Renamer renamer(options.pairing.rename);
  const auto skip = [&](std::string_view text) {
    const Name name{std::string(text)};
    return matches_any_glob(options.pairing.skip, name) || matches_any_glob(options.pairing.skip, renamer(name));
  };
  const auto skip_file = [&](const std::string& file) { return names_file(options.pairing.skip, file); };
  return open_tensors(path, {.dtype = options.dtype, .shape = options.shape, .skip = skip, .skip_file = skip_file});
}

Report diff(const std::filesystem::path& actual, const std::filesystem::path& expected, const DiffOptions& options) {
  const TensorSet actual_set = api::open_side(actual, options);
  return compare_sets(actual_set, api::open_side(expected, options), options.compare, options.pairing,
                      options.progress);
}

}  // namespace tolera
