// From the options that users give to the rule for one pair of tensors.
#pragma once

#include <memory>
#include <span>

#include "compare/pairing/names.h"
#include "compare/verdict/tile_scorer.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Refuses values out of range and options that contradict each other.
void check_options(const CompareOptions& options);

struct Rule {
  Criterion criterion;
  bool is_default = false;  // no option chose it
  bool is_logits = false;
  std::optional<DType> precision;             // the float dtype that actual was computed in; none for integers
  std::shared_ptr<const ErrorBudget> budget;  // if the criterion is by the expected error

  // For the first pass. Where figures of the whole tensor decide, it only finds NaN and Inf.
  Criterion of_elements() const {
    return criterion.is_by_element() ? criterion : Criterion{.atol = INFINITY, .equal_nan = criterion.equal_nan};
  }
};

// `names` are those that the pair goes by, before and after renaming.
Rule rule_for(const CompareOptions& options, DType actual, DType expected, std::span<const Name> names = {});
// The same, for tensors that may be encoded.
Rule rule_for(const CompareOptions& options, const TensorSource& actual, const TensorSource& expected,
              std::span<const Name> names = {});

// Gives a rule of noise the budget of a baseline of this dtype, or else returns why that cannot be.
std::string use_baseline(const CompareOptions& options, DType baseline, DType expected, Rule& rule);

// Gives a rule of noise the budget of a module in a replay.
void use_replay(const CompareOptions& options, Rule& rule);

// Of a rule that has a budget.
Scoring scoring_of(const Rule& rule, const CompareOptions& options);

// The usual tolerance of the coarser floating dtype of a pair; exact if there is none.
Criterion usual_tolerance(std::optional<DType> coarser, bool equal_nan);
double smallest_step_of(DType precision);

// How many finite mismatches a tensor of this size may have.
int64_t allowed_mismatches(const CompareOptions& options, int64_t elements);

bool matches_any_name(const std::string& glob, std::span<const Name> names);

}  // namespace tolera
