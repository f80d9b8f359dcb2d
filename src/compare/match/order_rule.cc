#include "compare/match/order_rule.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tolera {
namespace {

// The lanes of a warp or a vector.
constexpr int64_t kLargestXor = 63;

using Form = OrderRule::Form;

std::vector<int64_t> divisors_of(int64_t number) {
  std::vector<int64_t> divisors;
  for (int64_t divisor = 1; divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor * divisor < number) divisors.push_back(number / divisor);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

}  // namespace

int64_t OrderRule::period() const {
  if (form == Form::kThirds) return 3 * block;
  return form == Form::kXor ? static_cast<int64_t>(std::bit_ceil<uint64_t>(outer + 1)) : outer * inner * block;
}

int64_t OrderRule::source_of(int64_t index) const {
  if (form == Form::kXor) return index ^ outer;
  const int64_t from = index % period() / block;
  if (form == Form::kThirds) return index + (std::array{outer, inner, 3 - outer - inner}[from] - from) * block;
  const int64_t to = form == Form::kFlip ? outer - 1 - from : from % outer * inner + from / outer;
  return index + (to - from) * block;
}

std::vector<int64_t> OrderRule::order(int64_t count) const {
  std::vector<int64_t> sources(count);
  for (int64_t i = 0; i < count; ++i) sources[i] = source_of(i);
  return sources;
}

std::pair<std::vector<int64_t>, int> OrderRule::split(int64_t axis_size) const {
  std::vector<int64_t> sizes{axis_size / period(), outer, inner, block};
  std::erase(sizes, 1);
  return {sizes, axis_size > period() ? 1 : 0};
}

std::vector<OrderRule> rules_for(int64_t size, int64_t axis_size) {
  std::vector<OrderRule> rules;
  if (size == axis_size && size % 2 == 0) rules.push_back({Form::kFlip, 2, 1, size / 2});
  rules.push_back({Form::kXor, 1});
  if (size == axis_size && size % 3 == 0) {
    for (const auto& [first, second] : {std::pair(0, 2), {1, 0}, {1, 2}, {2, 0}, {2, 1}}) {
      rules.push_back({Form::kThirds, first, second, size / 3});
    }
  }
  const std::vector<int64_t> divisors = divisors_of(size);
  for (const int64_t block : divisors) {
    for (const int64_t outer : divisors) {
      if (outer == 1 || size / block % outer != 0) continue;
      rules.push_back({Form::kFlip, outer, 1, block});
      for (const int64_t inner : divisors) {
        if (inner > 1 && size / block / outer % inner == 0) rules.push_back({Form::kSwap, outer, inner, block});
      }
    }
  }
  for (int64_t mask = 2; mask <= std::min(kLargestXor, axis_size - 1); ++mask) {
    const OrderRule rule{Form::kXor, mask};
    if (size % rule.period() == 0) rules.push_back(rule);
  }
  return rules;
}

}  // namespace tolera
