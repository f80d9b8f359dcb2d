#include <algorithm>
#include <cmath>
#include <set>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Where the other values vary and most come through nearly unchanged, as after a ReLU, noise seldom wipes one out.
// Three such hits are then enough.
constexpr double kBitsAmongKeptValues = 5;
constexpr double kMostGapOfKeptValue = 1.0 / 16;
// One in so many places at most is the start of a tile by chance.
constexpr int64_t kLeastTile = 16;

// Whether the mismatches are what is left of one axis after its last whole tile, whose size is a power of two.
bool is_a_partial_tile(const Box& box, const Dims& shape) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    Dims tail = shape;
    tail[axis] -= box.origin[axis];
    const int64_t tile = box.origin[axis] & -box.origin[axis];
    if (box.extent == tail && tile >= kLeastTile && tail[axis] < tile) return true;
  }
  return false;
}

}  // namespace

bool is_constant_by_itself(const SampledFailure& failure) {
  if (!failure.summary.one_wrong_value || failure.report.mismatches < 2) return false;
  const std::complex<double> value = complex_of(failure.listed.front().actual);
  const Pairs& sample = failure.finite;
  if (!std::isfinite(std::abs(value)) || sample.size() == 0) return true;
  const Pairs others = sample.where([&](int64_t i) { return sample.expected[i] != value.real(); });
  const auto levels = static_cast<double>(std::set(others.expected.begin(), others.expected.end()).size());
  const double rarity = -std::log2(1 - static_cast<double>(others.size()) / static_cast<double>(sample.size()));
  const double bits_among_levels = std::min(rarity, std::log2(levels + 1));
  // Where actual has no other value at all, every element bears witness.
  const bool is_uniform = std::ranges::count(sample.actual, value.real()) == sample.size();
  if (is_uniform && bits_among_levels * static_cast<double>(sample.size()) >= kLeastBitsOfEvidence) return true;

  // One hit of the value proves less the more common it is, and the fewer other values there are.
  const Pairs kept = others.where([&](int64_t i) {
    return std::fabs(others.actual[i] - others.expected[i]) < kMostGapOfKeptValue * std::fabs(others.expected[i]);
  });
  const double bits_if_varied = std::max(rarity, 2 * kept.size() > others.size() ? kBitsAmongKeptValues : 1);
  const double most_bits = 2 * levels > static_cast<double>(others.size()) ? bits_if_varied : bits_among_levels;
  // Noise takes equal values to the same neighbour, so they are one witness.
  std::set<double> witnesses;
  // The first mismatch chooses the value, unless it is the one that would be suspected anyway.
  if (value != 0.0) witnesses.insert(complex_of(failure.listed.front().expected).real());
  const Criterion& criterion = failure.report.criterion;
  const Resolution resolution = failure.dtypes.as_used_by(sample);
  double bits = 0;
  for (const Element& mismatch : failure.listed) {
    const std::complex<double> expected = complex_of(mismatch.expected);
    if (!witnesses.insert(expected.real()).second) continue;
    // Noise has to pass the tolerance to count at all, and then mostly stops just beyond it.
    const double excess = std::abs(value - expected) - criterion.atol - criterion.rtol * std::abs(expected);
    const double steps = excess / resolution.step_at(std::max(std::abs(value), std::abs(expected)));
    bits += std::min(std::log2(std::fmax(2 * steps, 2.0)), most_bits);
  }
  return witnesses.size() >= (value == 0.0 ? 2 : 3) && bits >= kLeastBitsOfEvidence;
}

Pattern constant_pattern(const SampledFailure& failure, bool has_a_place) {
  const Number& value = failure.listed.front().actual;
  const DType dtype = failure.actual.layout().dtype;
  std::string text = "every mismatching value is ";
  const bool is_narrow_float = size_of(dtype) <= 4 && !is_integral(dtype) && !std::isnan(to_double(value));
  text += is_narrow_float ? fmt::format("{}", static_cast<float>(to_double(value))) : to_string(value);
  // A mask, padding and underflow give zeros too, but have no reason to start where a tile does.
  if (has_a_place && complex_of(value) == 0.0 && is_a_partial_tile(failure.bounding_box(), failure.shape()))
    text += ": never written?";
  return {.kind = "constant", .text = text, .value = value};
}

}  // namespace tolera::diagnosis
