#include "compare/calibration/find_factors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/calibration/block.h"
#include "compare/views/sample.h"

namespace tolera::calibration {
namespace {

// A weight is said to have factors if free ones take away this share of its misfit.
constexpr double kLeastGain = 0.25;

void conclude(Block& block, const Weight& weight) {
  const Member& member = block.members[weight.member];
  Finding& finding = block.findings[weight.member];
  if (weight.columns || weight.rows) {
    finding.truth = rescaled(member.original, weight.rows, weight.columns);
    finding.noise = weight.noise;
    std::vector<std::string_view> partners;
    if (weight.columns) partners.push_back(block.name_of(weight.source ? *weight.source : *weight.norm));
    if (weight.sink) partners.push_back(block.name_of(*weight.sink));
    finding.text = fmt::format("it was judged with the factors for each channel that {} {}",
                               fmt::join(partners, " and "), partners.size() > 1 ? "undo" : "undoes");
  } else if (member.has_passed) {
    return;
  }
  const RowSample sample(member.calibrated, finding.truth.value_or(member.original));
  finding.unrelated_columns = sample.unrelated_columns();
  const RowSample::Trial trial = sample.trial_of({});
  const Fitted columns = sample.fit_columns(trial);
  finding.has_loose_factors = has_factors(trial.rows) || has_factors(columns);
  if (finding.truth || !has_factors(columns) || weight.is_broken) return;
  if (sample.trial_of(columns.factors).misfit > (1 - kLeastGain) * trial.misfit) return;
  finding.text = "its columns have factors, as after AWQ or SmoothQuant, but no norm or layer before it undoes them";
}

// A tensor is compared with each replica of its original, but only one of those has found the readers.
void share_with_replicas(Block& block, size_t norm) {
  const auto originals_of = [&](size_t member) {
    const TensorSource& original = block.members[member].original;
    return values_in(*original.open(original.shape), {{0}, original.shape});
  };
  for (const size_t other : block.changed_vectors) {
    if (!block.findings[other].truth && block.name_of(other) == block.name_of(norm) &&
        originals_of(other) == originals_of(norm))
      block.findings[other] = block.findings[norm];
  }
}

}  // namespace

std::vector<Finding> find_factors(std::span<const Member> members, const Progress& progress) {
  Block block(members, progress);
  find_factors_of_norms(block);
  find_factors_of_layers(block);
  for (const Weight& weight : block.weights) {
    if (weight.norm) block.findings[*weight.norm].readers.push_back(weight.member);
  }
  // Its readers may all have turned out to follow a layer.
  for (const size_t member : block.changed_vectors) {
    if (block.findings[member].readers.empty()) block.findings[member] = {};
  }
  for (const size_t member : block.changed_vectors) {
    if (block.findings[member].truth) share_with_replicas(block, member);
  }
  block.for_each_weight([&](Weight& weight) { conclude(block, weight); });
  return std::move(block.findings);
}

}  // namespace tolera::calibration
