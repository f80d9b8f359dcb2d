#include "compare/run/other_tensor.h"

#include <algorithm>
#include <map>
#include <set>

#include "compare/budget/encoding_budget.h"
#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/match/neighbours.h"
#include "compare/match/sampling.h"
#include "compare/run/tensor.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "core/text.h"
#include "cpu/schedule.h"
#include "tolera/error.h"

namespace tolera {
namespace {

constexpr int64_t kSampledValues = 64;
// Tensors of fewer values, such as biases of zeros, agree by design.
constexpr int64_t kLeastDistinct = 4;
// This keeps the cost linear however alike the tensors are.
constexpr size_t kMostTrials = 2;
// The noise of a few values is up to twice that of all.
constexpr double kMostGap = 2 * diagnosis::kMostNoise;
// Heavy tails add as much again to that of an encoding.
constexpr double kMostGapInRoundings = 3;
// So that a coarse encoding does not make any two tensors twins.
constexpr int64_t kLeastEncoded = 64;

struct Entry {
  size_t number;  // of its pair
  bool is_actual;
  TensorSource source;
  bool is_seeking;
  std::optional<Fingerprint> fingerprint{};  // none if it tells nothing
};

void take_fingerprint(Entry& entry) {
  std::vector<float> values = sampled_values(*entry.source.open(entry.source.shape), kSampledValues);
  if (std::ssize(std::set(values.begin(), values.end())) < kLeastDistinct) return;
  entry.fingerprint.emplace(std::move(values), relative_rounding(entry.source));
}

// Those of the other side first, then the nearest.
std::vector<const Entry*> likely_twins(const Entry& own, const std::vector<Entry>& entries, const NeighbourIndex& index,
                                       bool is_paired) {
  std::vector<std::tuple<bool, double, const Entry*>> near;
  for (const size_t i : index.candidates(own.fingerprint->values)) {
    const Entry& other = entries[i];
    const bool is_own_side = other.is_actual == own.is_actual;
    if (other.number == own.number || (is_own_side && is_paired)) continue;
    const double gap = distance(*own.fingerprint, *other.fingerprint);
    const double rounding = rounding_between(*own.fingerprint, *other.fingerprint);
    if (gap <= std::max(kMostGap * own.fingerprint->size, kMostGapInRoundings * rounding)) {
      near.emplace_back(is_own_side, gap, &other);
    }
  }
  std::ranges::sort(near);
  std::vector<const Entry*> twins;
  for (size_t i = 0; i < std::min(near.size(), kMostTrials); ++i) twins.push_back(std::get<2>(near[i]));
  return twins;
}

class TwinSearch {
 public:
  TwinSearch(const Comparison& comparison, const CompareOptions& options, const Progress& progress, Report& report)
      : comparison_(comparison), options_(options), report_(report) {
    if (progress) chance_to_cancel_ = [&progress](int64_t /*elements*/) { progress(0); };
  }

  void run() {
    std::map<std::vector<int64_t>, std::vector<Entry>> by_shape;
    for (size_t number = 0; number < report_.tensors.size(); ++number) {
      for (Entry& entry : entries_of(number)) {
        const Dims& shape = entry.source.shape;
        if (!entry.source.open || element_count(shape) < kLeastDistinct) continue;
        by_shape[std::vector(shape.begin(), shape.end())].push_back(std::move(entry));
      }
    }
    for (auto& [shape, entries] : by_shape) {
      const bool is_sought = std::ranges::any_of(entries, &Entry::is_seeking);
      if (is_sought && entries.front().number != entries.back().number) search(entries);
    }
  }

 private:
  std::vector<Entry> entries_of(size_t number) const {
    const TensorReport& tensor = report_.tensors[number];
    const bool is_unexplained = !tensor.ok && !diagnosis::has_cause(tensor.diagnosis);
    const Pair& pair = comparison_.pairs()[number];
    if (!comparison_.has_both_sides(number)) {
      return {{number, pair.actual != nullptr, pair.actual != nullptr ? *pair.actual : *pair.expected, is_unexplained}};
    }
    const PairInputs inputs = comparison_.inputs(number);
    return {{number, true, inputs.actual, is_unexplained}, {number, false, inputs.expected, false}};
  }

  // An unpaired tensor is read for this pattern alone, so one that cannot be read must not end the run.
  template <class Work>
  void each_readable(size_t count, int64_t elements, const Work& work) const {
    cpu::for_each_tensor(std::vector<int64_t>(count, elements), [&](size_t i) {
      const IeeeFloatMode ieee;
      if (chance_to_cancel_) chance_to_cancel_(0);
      try {
        work(i);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::kFile) throw;
      }
    });
  }

