#include "support/random.h"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace tolera::test {

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
  return radius * std::cos(uniform(0, 2 * std::numbers::pi));
}

Dims Random::shuffled_axes(int rank) {
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) {
    axes.push_back(axis);
    std::swap(axes[axis], axes[axis - between(0, axis)]);
  }
  return axes;
}

Value Random::tame_value(DType dtype) {
  if (dtype == DType::kBool) return between(0, 1);
  const auto part = [&]() -> Real {
    const double x = is_whole(dtype) || one_in(3) ? between(-9, 9) : uniform(-4, 4);
    return lowest(dtype) < 0 ? x : std::fabs(x);
  };
  return round_to({part(), part()}, dtype);
}

Value Random::wild_value(DType dtype) {
  if (kind_of(dtype) == Kind::kComplexFloat) {
    return {wild_value(part_of(dtype)).real(), one_in(4) ? 0 : wild_value(part_of(dtype)).real()};
  }
  if (one_in(4)) return tame_value(dtype);
  if (one_in(3)) {
    const uint64_t pattern = bits();
    return decode(dtype, &pattern);
  }
  // The edges of every dtype, since conversions meet them all.
  const DType other = one_in(2) ? dtype : pick(every_dtype());
  const Real power = std::ldexp(1.0L, between(0, 64));
  Real x = pick<Real>({0, 1, kInf, kNaN, largest(other), largest(other) + spacing(largest(other), other) / 2,
                       spacing(0, other), spacing(0, other) / 2, power, power + spacing(power, other) / 2});
  if (std::isfinite(x) && one_in(2)) x += spacing(x, dtype) * between(-1, 1);
  return round_to(one_in(2) ? -x : x, dtype);
}

void refute(const std::string& why) { throw std::runtime_error(why); }

}  // namespace tolera::test
