#include "compare/calibration/block.h"

#include <fmt/format.h>

#include "compare/calibration/module_names.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera::calibration {
namespace {

// It keeps a sample of rows to some megabytes.
constexpr int64_t kMostChannels = 1 << 16;

bool is_real_float(const TensorSource& side) { return !is_integral(side.dtype) && !is_complex(side.dtype); }

}  // namespace

Block::Block(std::span<const Member> all, const Progress& chance_to_cancel)
    : members(all), progress(chance_to_cancel), findings(all.size()) {
  for (size_t number = 0; number < members.size(); ++number) {
    const Member& member = members[number];
    const Dims& shape = member.original.shape;
    if (shape.empty() || shape.size() > 3 || element_count(shape) == 0 || shape.back() > kMostChannels) continue;
    if (!is_real_float(member.calibrated) || !is_real_float(member.original)) continue;
    if (shape.size() > 1) {
      weights.push_back({number});
    } else if (is_bias(name_of(number))) {
      biases[module_of(name_of(number))] = number;
    } else if (!member.has_passed) {
      changed_vectors.push_back(number);
    }
  }
}

RowSample Block::sample_of(const Weight& weight) const {
  if (progress) progress(0);
  return {members[weight.member].calibrated, members[weight.member].original};
}

void Block::for_each_weight(const std::function<void(Weight&)>& work) {
  std::vector<int64_t> elements;
  elements.reserve(weights.size());
  for (const Weight& weight : weights) elements.push_back(element_count(shape_of(weight)));
  cpu::for_each_tensor(elements, [&](size_t i) { work(weights[i]); });
}

void Block::rescale_bias(size_t owner, const Factors& factors, double noise) {
  const auto bias = biases.find(module_of(name_of(owner)));
  if (bias == biases.end() || members[bias->second].original.shape.back() != std::ssize(*factors)) return;
  findings[bias->second] = {rescaled(members[bias->second].original, nullptr, factors), noise,
                            fmt::format("it was judged with the factors of {}", name_of(owner))};
}

}  // namespace tolera::calibration
