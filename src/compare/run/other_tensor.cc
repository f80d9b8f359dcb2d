#include "compare/run/other_tensor.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/diagnosis/claims.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/run/tensor.h"
#include "compare/views/schedule.h"
#include "core/dtypes.h"
#include "core/float_mode.h"
#include "core/layout.h"
#include "core/text.h"
#include "tolera/error.h"

namespace tolera {
namespace {

// A fingerprint is a few short stretches, the same ones in each tensor of a shape.
constexpr int64_t kStretches = 4;
constexpr int64_t kStretchElements = 16;
// Tensors of fewer values, such as biases of zeros, agree by design.
constexpr int64_t kLeastDistinct = 4;
// These keep the cost linear however alike the tensors are.
constexpr int64_t kMostNeighbours = 256;
constexpr size_t kMostTrials = 2;
// The noise of a few values is up to twice that of all.
constexpr double kMostGap = 2 * diagnosis::kMostNoise;
// Heavy tails add as much again to that of an encoding.
constexpr double kMostGapInTypicalErrors = 4;
// So that a coarse encoding does not make any two tensors twins.
constexpr int64_t kLeastEncoded = 64;

struct Entry {
  size_t number;  // of its pair
  bool is_actual;
  TensorSource source;
  bool is_seeking;
  std::vector<double> print{};  // empty if it tells nothing
  double key = 0;               // two prints are at least as far apart as their keys
};

void take_print(Entry& entry) {
  const Dims& shape = entry.source.shape;
  const Dims strides = dense_strides(shape);
  const Tiling tiles(shape, choose_tile(shape, {&strides, 1}, kStretchElements));
  const std::unique_ptr<TensorReader> reader = entry.source.open(shape);
  const int64_t count = std::min(tiles.count(), kStretches);
  std::vector<double> print;
  for (int64_t i = 0; i < count; ++i) {
    const Box box = tiles.at(tiles.count() * (2 * i + 1) / (2 * count));
    for (const double value : values_in(*reader, box, is_complex(entry.source.dtype))) {
      print.push_back(std::isfinite(value) ? value : 0);
    }
  }
  std::vector<double> sorted = print;
  std::sort(sorted.begin(), sorted.end());
  if (std::unique(sorted.begin(), sorted.end()) - sorted.begin() < kLeastDistinct) return;
  for (const double value : print) entry.key = value / std::sqrt(print.size()) - entry.key;
  if (std::isfinite(entry.key)) entry.print = std::move(print);
}

// Squared; it may stop counting above `bound`.
double distance(const Entry& a, const Entry& b, double bound) {
  if (a.print.size() != b.print.size()) return INFINITY;
  double squares = 0;
  for (size_t i = 0; i < a.print.size() && squares <= bound; ++i) squares += std::pow(a.print[i] - b.print[i], 2);
  return squares;
}

double most_gap_of(const TensorSource& tensor) {
  return std::max(kMostGap, tensor.encoding != nullptr ? kMostGapInTypicalErrors * tensor.encoding->typical_error : 0);
}

// Those of the other side first, then the nearest. `group` is sorted by key.
std::vector<const Entry*> likely_twins(const std::vector<Entry*>& group, int64_t position, bool is_paired) {
  const Entry& own = *group[position];
  double size = 0;
  for (const double value : own.print) size += value * value;
  std::vector<std::tuple<bool, double, int64_t>> near;
  const int64_t end = std::min(position + kMostNeighbours + 1, std::ssize(group));
  for (int64_t i = std::max<int64_t>(position - kMostNeighbours, 0); i < end; ++i) {
    const Entry& other = *group[i];
    const bool is_own_side = other.is_actual == own.is_actual;
    if (other.number == own.number || (is_own_side && is_paired)) continue;
    const double bound = size * std::pow(std::max(most_gap_of(own.source), most_gap_of(other.source)), 2);
    const double gap = distance(own, other, bound);
    if (gap <= bound) near.emplace_back(is_own_side, gap, i);
  }
  std::sort(near.begin(), near.end());
  std::vector<const Entry*> twins;
  for (size_t i = 0; i < std::min(near.size(), kMostTrials); ++i) twins.push_back(group[std::get<2>(near[i])]);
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
      const bool is_sought =
          std::any_of(entries.begin(), entries.end(), [](const Entry& own) { return own.is_seeking; });
      if (is_sought && entries.front().number != entries.back().number) search(entries);
    }
  }

