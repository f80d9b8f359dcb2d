// One pair of tensors, with all that goes into judging it.
#pragma once

#include <memory>

#include "compare/verdict/judge.h"
#include "compare/views/mask.h"

namespace tolera {

struct Subject {
  TensorSource actual;  // with the name that the report gives
  TensorSource expected;
  Rule rule;
  std::optional<TensorSource> baseline{};
  std::string baseline_fault{};  // why there is none, although one was given
  const Mask* mask = nullptr;    // if it fits
  Company company{};
  bool actual_took_shape = false;  // it is raw data, with its partner's shape
  bool expected_took_shape = false;
};

TensorReport::Side side_of(const TensorSource& tensor);

// Opens each tensor of a subject when it is first needed, and only once.
class OpenSubject {
 public:
  OpenSubject(const Subject& subject, const Progress& progress);

  const Subject& subject() const { return subject_; }
  const Progress& chance_to_cancel() const { return chance_to_cancel_; }
  // False for stand-ins, which have only a dtype and a shape.
  bool has_values() const { return subject_.actual.open && subject_.expected.open; }

  // With zeros where the mask leaves positions out.
  const TensorReader& actual();
  const TensorReader& expected();
  // Without the baseline.
  RowSources rows();
  RowSources rows_with_baseline();

 private:
  using Reader = std::unique_ptr<TensorReader>;

  static const TensorReader& opened(const TensorSource& source, Reader& reader);
  const TensorReader* mask();
  const TensorReader& masked(const TensorReader& whole, Reader& reader);

  const Subject& subject_;
  Progress chance_to_cancel_;
  Reader actual_, expected_, baseline_, mask_, masked_actual_, masked_expected_;
};

}  // namespace tolera
