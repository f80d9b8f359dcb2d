#include "compare/parts.h"

#include "compare/diagnosis/adapted_readers.h"
#include "compare/sets.h"
#include "compare/tensor.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/layout.h"

namespace tolera {
namespace {

bool has_both_sides(const Pair& pair) { return pair.actual != nullptr && pair.expected != nullptr; }

void require_inside(const Box& box, const Dims& shape) {
  bool inside = box.origin.size() == shape.size() && box.extent.size() == shape.size();
  for (int axis = 0; inside && axis < shape.size(); ++axis) {
    inside = box.origin[axis] >= 0 && box.extent[axis] >= 0 && box.extent[axis] <= shape[axis] - box.origin[axis];
  }
  if (!inside) fail(ErrorKind::kValue, "a part {} at {} does not lie in the shape {}", box.extent, box.origin, shape);
}

void require_one_shape(const Dims& actual, const Dims& expected) {
  if (actual != expected) fail(ErrorKind::kValue, "a part of shape {} meets one of shape {}", actual, expected);
}

void require_cover(const tally::Tally& total, const TensorSource& tensor) {
  const int64_t elements = element_count(tensor.shape);
  if (total.elements == elements) return;
  fail(ErrorKind::kValue, "the parts of '{}' cover {} of its {} elements", tensor.name, total.elements, elements);
}

TensorSource with_values(TensorSource stand_in, const View& values) {
  if (values.dtype != stand_in.dtype || values.shape != stand_in.shape) {
    fail(ErrorKind::kValue, "'{}' was compared as {} {}, but its values are {} {}", stand_in.name, stand_in.dtype,
         stand_in.shape, values.dtype, values.shape);
  }
  return source_of(std::move(stand_in.name), values);
}

}  // namespace

std::vector<Box> boxes_of(const Dims& shape, int64_t budget) {
  const Dims strides = dense_strides(shape);
  const Tiling tiling(shape, choose_tile(shape, {&strides, 1}, budget));
  std::vector<Box> boxes(tiling.count());
  for (int64_t i = 0; i < tiling.count(); ++i) boxes[i] = tiling.at(i);
  return boxes;
}

tally::Tally tally_box(const TensorReader& actual, const TensorReader& expected, const Dims& origin, const Dims& shape,
                       const CompareOptions& options, const Progress& progress) {
  const IeeeFloatMode ieee;
  const Dims& extent = actual.layout().shape;
  require_one_shape(extent, expected.layout().shape);
  require_inside({origin, extent}, shape);
  const Criterion criterion = criterion_for(options, actual.layout().dtype, expected.layout().dtype);
  tally::Tally tally = tally_pair(actual, expected, criterion, progress);
  if (tally.elements == 0) return tally;

  const Dims strides = dense_strides(shape);
  tally.for_each_sample([&](tally::Sample& sample) {
    sample.position = offset_of(origin, strides) + offset_of(unravel(sample.position, extent), strides);
  });
  return tally;
}

ComparisonInParts::ComparisonInParts(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                                     PairingOptions pairing_options)
    : actual_(actual), expected_(expected), options_(options), pairing_options_(std::move(pairing_options)) {
  check_options(options_);
  pairing_ = pair_tensors(actual_, expected_, pairing_options_);
  reports_.resize(pairing_.pairs.size());
}

std::pair<TensorSource, TensorSource> ComparisonInParts::sources(size_t number) const {
  const Pair& pair = pairing_.pairs.at(number);
  if (!has_both_sides(pair)) fail(ErrorKind::kValue, "'{}' is on one side only", pair.name);
  return sources_of(pair);
}

tally::Tally ComparisonInParts::tally(size_t number, const Box& box, const Progress& progress) const {
  const auto [actual, expected] = sources(number);
  require_one_shape(actual.shape, expected.shape);
  const auto whole_actual = actual.open(actual.shape);
  const auto whole_expected = expected.open(expected.shape);
  return tally_box(diagnosis::SlicedReader(*whole_actual, box), diagnosis::SlicedReader(*whole_expected, box),
                   box.origin, actual.shape, options_, progress);
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, bool diagnose, const Progress& progress) {
  return conclude_from(number, sources(number), total, diagnose, progress);
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, const View& actual, const View& expected,
                                 const Progress& progress) {
  const auto stand_ins = sources(number);
  return conclude_from(number, {with_values(stand_ins.first, actual), with_values(stand_ins.second, expected)}, total,
                       true, progress);
}

bool ComparisonInParts::conclude_from(size_t number, const std::pair<TensorSource, TensorSource>& sources,
                                      const tally::Tally& total, bool diagnose, const Progress& progress) {
  const auto& [actual, expected] = sources;
  std::optional<tally::Tally> tally;
  if (actual.shape == expected.shape) {
    require_cover(total, actual);
    tally = total;
  }
  CompareOptions options = options_;
  options.diagnose &= diagnose;
  return reports_[number].emplace(report_tensor(actual, expected, options, tally, progress)).ok;
}

Report ComparisonInParts::report() const {
  std::vector<TensorReport> compared(reports_.size());
  for (size_t i = 0; i < reports_.size(); ++i) {
    if (!has_both_sides(pairing_.pairs[i])) continue;
    if (!reports_[i]) fail(ErrorKind::kValue, "'{}' has not been compared", pairing_.pairs[i].name);
    compared[i] = *reports_[i];
  }
  return report_sets(actual_, expected_, pairing_, options_, pairing_options_, std::move(compared));
}

}  // namespace tolera
