#include "compare/run/comparison.h"

#include <algorithm>

#include "compare/derive/raw_data.h"
#include "compare/run/departures.h"
#include "compare/run/first_jump.h"
#include "compare/run/hints.h"
#include "compare/run/other_contents.h"
#include "compare/run/weights.h"
#include "compare/verdict/caveats.h"
#include "core/advice.h"
#include "core/encoding.h"
#include "core/fail.h"

namespace tolera {
namespace {

std::vector<std::string> union_of(std::vector<std::string> a, const std::vector<std::string>& b) {
  a.insert(a.end(), b.begin(), b.end());
  std::sort(a.begin(), a.end());
  a.erase(std::unique(a.begin(), a.end()), a.end());
  return a;
}

std::vector<Name> names_of(const Pair& pair) {
  std::vector<Name> names{{pair.name}};
  if (pair.partner) names.push_back({*pair.partner});
  for (const TensorSource* side : {pair.actual, pair.expected}) {
    if (side != nullptr) names.push_back(name_of(*side));
  }
  return names;
}

void record_pairing(const Pair& pair, TensorReport& tensor) {
  tensor.partner = pair.partner;
  if (!pair.layout.empty()) {
    tensor.layout = pair.layout.text();
    if (tensor.actual && !pair.actual->shapeless) tensor.actual->shape = pair.actual->shape;
    if (tensor.expected) tensor.expected->shape = pair.expected->shape;
    if (tensor.expected && pair.expected->encoding) tensor.expected->encoding = pair.expected->encoding->name;
  }
  if (!pair.derivation.empty()) tensor.layout = pair.derivation;
  if (!tensor.ok && !pair.explanation.empty()) tensor.departure = pair.explanation;
  if (pair.departure.empty()) return;
  tensor.departure = pair.departure;
  tensor.ok = false;
  if (tensor.status == TensorReport::Status::kClose) tensor.status = TensorReport::Status::kDifferent;
}

}  // namespace

Comparison::Comparison(const TensorSet& actual, const TensorSet& expected, const FurtherSets& further,
                       const CompareOptions& options, const PairingOptions& pairing_options,
                       const std::function<void(const DecodedSets&)>& on_decoded)
    : decoded_(decode_sides(actual, expected, further.baseline, pairing_options)),
      actual_(decoded_.actual ? *decoded_.actual : actual),
      expected_(decoded_.expected ? *decoded_.expected : expected),
      further_(further),
      options_(options),
      pairing_options_(pairing_options) {
  check_options(options);
  settings_ = compare_settings(actual, expected, options, pairing_options);
  if (on_decoded) on_decoded(decoded_);
  pairing_ = pair_tensors(actual_, expected_, pairing_options, further.map, settings_.used_globs);
  sequence_ = sequence_of(pairs(), actual_, expected_);
  for (size_t number = 0; number < pairs().size(); ++number) paired_ += has_both_sides(number) ? 1 : 0;
  check_globs();
  if (further.baseline) pair_references(decoded_.baseline ? *decoded_.baseline : *further.baseline);
  if (further.mask) load_mask();
}

bool Comparison::has_both_sides(size_t number) const { return pairs().at(number).has_both_sides(); }

void Comparison::check_globs() {
  const auto matches_none = [&](const std::string& glob) {
    return std::none_of(pairs().begin(), pairs().end(), [&](const Pair& pair) {
      return pair.actual != nullptr && pair.expected != nullptr && matches_any_name(glob, names_of(pair));
    });
  };
  for (const std::string& glob : options_.logits) {
    if (matches_none(glob)) fail(ErrorKind::kValue, "{} matches no tensor", advice::with_text("--logits", glob));
  }
  const auto check = [&](std::string_view option, const std::vector<GlobTolerance>& tolerances) {
    for (const GlobTolerance& each : tolerances) {
      if (matches_none(each.glob) && std::ranges::count(settings_.used_globs, each.glob) == 0)
        add_hint(fmt::format("the glob '{}' of {} matches no tensor", each.glob, advice::name(option)));
    }
  };
  check("--rtol", options_.rtol_for);
  check("--atol", options_.atol_for);
}

void Comparison::pair_references(const TensorSet& references) {
  try {
    references_ = pair_baselines(references, expected_, pairs(), pairing_options_);
  } catch (const Error& error) {
    fail(error.kind(), "with {} as the actual side: {}", advice::name("--baseline"), error.what());
  }
}

void Comparison::load_mask() {
  const std::vector<TensorSource>& tensors = further_.mask->tensors;
  if (tensors.size() != 1) {
    fail(ErrorKind::kValue, "{} must be one tensor, not {}; choose one of a file as FILE:NAME", advice::name("--mask"),
         tensors.size());
  }
  mask_.emplace(tensors.front());
  std::optional<Dims> some_shape;
  for (size_t number = 0; number < pairs().size(); ++number) {
    if (!has_both_sides(number)) continue;
    const PairInputs own = inputs(number);
    if (own.mask != nullptr) most_axes_under_mask_ = std::max(most_axes_under_mask_, own.expected.shape.size());
    if (!some_shape) some_shape = own.expected.shape;
  }
  if (most_axes_under_mask_ >= 0) return;
  fail(ErrorKind::kValue, "{} has the shape {}, which fits the leading axes of no tensor; the first has {}",
       advice::name("--mask"), mask_->shape(), *some_shape);
}

PairInputs Comparison::inputs(size_t number) const {
  const Pair& pair = pairs().at(number);
  if (!has_both_sides(number)) fail(ErrorKind::kValue, "'{}' is on one side only", pair.name);
  auto [actual, expected] = in_one_layout(pair);
  actual.name = expected.name = pair.name;
  PairInputs inputs{.actual = shaped_like(actual, expected),
                    .expected = shaped_like(expected, actual),
                    .rule = rule_for(options_, *pair.actual, *pair.expected, names_of(pair)),
                    .is_one_of_many = paired_ > 1,
                    .actual_took_shape = pair.actual->shapeless && !pair.expected->shapeless,
                    .expected_took_shape = pair.expected->shapeless && !pair.actual->shapeless};
  check_logits(inputs);
  if (mask_) add_mask(*mask_, most_axes_under_mask_, inputs);
  if (further_.baseline) add_baseline(references_[number], options_, inputs);
  return inputs;
}

std::optional<std::string> Comparison::baseline_of(size_t number) const {
  return inputs(number).reference ? std::optional(references_[number]->name) : std::nullopt;
}

TensorReport Comparison::unpaired_report(const Pair& pair) const {
  const TensorSource& tensor = pair.actual ? *pair.actual : *pair.expected;
  const Rule rule = rule_for(options_, tensor.dtype, tensor.dtype, names_of(pair));
  TensorReport report{.name = pair.name,
                      .status = pair.actual ? TensorReport::Status::kOnlyActual : TensorReport::Status::kOnlyExpected,
                      .ok = pairing_options_.allow_missing,
                      .criterion = rule.criterion};
  (pair.actual ? report.actual : report.expected) = side_of(tensor);
  return report;
}

Report Comparison::report(std::vector<TensorReport> compared) const {
  actual_.check_unchanged();
  expected_.check_unchanged();
  if (further_.baseline) further_.baseline->check_unchanged();
  if (further_.mask) further_.mask->check_unchanged();

  Report report{.passed_over = union_of(actual_.passed_over, expected_.passed_over),
                .hints = pairing_.hints,
                .skipped = pairing_.skipped,
                .tensors = std::move(compared),
                .order = sequence_.order,
                .rules = pairing_.rules,
                .settings = settings_.settings};
  std::erase_if(report.passed_over, [&](const std::string& path) { return settings_.compared_files.contains(path); });
  report.ok = report.settings.empty();
  report.hints.insert(report.hints.end(), settings_.hints.begin(), settings_.hints.end());
  for (size_t number = 0; number < pairs().size(); ++number) {
    if (!has_both_sides(number)) report.tensors[number] = unpaired_report(pairs()[number]);
    record_pairing(pairs()[number], report.tensors[number]);
    record_fault(pairs()[number], report.tensors[number]);
  }
  fail_departures(report.tensors, sequence_.flat(), options_.slack.value_or(1));
  report.first_jump = find_first_jump(report.tensors, sequence_);
  add_hints_on_options(options_, pairing_options_, pairs(), further_.is_replay, report);

  if (!pairs().empty()) report.caveats = add_caveats_of_run(report.tensors, options_.computed_in);
  report.caveats.insert(report.caveats.end(), pairing_.caveats.begin(), pairing_.caveats.end());
  report.caveats.insert(report.caveats.end(), settings_.caveats.begin(), settings_.caveats.end());
  for (Caveat& caveat : caveats_beside_tensors(actual_, expected_, pairing_options_, settings_.compared_files)) {
    report.caveats.push_back(std::move(caveat));
  }
  for (const TensorReport& tensor : report.tensors) {
    std::ranges::remove_copy_if(tensor.caveats, std::back_inserter(report.caveats), &Caveat::is_warning);
    report.ok &= tensor.ok;
  }
  report.ok &= !actual_.is_incomplete && !expected_.is_incomplete;
  report.ok &= !options_.strict || report.caveats.empty();
  return report;
}

}  // namespace tolera
