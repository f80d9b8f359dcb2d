#include "compare/verdict/criteria.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "compare/budget/encoding_budget.h"
#include "compare/budget/rounding_budgets.h"
#include "core/advice.h"
#include "core/dtypes.h"
#include "core/fail.h"

namespace tolera {
namespace {

// Integers have no rounding, and a power of two has none that could pass.
bool is_exact(DType dtype) { return is_integral(dtype) || dtype == DType::kF8E8M0; }

void require_not_negative(std::string_view option, std::optional<double> value) {
  // The sign bit, because a thread that flushes subnormals takes a tiny negative number for 0.
  if (value && (std::isnan(*value) || (std::signbit(*value) && std::bit_cast<uint64_t>(*value) << 1 != 0))) {
    fail(ErrorKind::kValue, "{} is {}; a tolerance must be at least 0", advice::given(option), *value);
  }
}

void require_percent(std::string_view option, std::optional<double> percent) {
  if (!percent || (*percent >= 0 && *percent <= 100)) return;
  fail(ErrorKind::kValue, "{} is {}%; it must be from 0% to 100%", advice::given(option), *percent);
}

void check_ranges(const CompareOptions& options) {
  require_not_negative("--rtol", options.rtol);
  require_not_negative("--atol", options.atol);
  for (const GlobTolerance& each : options.rtol_for) require_not_negative("--rtol", each.value);
  for (const GlobTolerance& each : options.atol_for) require_not_negative("--atol", each.value);
  require_not_negative("--max-rel-l2", options.max_rel_l2);
  require_not_negative("--max-kl", options.max_kl);
  require_percent("--max-mismatch", options.max_mismatch_percent);
  require_percent("--min-top1", options.min_top1_percent);
  if (options.max_mismatch.value_or(0) < 0) {
    fail(ErrorKind::kValue, "{} is {}; it must be at least 0", advice::given("--max-mismatch"), *options.max_mismatch);
  }
  if (options.slack && !(*options.slack > 0 && std::isfinite(*options.slack))) {
    fail(ErrorKind::kValue, "{} is {}; it must be finite and more than 0", advice::given("--slack"), *options.slack);
  }
  if (options.computed_in && is_integral(*options.computed_in)) {
    fail(ErrorKind::kValue, "{} takes a floating dtype, not {}", advice::given("--computed-in"), *options.computed_in);
  }
}

struct Given {
  std::string_view option;
  bool is_given;
};

void refuse_both(Given first, Given second, std::string_view why) {
  if (!first.is_given || !second.is_given) return;
  fail(ErrorKind::kValue, "{} and {} {}", advice::given(first.option), advice::given(second.option), why);
}

void check_combinations(const CompareOptions& options) {
  const Given max_ulp{"--max-ulp", options.max_ulp.has_value()};
  const Given rounded{"--rounded", options.rounded};
  const Given noise{options.baseline ? "--baseline" : "--noise", options.noise || options.baseline};
  const Given max_rel_l2{"--max-rel-l2", options.max_rel_l2.has_value()};
  const Given tolerances{options.rtol ? "--rtol" : "--atol", options.rtol || options.atol};
  const Given exact{"--exact", options.exact};
  const Given criteria[] = {tolerances, exact, max_ulp, rounded, noise, max_rel_l2};
  for (size_t i = 0; i < std::size(criteria); ++i) {
    for (size_t j = 0; j < i; ++j) refuse_both(criteria[j], criteria[i], "are different criteria: choose one");
  }

  if (options.max_mismatch && options.max_mismatch_percent) {
    fail(ErrorKind::kValue, "give max_mismatch as a count or as a percentage, not both");
  }
  const Given max_mismatch{"--max-mismatch", options.max_mismatch || options.max_mismatch_percent};
  for (const Given whole : {noise, max_rel_l2}) {
    refuse_both(max_mismatch, whole, "cannot be combined: the first counts elements, the second judges whole tensors");
  }
  for (const Given steps : {max_ulp, rounded}) {
    refuse_both(steps, {"--computed-in", options.computed_in.has_value()},
                "cannot be combined: ulps are counted in the stored dtypes");
  }

  for (const Given other : {tolerances, exact, max_ulp, rounded, max_rel_l2, max_mismatch}) {
    refuse_both({"--slack", options.slack.has_value()}, other, "cannot be combined: a slack applies only to the noise");
  }
  if ((options.max_kl || options.min_top1_percent) && options.logits.empty()) {
    fail(ErrorKind::kValue, "{} needs {}, to say which tensors are logits",
         advice::given(options.max_kl ? "--max-kl" : "--min-top1"), advice::given("--logits"));
  }
}

// The glob with the most plain characters is the most specific. Of equals, the last counts.
std::optional<double> tolerance_for(const std::vector<GlobTolerance>& tolerances, std::span<const Name> names) {
  std::optional<double> chosen;
  ptrdiff_t most_plain = -1;
  for (const GlobTolerance& each : tolerances) {
    const auto plain = std::count_if(each.glob.begin(), each.glob.end(), [](char c) { return c != '*' && c != '?'; });
    if (plain < most_plain || !matches_any_name(each.glob, names)) continue;
    most_plain = plain;
    chosen = each.value;
  }
  return chosen;
}

void use_default(const CompareOptions& options, DType actual, DType expected, Rule& rule) {
  const std::optional<DType> coarser = coarser_float(rule.precision.value_or(actual), expected);
  rule.is_default = true;
  rule.criterion = usual_tolerance(coarser, options.equal_nan);
  if (is_exact(actual) || is_exact(expected) || options.max_mismatch || options.max_mismatch_percent) return;
  rule.criterion.kind = Criterion::Kind::kNoise;
  if (options.slack.value_or(1) < 1) rule.criterion.rtol = rule.criterion.atol = 0;
  rule.budget = std::make_shared<DefaultBudget>(*coarser, epsilon_of(expected) == epsilon_of(*rule.precision));
}

}  // namespace

double smallest_step_of(DType precision) {
  const FloatFormat format = float_format(precision);
  return std::ldexp(1.0, format.min_exponent - format.mantissa_bits);
}

Criterion usual_tolerance(std::optional<DType> coarser, bool equal_nan) {
  const auto of = [&](double rtol, double atol) {
    return Criterion{.rtol = rtol, .atol = atol, .equal_nan = equal_nan};
  };
  if (!coarser || is_exact(*coarser)) return of(0, 0);
  switch (*coarser) {
    case DType::kF64:
      return of(1e-7, 1e-7);
    case DType::kF32:
      return of(1.3e-6, 1e-5);
    case DType::kF16:
      return of(1e-3, 1e-5);
    case DType::kBF16:
      return of(1.6e-2, 1e-5);
    default:
      return of(epsilon_of(*coarser), smallest_step_of(*coarser));
  }
}

Scoring scoring_of(const Rule& rule, const CompareOptions& options) {
  return {*rule.budget, options.slack.value_or(1), rule.criterion};
}

void check_options(const CompareOptions& options) {
  check_ranges(options);
  check_combinations(options);
}

Rule rule_for(const CompareOptions& options, DType actual, DType expected, std::span<const Name> names) {
  Rule rule{.criterion = {.equal_nan = options.equal_nan}};
  if (!is_integral(actual)) rule.precision = coarser_float(actual, options.computed_in.value_or(actual));
  const auto matches = [&](const std::string& glob) { return matches_any_name(glob, names); };
  rule.is_logits = std::any_of(options.logits.begin(), options.logits.end(), matches);

  const std::optional<double> own_rtol = tolerance_for(options.rtol_for, names);
  const std::optional<double> own_atol = tolerance_for(options.atol_for, names);
  if (rule.is_logits && (options.max_kl || options.min_top1_percent)) {
    rule.criterion.kind = Criterion::Kind::kLogits;
  } else if (own_rtol || own_atol || options.rtol || options.atol || options.exact) {
    rule.criterion.rtol = std::fabs(own_rtol.value_or(options.rtol.value_or(0)));
    rule.criterion.atol = std::fabs(own_atol.value_or(options.atol.value_or(0)));
  } else if (options.max_ulp) {
    rule.criterion.kind = Criterion::Kind::kUlp;
    rule.criterion.max_ulp = *options.max_ulp;
  } else if (options.rounded) {
    rule.criterion.kind = Criterion::Kind::kRounded;
  } else if (options.max_rel_l2) {
    rule.criterion.kind = Criterion::Kind::kRelL2;
  } else if (options.noise || options.baseline) {
    if (is_exact(actual) || is_exact(expected)) return rule;
    rule.criterion.kind = Criterion::Kind::kNoise;
    rule.budget = std::make_shared<RoundingBudget>(*rule.precision);
  } else {
    use_default(options, actual, expected, rule);
  }
  return rule;
}

Rule rule_for(const CompareOptions& options, const TensorSource& actual, const TensorSource& expected,
              std::span<const Name> names) {
  Rule rule = rule_for(options, actual.dtype, expected.dtype, names);
  if (!rule.is_default && (rule.criterion.kind != Criterion::Kind::kNoise || options.baseline)) return rule;
  std::shared_ptr<const ErrorBudget> budget = EncodingBudget::of(options, actual, expected);
  if (!budget) return rule;
  if (options.max_mismatch || options.max_mismatch_percent) {
    fail(ErrorKind::kValue, "{} counts elements, but a tensor in {} is judged by its noise; give a tolerance too",
         advice::given("--max-mismatch"), (budget->traits().truth_is_actual ? expected : actual).encoding->name);
  }
  rule.criterion = {.kind = Criterion::Kind::kEncoding, .equal_nan = options.equal_nan};
  rule.budget = std::move(budget);
  return rule;
}

std::string use_baseline(const CompareOptions& options, DType baseline, DType expected, Rule& rule) {
  if (is_integral(baseline)) return fmt::format("it is {}", baseline);
  if (epsilon_of(baseline) < epsilon_of(expected) && epsilon_of(expected) >= epsilon_of(*rule.precision)) {
    return fmt::format("it is {}, and expected only {}: are the two swapped?", baseline, expected);
  }
  const DType computed_in = *coarser_float(baseline, options.computed_in.value_or(baseline));
  rule.budget = std::make_shared<BaselineBudget>(*rule.precision, computed_in);
  return "";
}

void use_replay(const CompareOptions& options, Rule& rule) {
  rule.budget = std::make_shared<ReplayBudget>(*rule.precision);
  // Engines spell a function differently, and 1 + erf(x) keeps only absolute digits where x is far below 0.
  if (is_low_precision(*rule.precision) || options.slack.value_or(1) < 1) return;
  rule.criterion = usual_tolerance(real_dtype(*rule.precision), options.equal_nan);
  rule.criterion.kind = Criterion::Kind::kNoise;
}

int64_t allowed_mismatches(const CompareOptions& options, int64_t elements) {
  if (!options.max_mismatch_percent) return options.max_mismatch.value_or(0);
  // 0.3% of 1000 is 3, although the double nearest to 0.3 lies just below it.
  return static_cast<int64_t>(
      std::min<long double>(*options.max_mismatch_percent * (1 + 0x1p-52L) * elements / 100, elements));
}

bool matches_any_name(const std::string& glob, std::span<const Name> names) {
  return std::any_of(names.begin(), names.end(), [&](const Name& name) { return matches_glob(glob, name); });
}

}  // namespace tolera
