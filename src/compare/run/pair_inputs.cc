#include "compare/run/pair_inputs.h"

namespace tolera {

TensorReport::Side side_of(const TensorSource& tensor) {
  TensorReport::Side side{tensor.dtype, tensor.shape};
  if (tensor.encoding != nullptr) side.encoding = tensor.encoding->name;
  return side;
}

OpenPair::OpenPair(const PairInputs& inputs, const Progress& progress) : inputs_(inputs) {
  if (progress) chance_to_cancel_ = [&progress](int64_t /*elements*/) { progress(0); };
}

const TensorReader& OpenPair::actual() { return masked(opened(inputs_.actual, actual_), masked_actual_); }

const TensorReader& OpenPair::expected() { return masked(opened(inputs_.expected, expected_), masked_expected_); }

PairReaders OpenPair::readers() {
  return {opened(inputs_.actual, actual_), opened(inputs_.expected, expected_),
          inputs_.reference ? &opened(*inputs_.reference, reference_) : nullptr, mask(), chance_to_cancel_};
}

const TensorReader& OpenPair::opened(const TensorSource& source, Reader& reader) {
  if (!reader) reader = source.open(source.shape);
  return *reader;
}

const TensorReader* OpenPair::mask() {
  if (!mask_ && inputs_.mask != nullptr) mask_ = inputs_.mask->open(inputs_.expected.shape);
  return mask_.get();
}

const TensorReader& OpenPair::masked(const TensorReader& whole, Reader& reader) {
  if (mask() == nullptr) return whole;
  if (!reader) reader = zeroed_by(*mask_, whole);
  return *reader;
}

}  // namespace tolera
