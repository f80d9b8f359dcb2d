#include "compare/run/subject.h"

namespace tolera {

TensorReport::Side side_of(const TensorSource& tensor) {
  TensorReport::Side side{tensor.dtype, tensor.shape};
  if (tensor.encoding != nullptr) side.encoding = tensor.encoding->name;
  return side;
}

OpenSubject::OpenSubject(const Subject& subject, const Progress& progress) : subject_(subject) {
  if (progress) chance_to_cancel_ = [&progress](int64_t /*elements*/) { progress(0); };
}

const TensorReader& OpenSubject::actual() { return masked(opened(subject_.actual, actual_), masked_actual_); }

const TensorReader& OpenSubject::expected() { return masked(opened(subject_.expected, expected_), masked_expected_); }

RowSources OpenSubject::rows() {
  return {opened(subject_.actual, actual_), opened(subject_.expected, expected_), nullptr, mask(), chance_to_cancel_};
}

RowSources OpenSubject::rows_with_baseline() {
  RowSources sources = rows();
  if (subject_.baseline) sources.baseline = &opened(*subject_.baseline, baseline_);
  return sources;
}

const TensorReader& OpenSubject::opened(const TensorSource& source, Reader& reader) {
  if (!reader) reader = source.open(source.shape);
  return *reader;
}

const TensorReader* OpenSubject::mask() {
  if (!mask_ && subject_.mask != nullptr) mask_ = subject_.mask->open(subject_.expected.shape);
  return mask_.get();
}

const TensorReader& OpenSubject::masked(const TensorReader& whole, Reader& reader) {
  if (mask() == nullptr) return whole;
  if (!reader) reader = zeroed_by(*mask_, whole);
  return *reader;
}

}  // namespace tolera
