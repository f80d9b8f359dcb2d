#include "compare/run/first_pass.h"

#include <algorithm>
#include <atomic>

#include "compare/verdict/quick_pass.h"
#include "compare/verdict/usual_tolerance.h"
#include "core/layout.h"
#include "cuda/comparison/tally.h"

namespace tolera {
namespace {

bool is_on_gpu(const PairInputs& inputs) {
  return inputs.actual.on_gpu && inputs.expected.on_gpu && inputs.mask == nullptr;
}

tally::Tally tally_by(const Criterion& criterion, const PairReaders& readers, tally::Detail detail,
                      const std::optional<Placement>& part = {}, const MayPassClearly& may_pass = {}) {
  const auto actual = readers.mask != nullptr ? zeroed_by(*readers.mask, readers.actual) : nullptr;
  const auto expected = readers.mask != nullptr ? zeroed_by(*readers.mask, readers.expected) : nullptr;
  return tally_pair(actual ? *actual : readers.actual, expected ? *expected : readers.expected, criterion,
                    readers.progress, detail, part, may_pass);
}

tally::Tally tally_by(const Criterion& criterion, OpenPair& open, const Progress& progress, tally::Detail detail,
                      const MayPassClearly& may_pass = {}) {
  if (is_on_gpu(open.inputs())) {
    tally::Tally tally = cuda::tally_pair(*open.inputs().actual.on_gpu, *open.inputs().expected.on_gpu, criterion);
    if (progress) progress(tally.elements);
    return tally;
  }
  PairReaders readers = open.readers();
  readers.progress = progress;
  return tally_by(criterion, readers, detail, {}, may_pass);
}

// A baseline that passes too is as good as rounding, so it changes no verdict and earns no caveat.
std::optional<tally::Tally> quick_pass_of(OpenPair& open, const CompareOptions& options) {
  const PairInputs& inputs = open.inputs();
  const bool has_like_baseline = inputs.reference && inputs.reference->dtype == inputs.actual.dtype;
  if (!has_quick_pass(inputs.rule, options) || (options.baseline && !has_like_baseline)) return {};
  if (element_count(inputs.expected.shape) == 0) return {};
  const PairReaders readers = open.readers();
  const auto pass = [&](const TensorSource& run, const TensorReader& reader) {
    const PairReaders own{.actual = reader, .expected = readers.expected, .progress = readers.progress};
    return run.on_gpu && inputs.expected.on_gpu ? quick_pass(*run.on_gpu, *inputs.expected.on_gpu, own, inputs.rule)
                                                : quick_pass(own, inputs.rule);
  };
  std::optional<tally::Tally> passed = pass(inputs.actual, readers.actual);
  if (passed && options.baseline && !pass(*inputs.reference, *readers.reference)) return {};
  return passed;
}

}  // namespace

tally::Tally first_pass(const PairReaders& readers, const Rule& rule, const CompareOptions& options,
                        const std::optional<Placement>& part) {
  if (rule.budget) return score_pair(readers, scoring_of(rule, options), part);
  return tally_by(rule.of_elements(), readers, tally::Detail::kFigures, part);
}

// Most passes are clear from the figures, which take one quick read and can stay on a GPU.
tally::Tally first_pass_of(OpenPair& open, const CompareOptions& options, const Progress& progress,
                           tally::Detail detail) {
  const Rule& rule = open.inputs().rule;
  if (!rule.budget) return tally_by(rule.of_elements(), open, progress, detail);
  if (detail == tally::Detail::kVerdict) {
    if (std::optional<tally::Tally> passed = quick_pass_of(open, options)) return *std::move(passed);
  }
  std::atomic<int64_t> counted = 0;
  if (rule.criterion.has_usual_tolerance()) {
    const auto count = [&](int64_t elements) { counted += elements, progress(elements); };
    tally::Tally tally =
        tally_by(criterion_of_clear_pass(rule), open, progress ? count : Progress(), tally::Detail::kFigures,
                 [&](const tally::Tally& part) { return may_pass_clearly(part, rule); });
    if (is_clear_pass(tally, rule) || (is_on_gpu(open.inputs()) && atol_for_size(tally, rule))) return tally;
  }
  const auto count_beyond = [&](int64_t elements) {
    progress(std::clamp<int64_t>(-(counted -= elements), 0, elements));
  };
  PairReaders readers = open.readers();
  readers.progress = progress ? count_beyond : Progress();
  return first_pass(readers, rule, options);
}

}  // namespace tolera
