#include "compare/run/parts.h"

#include "compare/run/other_tensor.h"
#include "compare/run/tensor.h"
#include "compare/verdict/caveats.h"
#include "compare/views/adapted_readers.h"
#include "core/fail.h"
#include "core/float_mode.h"
#include "core/layout.h"

namespace tolera {
namespace {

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
                       const Criterion& criterion, const Progress& progress) {
  const IeeeFloatMode ieee;
  const Dims& extent = actual.layout().shape;
  require_one_shape(extent, expected.layout().shape);
  require_inside({origin, extent}, shape);
  tally::Tally tally = tally_pair(actual, expected, criterion, progress);
  if (tally.elements == 0) return tally;

  const Dims strides = dense_strides(shape);
  tally.for_each_sample([&](tally::Sample& sample) {
    sample.position = offset_of(origin, strides) + offset_of(unravel(sample.position, extent), strides);
  });
  return tally;
}

ComparisonInParts::ComparisonInParts(const TensorSet& actual, const TensorSet& expected, CompareOptions options,
                                     PairingOptions pairing_options)
    : options_(std::move(options)),
      pairing_options_(std::move(pairing_options)),
      comparison_(actual, expected, none_, options_, pairing_options_),
      reports_(pairs().size()) {
  if (needs_whole_tensors(options_) || goes_beyond_names(pairing_options_))
    fail(ErrorKind::kValue, "these options cannot be applied to parts of a tensor");
}

tally::Tally ComparisonInParts::tally(size_t number, const Box& box, const Progress& progress) const {
  const Subject own = subject(number);
  require_one_shape(own.actual.shape, own.expected.shape);
  OpenSubject open(own, progress);
  const SlicedReader actual(open.actual(), box);
  const SlicedReader expected(open.expected(), box);
  return tally_box(actual, expected, box.origin, own.actual.shape, own.rule.criterion, progress);
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, bool has_values, const Progress& progress) {
  Subject own = subject(number);
  if (!has_values) own.actual.open = own.expected.open = nullptr;
  return conclude_from(number, own, total, progress);
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, const View& actual, const View& expected,
                                 const Progress& progress) {
  Subject own = subject(number);
  own.actual = with_values(own.actual, actual);
  own.expected = with_values(own.expected, expected);
  return conclude_from(number, own, total, progress);
}

bool ComparisonInParts::conclude_from(size_t number, const Subject& subject, const tally::Tally& total,
                                      const Progress& progress) {
  std::optional<tally::Tally> tally;
  if (subject.actual.shape == subject.expected.shape) {
    require_cover(total, subject.actual);
    tally = total;
  }
  reports_[number] = report_tensor(subject, options_, tally, progress);
  return reports_[number]->ok && !may_be_biased(total, subject.rule);
}

Report ComparisonInParts::report() const {
  std::vector<TensorReport> compared(reports_.size());
  for (size_t i = 0; i < reports_.size(); ++i) {
    if (!comparison_.has_both_sides(i)) continue;
    if (!reports_[i]) fail(ErrorKind::kValue, "'{}' has not been compared", pairs()[i].name);
    compared[i] = *reports_[i];
  }
  Report report = comparison_.report(std::move(compared));
  // A stand-in is all zero, and so is nobody's twin.
  if (options_.diagnose) find_other_tensors(comparison_, options_, {}, report);
  return report;
}

}  // namespace tolera