  void search(std::vector<Entry>& entries) {
    const int64_t elements = element_count(entries.front().source.shape);
    each_readable(entries.size(), elements, [&](size_t i) { take_fingerprint(entries[i]); });
    std::erase_if(entries, [](const Entry& entry) { return !entry.fingerprint; });
    const NeighbourIndex index(
        entries.size(), [&](size_t i) { return std::span(entries[i].fingerprint->values); },
        std::ranges::count_if(entries, &Entry::is_seeking));
    each_readable(entries.size(), elements, [&](size_t i) {
      const Entry& own = entries[i];
      if (!own.is_seeking) return;
      for (const Entry* twin : likely_twins(own, entries, index, comparison_.has_both_sides(own.number))) {
        if (confirm(own, *twin)) return;
      }
    });
  }

  // If they agree, how to end the message.
  std::optional<std::string_view> agreement_of(const Entry& own, const Entry& twin) const {
    const CompareOptions unchosen{.equal_nan = options_.equal_nan, .diagnose = false};
    if (EncodingBudget::of(unchosen, own.source, twin.source)) {
      const bool agrees = element_count(own.source.shape) >= kLeastEncoded && !agrees_with_partner(own, unchosen) &&
                          compare_tensor(own.source, twin.source, unchosen, chance_to_cancel_).ok;
      return agrees ? std::optional<std::string_view>(", apart from the error of the encoding") : std::nullopt;
    }
    const Dims& shape = own.source.shape;
    const bool is_paired = comparison_.has_both_sides(own.number);
    const std::unique_ptr<TensorReader> values = own.source.open(shape);
    const std::unique_ptr<TensorReader> twins = twin.source.open(shape);
    // The twin must be far nearer than the partner.
    std::unique_ptr<TensorReader> partner;
    if (is_paired) {
      const TensorSource expected = comparison_.inputs(own.number).expected;
      if (expected.shape == shape) partner = expected.open(shape);
    }
    // Not the user's tolerance: under a wide one, the outputs of neighbouring layers would be each other.
    const TensorReport unseen{.criterion = {.equal_nan = options_.equal_nan}};
    const diagnosis::Failure failure{*twins, *values, unseen, chance_to_cancel_};
    const diagnosis::DegreesOfFreedom freedom{.rival_guesses = static_cast<double>(report_.tensors.size())};
    const auto outcome = diagnosis::MoveTrial(failure).confirm({*twins, *values, partner.get()}, {}, freedom);
    return outcome ? std::optional(outcome->proviso) : std::nullopt;
  }

  // As when it has failed only under a criterion that is too strict for its encoding.
  bool agrees_with_partner(const Entry& own, const CompareOptions& options) const {
    if (!comparison_.has_both_sides(own.number) ||
        report_.tensors[own.number].criterion.kind == Criterion::Kind::kEncoding)
      return false;
    return compare_tensor(own.source, *comparison_.pairs()[own.number].expected, options, chance_to_cancel_).ok;
  }

  // In a replay, a later module that passes may only have handed on the faulty values, as a dropout does.
  bool is_handed_on(const Entry& own, const Entry& twin) const {
    if (!comparison_.is_replay() || !comparison_.has_both_sides(own.number)) return false;
    const std::vector<Pair>& pairs = comparison_.pairs();
    return report_.tensors[twin.number].ok && pairs[twin.number].expected > pairs[own.number].expected;
  }

  bool confirm(const Entry& own, const Entry& twin) {
    const bool is_paired = comparison_.has_both_sides(own.number);
    const bool is_a_copy = !is_paired && (comparison_.has_both_sides(twin.number) || twin.is_actual == own.is_actual);
    // Tables of indices, such as positions or the groups of a quantiser, are equal from layer to layer by design.
    const bool is_table = is_integral(own.source.dtype) && size_of(own.source.dtype) > 1;
    if (is_handed_on(own, twin) || (is_a_copy && is_table)) return false;
    const std::optional<std::string_view> proviso = agreement_of(own, twin);
    if (!proviso) return false;

    TensorReport& tensor = report_.tensors[own.number];
    const TensorReport& other = report_.tensors[twin.number];
    const std::string name = twin.is_actual ? other.name : other.partner.value_or(other.name);
    const char* guess = is_paired ? " (swapped names, or a wrong index of a layer?)" : " (another name for it?)";
    // Equal vectors are as likely to be computed tables, such as RoPE's frequencies.
    if (is_a_copy) guess = long_axes(own.source.shape).size() > 1 ? " (tied weights?)" : "";
    tensor.diagnosis.patterns = {{.kind = "other_tensor",
                                  .text = fmt::format("it agrees with '{}' of {}{}{}", name,
                                                      twin.is_actual ? "actual" : "expected", *proviso, guess),
                                  .name = name}};
    return true;
  }

  const Comparison& comparison_;
  const CompareOptions& options_;
  Report& report_;
  Progress chance_to_cancel_;
};

}  // namespace

void find_other_tensors(const Comparison& comparison, const CompareOptions& options, const Progress& progress,
                        Report& report) {
  if (!report.ok && report.tensors.size() > 1) TwinSearch(comparison, options, progress, report).run();
}

}  // namespace tolera
