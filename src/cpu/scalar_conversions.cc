#include <array>
#include <cstring>

#include "core/elements.h"
#include "cpu/byte_values.h"
#include "cpu/kernel_lists.h"

namespace tolera::cpu {
namespace {

template <class From, class To>
void convert_each(const void* const* inputs, void* out, int64_t count, const ops::Attributes& /*attributes*/) {
  const void* const in = inputs[0];
  if constexpr (std::is_same_v<From, To> && !std::is_same_v<From, Bool>) {
    std::memmove(out, in, count * sizeof(From));
  } else if constexpr (kIsSmallFloat<From> && sizeof(From) == 1) {
    const float* const values = values_of<From>().data();
    for (int64_t i = 0; i < count; ++i) store_element(convert<To>(values[load_element<uint8_t>(in, i)]), out, i);
  } else {
    for (int64_t i = 0; i < count; ++i) store_element(convert<To>(load_element<From>(in, i)), out, i);
  }
}

template <class From, class... To>
constexpr std::array<MapLoop, kDTypeCount> loops_from(std::tuple<To...> /*types*/) {
  return {convert_each<From, To>...};
}

template <class... From>
constexpr auto all_loops(std::tuple<From...> types) {
  return std::array{loops_from<From>(types)...};
}

}  // namespace

std::vector<Kernel> scalar_conversions() {
  static constexpr auto kLoops = all_loops(ElementTypes());
  std::vector<Kernel> kernels;
  kernels.reserve(kDTypeCount * kDTypeCount);
  for (int from = 0; from < kDTypeCount; ++from) {
    for (int to = 0; to < kDTypeCount; ++to) {
      kernels.push_back({.op = "cast",
                         .inputs = {static_cast<DType>(from)},
                         .output = static_cast<DType>(to),
                         .map = kLoops[from][to]});
    }
  }
  return kernels;
}

}  // namespace tolera::cpu
