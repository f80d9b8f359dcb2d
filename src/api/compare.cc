#include "tolera/compare.h"

#include "api/open_side.h"
#include "compare/run/sets.h"

namespace tolera {

Report compare(const View& actual, const View& expected, const CompareOptions& options) {
  return compare(std::vector{NamedView{"", actual}}, std::vector{NamedView{"", expected}}, options);
}

Report compare(const std::vector<NamedView>& actual, const std::vector<NamedView>& expected,
               const CompareOptions& options, const PairingOptions& pairing, const ProgressCallback& progress) {
  const TensorSet actual_set = api::set_of(actual, "actual", options.shape);
  const TensorSet expected_set = api::set_of(expected, "expected", options.shape);
  return compare_sets(actual_set, expected_set, options, pairing, progress, api::open_further({options, pairing}));
}

Report diff(const std::filesystem::path& actual, const std::filesystem::path& expected, const DiffOptions& options) {
  auto [actual_set, expected_set] = api::open_sides(actual, expected, options);
  const FurtherSets further = api::open_further(options);
  return compare_sets(std::move(actual_set), std::move(expected_set), options.compare, options.pairing,
                      options.progress, further);
}

}  // namespace tolera
