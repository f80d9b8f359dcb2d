#include "compare/run/calibrated.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/budget/encoding_budget.h"
#include "compare/calibration/find_factors.h"
#include "compare/run/tensor.h"
#include "compare/run/weights.h"
#include "core/float_mode.h"
#include "core/layer_names.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera {
namespace {

// Rounding to nearest moves no value, and the mildest GPTQ several in a thousand.
constexpr double kLeastMoved = 2e-4;
constexpr double kLeastMovedValues = 16;
// So many weights are enough to tell how a file was written. It bounds the factors that are kept.
constexpr size_t kMostUndecided = 512;

bool has_values_to_compare(const Pair& pair) { return pair.has_both_sides() && !has_faulty_side(pair); }

// The rule of the first weight whose encoding may be calibrated.
std::optional<Rule> first_calibrated_rule(const Comparison& comparison) {
  for (size_t number = 0; number < comparison.pairs().size(); ++number) {
    const Pair& pair = comparison.pairs()[number];
    if (!has_values_to_compare(pair)) continue;
    if (!may_be_calibrated(pair.actual->encoding.get()) && !may_be_calibrated(pair.expected->encoding.get())) continue;
    Rule rule = comparison.inputs(number).rule;
    if (rule.criterion.kind == Criterion::Kind::kEncoding) return rule;
  }
  return {};
}

std::vector<std::vector<size_t>> blocks_of(const std::vector<Pair>& pairs) {
  std::vector<std::string> texts(pairs.size());
  std::ranges::transform(pairs, texts.begin(), &Pair::name);
  const std::vector<LayerName> names = layer_names_of(texts);
  std::map<std::pair<std::string_view, int64_t>, std::vector<size_t>> by_layer;
  for (size_t number = 0; number < pairs.size(); ++number) {
    const LayerName& name = names[number];
    if (!has_values_to_compare(pairs[number])) continue;
    // A number may also count the parts of a module, as in "fc1" and "fc2".
    const bool is_placed =
        name.is_in_layer() && (name.stack.empty() || name.stack.back() == '.' || name.stack.back() == '_');
    by_layer[is_placed ? std::pair<std::string_view, int64_t>(name.stack, *name.number)
                       : std::pair<std::string_view, int64_t>("", -1)]
        .push_back(number);
  }
  std::vector<std::vector<size_t>> blocks;
  blocks.reserve(by_layer.size());
  for (auto& [layer, numbers] : by_layer) blocks.push_back(std::move(numbers));
  return blocks;
}

// The limits for moved values are too wide to show one wrong column.
void fail_unrelated_columns(std::span<const int64_t> columns, TensorReport& report) {
  if (columns.empty()) return;
  const std::string others = columns.size() > 1 ? fmt::format(", and so are {} more", columns.size() - 1) : "";
  report.gates.push_back({"unrelated_columns", static_cast<double>(columns.size()), 0, false,
                          fmt::format("column {} is unrelated to the other side's{}", columns.front(), others)});
  report.ok = false;
  report.status = TensorReport::Status::kDifferent;
}

class SecondLook {
 public:
  SecondLook(const Comparison& comparison, const CompareOptions& options, const Progress& progress,
             std::span<TensorReport> compared, const std::function<void(TensorReport&)>& finish)
      : comparison_(comparison),
        options_(options),
        undiagnosed_(options),
        compared_(compared),
        finish_(finish),
        is_original_actual_(first_calibrated_rule(comparison).value().budget->traits().truth_is_actual) {
    undiagnosed_.diagnose = false;
    if (progress) chance_to_cancel_ = [&progress](int64_t /*elements*/) { progress(0); };
  }

  void add_block(std::span<const size_t> block) {
    const size_t first = cases_.size();
    if (!std::ranges::all_of(block, [&](size_t number) { return compared_[number].ok; })) add_cases(block);
    for_each_case(first, [&](Case& own) {
      if (own.finding.truth) judge(own, undiagnosed_);
    });
    for (const size_t number : block) vote(compared_[number]);
    if (cases_.size() > kMostUndecided) decide();
  }

  void decide() {
    for_each_case(0, [&](Case& own) {
      const TensorReport& report = compared_[own.number];
      const auto votes = votes_.find(encoding_in(report));
      const bool is_calibrated = votes != votes_.end() && votes->second > 0 && !own.finding.has_loose_factors;
      own.has_moved_values = !report.ok && is_calibrated;
      if (!report.ok) judge(own, options_);
    });
    // A norm may be anything that its readers make up for, so it must have one that does.
    for (const Case& own : cases_) {
      const auto passes = [&](size_t reader) { return compared_[reader].ok; };
      if (!own.finding.readers.empty() && std::ranges::none_of(own.finding.readers, passes))
        judge({own.number}, options_);
    }
    cases_.clear();
  }

