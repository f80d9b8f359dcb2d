#include "compare/run/parts.h"

#include <deque>

#include "compare/run/calibrated.h"
#include "compare/run/first_pass.h"
#include "compare/run/other_tensor.h"
#include "compare/run/tensor.h"
#include "compare/run/weights.h"
#include "compare/verdict/caveats.h"
#include "compare/verdict/usual_tolerance.h"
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

void require_whole_tiles(const Box& box, const Dims& shape, const Dims& tile) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t end = box.origin[axis] + box.extent[axis];
    if (box.origin[axis] % tile[axis] == 0 && (end % tile[axis] == 0 || end == shape[axis])) continue;
    fail(ErrorKind::kValue, "a part {} at {} is not made of tiles of {}", box.extent, box.origin, tile);
  }
}

Dims tile_of(const Rule& rule, const Dims& shape) {
  return rule.budget && element_count(shape) > 0 ? rule.budget->plan(shape).extent : Dims::filled(shape.size(), 1);
}

void require_one_shape(const Dims& actual, const Dims& expected) {
  if (actual != expected)
    fail(ErrorKind::kValue, "a part of actual has the shape {}, but that of expected has {}", actual, expected);
}

void require_cover(const tally::Tally& total, const TensorSource& tensor) {
  const int64_t elements = element_count(tensor.shape);
  if (total.elements == elements) return;
  fail(ErrorKind::kValue, "the parts of '{}' cover {} of its {} elements", tensor.name, total.elements, elements);
}

void take_values(const TensorSource& values, TensorSource& stand_in) {
  if (values.dtype != stand_in.dtype || values.shape != stand_in.shape) {
    fail(ErrorKind::kValue, "'{}' was compared as {} {}, but its values are {} {}", stand_in.name, stand_in.dtype,
         stand_in.shape, values.dtype, values.shape);
  }
  stand_in.open = values.open;
}

tally::Tally tally_readers(const PairReaders& readers, const Rule& rule, const CompareOptions& options,
                           const Placement& part) {
  const IeeeFloatMode ieee;
  require_one_shape(readers.actual.layout().shape, readers.shape());
  if (readers.reference != nullptr) require_one_shape(readers.reference->layout().shape, readers.shape());
  require_inside({part.origin, readers.shape()}, part.shape);
  require_whole_tiles({part.origin, readers.shape()}, part.shape, tile_of(rule, part.shape));
  return first_pass(readers, rule, options, part);
}

}  // namespace

bool needs_whole_tensors(const CompareOptions& options, const PairingOptions& pairing_options) {
  return !options.logits.empty() || goes_beyond_names(pairing_options);
}

tally::Tally tally_part(const TensorSource& actual, const TensorSource& expected, const TensorSource* baseline,
                        const CompareOptions& options, const Placement& part, const Progress& progress) {
  PairInputs own{actual, expected, rule_for(options, actual, expected)};
  if (baseline != nullptr && use_baseline(options, baseline->dtype, expected.dtype, own.rule).empty()) {
    own.reference = *baseline;
  }
  OpenPair open(own, progress);
  return tally_readers(open.readers(), own.rule, options, part);
}

ComparisonInParts::ComparisonInParts(const TensorSet& actual, const TensorSet& expected, CompareOptions options,
                                     PairingOptions pairing_options, FurtherSets further)
    : options_(std::move(options)),
      pairing_options_(std::move(pairing_options)),
      further_(std::move(further)),
      comparison_(actual, expected, further_, options_, pairing_options_),
      reports_(pairs().size()) {
  if (!options_.logits.empty()) fail(ErrorKind::kValue, "these options cannot be applied to parts of a tensor");
}

bool ComparisonInParts::has_values(size_t number) const {
  return comparison_.has_both_sides(number) && !has_faulty_side(pairs()[number]);
}

Dims ComparisonInParts::tile(size_t number) const {
  const PairInputs own = inputs(number);
  return tile_of(own.rule, own.expected.shape);
}

std::vector<Box> ComparisonInParts::boxes(size_t number, int64_t budget) const {
  const Dims shape = inputs(number).expected.shape;
  const Tiling tiling(shape, box_of_tiles(shape, tile(number), budget));
  std::vector<Box> boxes(tiling.count());
  for (int64_t i = 0; i < tiling.count(); ++i) boxes[i] = tiling.at(i);
  return boxes;
}

tally::Tally ComparisonInParts::tally(size_t number, const Box& box, const Progress& progress) const {
  const PairInputs own = inputs(number);
  require_one_shape(own.actual.shape, own.expected.shape);
  OpenPair open(own, progress);
  const PairReaders whole = open.readers();
  std::deque<SlicedReader> slices;
  const auto sliced = [&](const TensorReader* side) {
    return side != nullptr ? &slices.emplace_back(*side, box) : nullptr;
  };
  return tally_readers(
      {*sliced(&whole.actual), *sliced(&whole.expected), sliced(whole.reference), sliced(whole.mask), progress},
      own.rule, options_, {box.origin, own.actual.shape});
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, bool has_values, const Progress& progress) {
  PairInputs own = inputs(number);
  if (!has_values) own.actual.open = own.expected.open = nullptr;
  has_stand_ins_ |= !has_values;
  return conclude_from(number, own, total, progress);
}

bool ComparisonInParts::conclude(size_t number, const tally::Tally& total, std::span<const TensorSource> values,
                                 const Progress& progress) {
  PairInputs own = inputs(number);
  has_stand_ins_ = true;
  take_values(values[0], own.actual);
  take_values(values[1], own.expected);
  if (values.size() > 2 && own.reference) take_values(values[2], *own.reference);
  return conclude_from(number, own, total, progress);
}

bool ComparisonInParts::conclude_from(size_t number, const PairInputs& inputs, const tally::Tally& total,
                                      const Progress& progress) {
  std::optional<tally::Tally> tally;
  if (inputs.actual.shape == inputs.expected.shape) {
    require_cover(total, inputs.actual);
    if (total.scores.has_value() != (inputs.rule.budget && total.elements > 0)) {
      fail(ErrorKind::kValue, "the parts of '{}' were judged by another criterion", inputs.actual.name);
    }
    tally = total;
  }
  reports_[number] = report_tensor(inputs, options_, tally, progress);
  return reports_[number]->ok && !needs_values(total, inputs.rule) &&
         (total.max_expected == 0 || !atol_for_size(total, inputs.rule));
}

Report ComparisonInParts::report() const {
  std::vector<TensorReport> compared(reports_.size());
  for (size_t i = 0; i < reports_.size(); ++i) {
    if (!has_values(i)) continue;
    if (!reports_[i]) fail(ErrorKind::kValue, "'{}' has not been compared", pairs()[i].name);
    compared[i] = *reports_[i];
  }
  if (!has_stand_ins_ && may_be_calibrated(comparison_)) judge_as_calibrated(comparison_, options_, {}, compared);
  Report report = comparison_.report(std::move(compared));
  // A stand-in is all zero, and so is nobody's twin.
  if (options_.diagnose) find_other_tensors(comparison_, options_, {}, report);
  return report;
}

}  // namespace tolera
