// From the options that users give to the rule for one pair of tensors.
#pragma once

#include <span>

#include "compare/pairing/names.h"
#include "compare/verdict/encoding_rule.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Refuses values out of range and options that contradict each other.
void check_options(const CompareOptions& options);

// Whether the options need more of a tensor than the tally of its parts.
bool needs_whole_tensors(const CompareOptions& options);

struct Rule {
  Judge judge = Judge::kElements;
  // Of the first pass. Under another judge than kElements it only finds NaN and Inf.
  Criterion criterion;
  bool is_default = false;  // no option chose it
  bool is_logits = false;
  std::optional<DType> precision;         // the float dtype that actual was computed in; none for integers
  std::optional<EncodingRule> encoded{};  // under Judge::kEncoding
};

// `names` are those that the pair goes by, before and after renaming.
Rule rule_for(const CompareOptions& options, DType actual, DType expected, std::span<const Name> names = {});
// The same, for tensors that may be encoded.
Rule rule_for(const CompareOptions& options, const TensorSource& actual, const TensorSource& expected,
              std::span<const Name> names = {});

Criterion default_criterion(std::optional<DType> coarser, bool equal_nan);

// How many finite mismatches a tensor of this size may have.
int64_t allowed_mismatches(const CompareOptions& options, int64_t elements);

bool matches_any_name(const std::string& glob, std::span<const Name> names);

// Narrow results are summed in f32, and rounded once. In f32 and wider, the order of a sum shows as this much more.
double order_allowance_of(DType dtype);

}  // namespace tolera
