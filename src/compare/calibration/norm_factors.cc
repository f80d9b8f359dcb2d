// The factors that a norm undoes. They follow from its two versions, so nothing is fitted.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/calibration/block.h"
#include "compare/calibration/module_names.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"

namespace tolera::calibration {
namespace {

// Twice what a free factor for each column gains on a sample that needs none.
constexpr double kGainByChance = 0.03;
// Beyond this median factor, a weight has lost its scales.
constexpr double kMostUsualFactor = 16;
// No layer has more, and each is tried on every weight.
constexpr size_t kMostNorms = 64;

TensorSource source_of_values(const TensorSource& like, std::vector<double> values) {
  const auto kept = std::make_shared<const std::vector<double>>(std::move(values));
  const auto open = [kept](const Dims& shape) {
    return std::make_unique<ViewReader>(View(kept->data(), DType::kF64, shape));
  };
  return {
      .name = like.name, .pairing_name = like.pairing_name, .dtype = DType::kF64, .shape = like.shape, .open = open};
}

// A vector that has changed, read as a norm that multiplies by `offset` plus its values. Gemma's offset is 1.
struct Norm {
  size_t member;
  double offset;
  std::vector<double> values, originals;
  std::vector<float> factors;  // that its readers need; 1 where it cannot tell
  double epsilon;
};

void add_norms(const Block& block, size_t number, std::vector<Norm>& norms) {
  const Member& member = block.members[number];
  const Dims& shape = member.original.shape;
  const auto values_of = [&](const TensorSource& side) { return values_in(*side.open(shape), {{0}, shape}); };
  const double epsilon = epsilon_of(*coarser_float(member.calibrated.dtype, member.original.dtype));
  Norm norm{number, 0, values_of(member.calibrated), values_of(member.original), {}, epsilon};
  for (const double offset : {0, 1}) {
    norm.offset = offset;
    norm.factors.clear();
    for (size_t i = 0; i < norm.values.size(); ++i) {
      const double factor = (norm.originals[i] + offset) / (norm.values[i] + offset);
      norm.factors.push_back(is_usable(factor) ? static_cast<float>(factor) : 1);
    }
    norms.push_back(norm);
  }
}

void choose_norm(const Block& block, std::span<const Norm> norms, Weight& weight) {
  const RowSample sample = block.sample_of(weight);
  const RowSample::Trial plain = sample.trial_of({});
  RowSample::Trial best = plain;
  const Norm* chosen = nullptr;
  for (const Norm& norm : norms) {
    if (std::ssize(norm.factors) != block.shape_of(weight).back()) continue;
    RowSample::Trial trial = sample.trial_of(norm.factors);
    if (trial.misfit >= best.misfit) continue;
    best = std::move(trial);
    chosen = &norm;
  }
  if (chosen != nullptr && may_read_a_norm(block.name_of(weight.member)) && sample.is_explained_by(chosen->factors)) {
    weight.norm = chosen->member;
    weight.offset = chosen->offset;
  }
  weight.misfit = weight.norm ? best.misfit : plain.misfit;
  // Factors that the columns lack have spoilt those of the rows, so these are fitted again.
  if (!weight.norm) best = sample.trial_of(sample.fit_columns(plain).factors);
  weight.free_columns = sample.fit_columns(best);
  const double free = sample.trial_of(weight.free_columns.factors).misfit;
  weight.is_sure = weight.norm && weight.misfit - free <= kGainByChance * free;
  const double usual = weight.usual_row = std::fabs(median_of(best.rows.factors));
  weight.is_broken = !(free <= kMostMisfit) || usual > kMostUsualFactor || usual < 1 / kMostUsualFactor;
}

// Where all its readers contradict a norm, it is the norm that is wrong, and its truth is what they need.
std::pair<std::vector<float>, std::vector<double>> checked(const Norm& norm, std::span<Weight* const> readers) {
  std::vector<float> factors = norm.factors;
  std::vector<double> truth = norm.values;
  for (size_t i = 0; i < factors.size(); ++i) {
    const auto error_of = [&](const Weight* reader) { return reader->free_columns.errors[i]; };
    const float fitted = (*std::ranges::min_element(readers, {}, error_of))->free_columns.factors[i];
    const double value = norm.values[i] + norm.offset, original = norm.originals[i] + norm.offset;
    const auto objects = [&](const Weight* reader) {
      const float own = reader->free_columns.factors[i];
      return contradicts(factors[i], own, error_of(reader)) && contradicts(own, 0, error_of(reader));
    };
    if (!is_usable(original / value) || std::ranges::all_of(readers, objects)) {
      if (is_usable(fitted)) factors[i] = fitted;
      truth[i] = original / factors[i] - norm.offset;
    } else if (const double room = norm.epsilon / 2 * std::fabs(norm.values[i] / value); room > norm.epsilon) {
      // Near -1, the rounding of a norm with an offset leaves little of its factor.
      const double ratio = std::clamp<double>(fitted / factors[i], 1 - room, 1 + room);
      if (is_usable(ratio)) factors[i] *= static_cast<float>(ratio);
    }
  }
  return {std::move(factors), std::move(truth)};
}

void settle(Block& block, const Norm& norm) {
  std::vector<Weight*> readers;
  for (Weight& weight : block.weights) {
    if (weight.norm == norm.member && weight.offset == norm.offset) readers.push_back(&weight);
  }
  Finding& finding = block.findings[norm.member];
  // A norm has one offset. Readers that chose the other are judged by this one.
  if (readers.empty() || finding.truth) return;
  if (std::ranges::any_of(readers, &Weight::is_sure)) std::erase_if(readers, [](auto* own) { return !own->is_sure; });
  auto [factors, truth] = checked(norm, readers);
  const Factors columns = shared(std::move(factors));
  // The norm and the weight were each rounded once more, perhaps in f16.
  const double noise = std::max(norm.epsilon, epsilon_of(DType::kF16)) / 2;
  const std::string& name = block.name_of(norm.member);
  for (Weight& weight : block.weights) {
    const Dims& shape = block.shape_of(weight);
    const auto is_beside = [&](const Weight* reader) {
      return reads_the_same(name, block.name_of(reader->member), block.name_of(weight.member),
                            shape.end()[-2] == shape.back());
    };
    const bool has_chosen = weight.norm == norm.member;
    const bool could_read = !weight.norm && shape.back() == std::ssize(*columns);
    if (!has_chosen && !(could_read && std::ranges::any_of(readers, is_beside))) continue;
    weight.norm = norm.member;
    weight.columns = columns;
    weight.noise = noise;
  }
  finding.truth = source_of_values(block.members[norm.member].original, std::move(truth));
  finding.text = fmt::format("{} undoes the factors of the columns of {}",
                             norm.offset == 0 ? "it" : "as 1 + weight, it", block.name_of(readers.front()->member));
  std::vector<float> inverses = *columns;
  for (float& factor : inverses) factor = 1 / factor;
  block.rescale_bias(norm.member, shared(std::move(inverses)), noise);
}

}  // namespace

void find_factors_of_norms(Block& block) {
  std::vector<Norm> norms;
  if (block.changed_vectors.size() <= kMostNorms) {
    for (const size_t member : block.changed_vectors) add_norms(block, member, norms);
  }
  block.for_each_weight([&](Weight& weight) { choose_norm(block, norms, weight); });
  for (const Norm& norm : norms) settle(block, norm);
}

}  // namespace tolera::calibration