 private:
  std::vector<Entry> entries_of(size_t number) const {
    const TensorReport& tensor = report_.tensors[number];
    const bool is_unexplained = !tensor.ok && !tensor.passes_as_noise && !diagnosis::has_cause(tensor.diagnosis);
    const Pair& pair = comparison_.pairs()[number];
    if (!comparison_.has_both_sides(number)) {
      return {{number, pair.actual != nullptr, pair.actual != nullptr ? *pair.actual : *pair.expected, is_unexplained}};
    }
    const Subject subject = comparison_.subject(number);
    return {{number, true, subject.actual, is_unexplained}, {number, false, subject.expected, false}};
  }

  // An unpaired tensor is read for this pattern alone, so one that cannot be read must not end the run.
  template <class Work>
  void each_readable(size_t count, int64_t elements, const Work& work) const {
    for_each_tensor(std::vector<int64_t>(count, elements), [&](size_t i) {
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
    each_readable(entries.size(), elements, [&](size_t i) { take_print(entries[i]); });
    std::vector<Entry*> group;
    for (Entry& entry : entries) {
      if (!entry.print.empty()) group.push_back(&entry);
    }
    std::stable_sort(group.begin(), group.end(), [](const Entry* a, const Entry* b) { return a->key < b->key; });
    each_readable(group.size(), elements, [&](size_t i) {
      const Entry& own = *group[i];
      if (!own.is_seeking) return;
      for (const Entry* twin : likely_twins(group, static_cast<int64_t>(i), comparison_.has_both_sides(own.number))) {
        if (confirm(own, *twin)) return;
      }
    });
  }

  // If they agree, how to end the message.
  std::optional<std::string_view> agreement_of(const Entry& own, const Entry& twin) const {
    const CompareOptions unchosen{.equal_nan = options_.equal_nan, .diagnose = false};
    if (encoding_rule_for(unchosen, own.source, twin.source)) {
      const bool agrees = element_count(own.source.shape) >= kLeastEncoded && !agrees_with_partner(own, unchosen) &&
                          compare_tensor(own.source, twin.source, unchosen, chance_to_cancel_).ok;
      return agrees ? std::optional<std::string_view>(", but for the encoding") : std::nullopt;
    }
    const Dims& shape = own.source.shape;
    const bool is_paired = comparison_.has_both_sides(own.number);
    const std::unique_ptr<TensorReader> values = own.source.open(shape);
    const std::unique_ptr<TensorReader> twins = twin.source.open(shape);
    // The twin must be far nearer than the partner.
    std::unique_ptr<TensorReader> partner;
    if (is_paired) {
      const TensorSource expected = comparison_.subject(own.number).expected;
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
    if (!comparison_.has_both_sides(own.number) || report_.tensors[own.number].judge == Judge::kEncoding) return false;
    return compare_tensor(own.source, *comparison_.pairs()[own.number].expected, options, chance_to_cancel_).ok;
  }

  // In a replay, a later module that passes may only have handed on the faulty values, as a dropout does.
  bool is_handed_on(const Entry& own, const Entry& twin) const {
    if (!comparison_.is_replay() || !comparison_.has_both_sides(own.number)) return false;
    const std::vector<Pair>& pairs = comparison_.pairs();
    return report_.tensors[twin.number].ok && pairs[twin.number].expected > pairs[own.number].expected;
  }

  bool confirm(const Entry& own, const Entry& twin) {
    if (is_handed_on(own, twin)) return false;
    const std::optional<std::string_view> proviso = agreement_of(own, twin);
    if (!proviso) return false;

    TensorReport& tensor = report_.tensors[own.number];
    const bool is_paired = comparison_.has_both_sides(own.number);
    const TensorReport& other = report_.tensors[twin.number];
    const std::string name = twin.is_actual ? other.name : other.partner.value_or(other.name);
    const char* usual_cause = "swapped names, or a wrong index of a layer";
    if (!is_paired)
      usual_cause = comparison_.has_both_sides(twin.number) || twin.is_actual == own.is_actual ? "tied weights"
                                                                                               : "another name for it";
    tensor.diagnosis.patterns = {{.kind = "other_tensor",
                                  .text = fmt::format("it agrees with '{}' of {}{} ({}?)", name,
                                                      twin.is_actual ? "actual" : "expected", *proviso, usual_cause),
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
