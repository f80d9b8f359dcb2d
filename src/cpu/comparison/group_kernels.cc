#include "cpu/comparison/group_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/group_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
namespace tolera::HWY_NAMESPACE {

void sum_each_group(const float* decoded, const float* truth, int64_t groups, int size, cpu::GroupSums* sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, 8> tag;
  constexpr int kLanes = hn::MaxLanes(tag);
  for (int64_t group = 0; group < groups; ++group, decoded += size, truth += size) {
    auto errors = hn::Zero(tag);
    auto squares = errors;
    auto lowest = hn::LoadU(tag, truth);
    auto highest = lowest;
    for (int i = 0; i < size; i += kLanes) {
      const auto values = hn::LoadU(tag, truth + i);
      const auto gaps = hn::LoadU(tag, decoded + i) - values;
      errors = hn::MulAdd(gaps, gaps, errors);
      squares = hn::MulAdd(values, values, squares);
      lowest = hn::Min(lowest, values);
      highest = hn::Max(highest, values);
    }
    sums[group] = {hn::GetLane(hn::SumOfLanes(tag, errors)), hn::GetLane(hn::SumOfLanes(tag, squares)),
                   hn::GetLane(hn::MinOfLanes(tag, lowest)), hn::GetLane(hn::MaxOfLanes(tag, highest))};
  }
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void tolera::cpu::sum_groups(const float* decoded, const float* truth, int64_t groups, int size, GroupSums* sums) {
  static const auto kernel = TOLERA_FOR_TARGET(sum_each_group);
  kernel(decoded, truth, groups, size, sums);
}
#endif
