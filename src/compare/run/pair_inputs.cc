#include "compare/run/pair_inputs.h"

#include "compare/derive/raw_data.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/layout.h"

namespace tolera {

void check_logits(const PairInputs& inputs) {
  const Dims& shape = inputs.expected.shape;
  if (!inputs.rule.is_logits || (!shape.empty() && shape.back() != 1)) return;
  fail(ErrorKind::kValue, "'{}' has the shape {}, whose last axis cannot hold logits; narrow the glob of {}",
       inputs.actual.name, shape, advice::name("--logits"));
}

void add_mask(const Mask& mask, int most_axes, PairInputs& inputs) {
  const Dims& shape = inputs.expected.shape;
  if (!mask.fits(shape)) return;
  inputs.mask = &mask;
  // Beside tensors that have an axis of features after the mask's, the last axis of this one may be of features too.
  inputs.mask_may_fit_by_chance =
      mask.fits_other_axes(shape) || (shape.size() == mask.shape().size() && shape.size() < most_axes);
}

void add_baseline(const std::optional<TensorSource>& stored, const CompareOptions& options, PairInputs& inputs) {
  if (inputs.rule.criterion.kind != Criterion::Kind::kNoise) return;
  const Dims& shape = inputs.expected.shape;
  std::string& fault = inputs.baseline_fault;
  if (!stored) {
    fault = "it lacks this tensor";
  } else if (stored->is_faulty()) {
    fault = stored->notes->fault;
  } else if (stored->shapeless ? element_count(stored->shape) != element_count(shape) : stored->shape != shape) {
    fault = fmt::format("its shape is {}", stored->shape);
  } else {
    fault = use_baseline(options, stored->dtype, inputs.expected.dtype, inputs.rule);
  }
  if (fault.empty()) inputs.reference = shaped_like(*stored, inputs.expected);
}

TensorReport::Side side_of(const TensorSource& tensor) {
  TensorReport::Side side{tensor.dtype, tensor.shape};
  if (tensor.encoding != nullptr) side.encoding = tensor.encoding->name;
  return side;
}

OpenPair::OpenPair(const PairInputs& inputs, const Progress& progress) : inputs_(inputs) {
  if (progress) chance_to_cancel_ = [&progress](int64_t /*elements*/) { progress(0); };
}

PairReaders OpenPair::readers() {
  if (!actual_) {
    actual_ = inputs_.actual.open(inputs_.actual.shape);
    expected_ = inputs_.expected.open(inputs_.expected.shape);
    if (inputs_.reference) reference_ = inputs_.reference->open(inputs_.reference->shape);
    if (inputs_.mask != nullptr) mask_ = inputs_.mask->open(inputs_.expected.shape);
  }
  return {*actual_, *expected_, reference_.get(), mask_.get(), chance_to_cancel_};
}

}  // namespace tolera
