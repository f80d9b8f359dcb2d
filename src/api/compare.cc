#include "tolera/compare.h"

#include "api/open_side.h"
#include "compare/sets.h"
#include "compare/tensor.h"
#include "core/fail.h"
#include "core/layout.h"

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

Report diff(const std::filesystem::path& actual, const std::filesystem::path& expected, const DiffOptions& options) {
  const auto [actual_set, expected_set] = api::open_sides(actual, expected, options);
  return compare_sets(actual_set, expected_set, options.compare, options.pairing, options.progress);
}

}  // namespace tolera