 private:
  struct Case {
    size_t number;
    calibration::Finding finding{};  // its readers are numbers of pairs
    bool has_moved_values = false;
  };

  void add_cases(std::span<const size_t> block) {
    std::vector<calibration::Member> members;
    std::vector<size_t> numbers;
    for (const size_t number : block) {
      PairInputs inputs = comparison_.inputs(number);
      if (is_original_actual_) std::swap(inputs.actual, inputs.expected);
      if (inputs.rule.budget && !inputs.reference && inputs.actual.shape == inputs.expected.shape) {
        members.push_back({std::move(inputs.actual), std::move(inputs.expected), compared_[number].ok});
        numbers.push_back(number);
      } else if (!compared_[number].ok) {
        cases_.push_back({number});
      }
    }
    std::vector<calibration::Finding> findings = calibration::find_factors(members, chance_to_cancel_);
    for (size_t i = 0; i < members.size(); ++i) {
      for (size_t& reader : findings[i].readers) reader = numbers[reader];
      if (findings[i].truth || !members[i].has_passed) cases_.push_back({numbers[i], std::move(findings[i])});
    }
  }

  void for_each_case(size_t first, const std::function<void(Case&)>& work) {
    std::vector<int64_t> elements;
    for (const Case& own : std::span(cases_).subspan(first)) {
      elements.push_back(compared_[own.number].elements);
    }
    cpu::for_each_tensor(elements, [&](size_t i) { work(cases_[first + i]); });
  }

  std::string encoding_in(const TensorReport& report) const {
    const std::optional<TensorReport::Side>& side = is_original_actual_ ? report.expected : report.actual;
    return side ? side->encoding.value_or("") : "";
  }

  // Calibration moves the values of most weights, and a fault those of a few.
  void vote(const TensorReport& report) {
    const auto moved = std::ranges::find(report.gates, "moved", &Gate::name);
    if (moved == report.gates.end() || encoding_in(report).empty()) return;
    votes_[encoding_in(report)] +=
        moved->value > std::max(kLeastMoved, kLeastMovedValues / static_cast<double>(report.elements)) ? 1 : -1;
  }

  void judge(const Case& own, const CompareOptions& options) {
    PairInputs inputs = comparison_.inputs(own.number);
    TensorSource& original = is_original_actual_ ? inputs.actual : inputs.expected;
    const DType stored = original.dtype, calibrated = (is_original_actual_ ? inputs.expected : inputs.actual).dtype;
    const calibration::Finding& finding = own.finding;
    if (finding.truth) original = *finding.truth;
    if (finding.noise > 0 || own.has_moved_values) {
      const Calibration known{own.has_moved_values, finding.noise, smallest_step_of(calibrated)};
      if (std::shared_ptr<const ErrorBudget> budget =
              EncodingBudget::of(options, inputs.actual, inputs.expected, known)) {
        inputs.rule.criterion = {.kind = Criterion::Kind::kEncoding, .equal_nan = options.equal_nan};
        inputs.rule.budget = std::move(budget);
      }
    } else if (finding.truth) {
      inputs.rule = rule_for(options, inputs.actual, inputs.expected);
    }
    TensorReport& report = compared_[own.number] = compare_tensor(inputs, options, chance_to_cancel_);
    (is_original_actual_ ? report.actual : report.expected)->dtype = stored;
    if (!finding.text.empty() && (finding.truth || !report.ok)) {
      report.caveats.push_back({finding.truth ? "rescaled" : "not_undone", finding.text, report.name, true});
    }
    if (own.has_moved_values) {
      report.caveats.push_back({"moved",
                                "its limits allow for values that calibration has moved off their nearest levels",
                                report.name, true});
      if (report.ok) fail_unrelated_columns(finding.unrelated_columns, report);
    }
    if (finish_) finish_(report);
  }

  const Comparison& comparison_;
  const CompareOptions& options_;
  CompareOptions undiagnosed_;
  std::span<TensorReport> compared_;
  const std::function<void(TensorReport&)>& finish_;
  bool is_original_actual_;
  Progress chance_to_cancel_;
  std::vector<Case> cases_;
  std::map<std::string, int64_t> votes_;  // by encoding: the weights with moved values, less those without
};

}  // namespace

bool may_be_calibrated(const Comparison& comparison) { return first_calibrated_rule(comparison).has_value(); }

void judge_as_calibrated(const Comparison& comparison, const CompareOptions& options, const Progress& progress,
                         std::span<TensorReport> compared, const std::function<void(TensorReport&)>& finish) {
  if (std::ranges::all_of(compared, &TensorReport::ok)) return;
  const IeeeFloatMode ieee;
  SecondLook look(comparison, options, progress, compared, finish);
  for (const std::vector<size_t>& block : blocks_of(comparison.pairs())) look.add_block(block);
  look.decide();
}

}  // namespace tolera
