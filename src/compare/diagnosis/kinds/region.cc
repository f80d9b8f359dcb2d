#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Some elements of a faulty part agree by luck, above all where the expected values are zero.
constexpr double kLeastRegionFill = 0.4;
// One wrong value throughout has already ruled out noise, so a smaller or thinner box is then worth naming.
constexpr double kLeastConstantFill = 0.25;
constexpr double kConstantChanceLimit = 5e-3;

// How many ranges of an axis would have been as remarkable.
double placements_of(int64_t begin, int64_t end, int64_t size) {
  if (end - begin == size) return 1;
  return begin == 0 || end == size ? 2 : static_cast<double>(size - (end - begin) + 1);
}

}  // namespace

std::optional<Pattern> find_region(const SampledFailure& failure, bool is_constant) {
  const TensorReport& report = failure.report;
  const Box box = bounding_box(failure);
  const auto volume = static_cast<double>(element_count(box.extent));
  const double least_fill = is_constant ? kLeastConstantFill : kLeastRegionFill;
  if (report.mismatches < 2 || report.mismatches < least_fill * volume || 2 * volume > report.elements) return {};

  double chance = chance_of_falling_in(volume, report);
  for (int axis = 0; axis < box.origin.size(); ++axis) {
    const int64_t size = failure.shape()[axis];
    const int64_t begin = box.origin[axis];
    const int64_t end = begin + box.extent[axis];
    chance *= placements_of(begin, end, size);
  }
  if (chance > (is_constant ? kConstantChanceLimit : kChanceLimit)) return {};
  if (!is_constant && !stands_out(failure, [](const Dims&) { return true; })) return {};
  return Pattern{
      .kind = "region", .text = "all mismatches lie in " + slices_text(box, failure.shape()), .ranges = ranges_of(box)};
}

}  // namespace tolera::diagnosis
