// One pair of tensors, with all that goes into judging it.
#pragma once

#include <memory>

#include "compare/verdict/criteria.h"
#include "compare/views/mask.h"
#include "compare/views/scan.h"

namespace tolera {

struct PairInputs {
  TensorSource actual;  // with the name that the report gives
  TensorSource expected;
  Rule rule;
  std::optional<TensorSource> reference{};  // a baseline or a probe, for the rule's budget
  std::string baseline_fault{};             // why a baseline that was given is not used
  const Mask* mask = nullptr;               // if it fits
  bool mask_may_fit_by_chance = false;
  bool is_one_of_many = false;
  bool actual_took_shape = false;  // it is raw data, with its partner's shape
  bool expected_took_shape = false;
};

// Refuses logits whose last axis is no distribution.
void check_logits(const PairInputs& inputs);
// If it fits. `most_axes` is the largest rank of the run's tensors that it fits.
void add_mask(const Mask& mask, int most_axes, PairInputs& inputs);
// If the rule is one of noise. `stored` is the baseline's tensor of that name.
void add_baseline(const std::optional<TensorSource>& stored, const CompareOptions& options, PairInputs& inputs);

TensorReport::Side side_of(const TensorSource& tensor);

// Opens the tensors of a pair when they are first needed, and only once.
class OpenPair {
 public:
  OpenPair(const PairInputs& inputs, const Progress& progress);

  const PairInputs& inputs() const { return inputs_; }
  const Progress& progress() const { return chance_to_cancel_; }
  // False for stand-ins, which have only a dtype and a shape.
  bool has_values() const { return inputs_.actual.open && inputs_.expected.open; }

  // Their progress is only a chance to cancel.
  PairReaders readers();

 private:
  const PairInputs& inputs_;
  Progress chance_to_cancel_;
  std::unique_ptr<TensorReader> actual_, expected_, reference_, mask_;
};

}  // namespace tolera
