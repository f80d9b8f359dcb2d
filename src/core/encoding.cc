#include "core/encoding.h"

#include <algorithm>
#include <cmath>

#include "core/layout.h"

namespace tolera {
namespace {

// The mean size of the largest of so many normal values, in standard deviations. It is right to 5% from 8 values on.
double usual_peak(double count) { return std::sqrt(std::max(2 * std::log(count) - 1.4, 1.0)); }

// The rel_l2 of normal values that are rounded to a table whose largest level is their peak.
double error_of_table(std::vector<float> table, double peak) {
  std::ranges::sort(table);
  if (table.empty() || !(table.back() > table.front())) return 1;
  const double scale = peak / std::max(-table.front(), table.back());
  double variance = 0;
  for (size_t i = 1; i < table.size(); ++i) {
    const double low = table[i - 1] * scale, high = table[i] * scale;
    const double chance = (std::erf(high / std::sqrt(2.0)) - std::erf(low / std::sqrt(2.0))) / 2;
    variance += chance * (high - low) * (high - low) / 12;
  }
  return std::sqrt(variance);
}

double typical_error_of(const ScaledCodes& codes) {
  const Levels& levels = codes.levels;
  double count = 1;
  for (const int64_t size : codes.groups.extent) count *= static_cast<double>(std::max<int64_t>(size, 1));
  const double peak = usual_peak(count);
  if (levels.kind == Levels::Kind::kTable) return error_of_table(levels.table, peak);
  if (levels.kind != Levels::Kind::kFloats) return 2 * peak / (std::exp2(levels.bits) - 1) / std::sqrt(12.0);
  // A step is on average 0.72 of a float's epsilon, relative to the value.
  const double epsilon = std::exp2(-levels.format.mantissa_bits);
  const double least_step = std::ldexp(epsilon, levels.format.min_exponent) * peak / levels.format.largest;
  return std::hypot(0.72 * epsilon, least_step / 2) / std::sqrt(12.0);
}

}  // namespace

std::shared_ptr<const Encoding> encoding_of(ScaledCodes codes) {
  const auto owner = std::make_shared<std::pair<ScaledCodes, Encoding>>(std::move(codes), Encoding());
  const ScaledCodes& own = owner->first;
  owner->second = {
      .name = own.name, .grid = Encoding::Grid::kScaled, .typical_error = typical_error_of(own), .scaled = &own};
  return {owner, &owner->second};
}

std::shared_ptr<const Encoding> permuted(const std::shared_ptr<const Encoding>& encoding, const Dims& order) {
  if (encoding == nullptr || !encoding->has_scales() || std::ranges::is_sorted(order)) return encoding;
  const int rank = order.size();
  if (encoding->scaled == nullptr) return order.back() == rank - 1 ? encoding : nullptr;
  ScaledCodes codes = *encoding->scaled;
  Groups& groups = codes.groups;
  if (groups.is_flat || groups.extent.size() > rank) return nullptr;
  Dims extent = Dims::filled(rank, 1);
  std::copy_backward(groups.extent.begin(), groups.extent.end(), extent.end());
  groups.extent = permute(extent, order);
  groups.indexed_axis = static_cast<int>(std::ranges::find(order, rank + groups.indexed_axis) - order.end());
  return encoding_of(std::move(codes));
}

bool are_alike(const Encoding& a, const Encoding& b) {
  if (a.scaled == nullptr || b.scaled == nullptr) return &a == &b;
  return a.name == b.name && a.scaled->groups.extent == b.scaled->groups.extent;
}

}  // namespace tolera
