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
