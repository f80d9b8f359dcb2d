#include "support/hard_pairs.h"

#include <array>
#include <cmath>
#include <cstring>

namespace tolera::test {
namespace {

using enum DType;

constexpr int kPaletteSize = 24;

double any_tolerance(Random& random) {
  if (random.one_in(12)) return random.pick<double>({5e-324, 1e-310, 1e-45, 1e-38, 0x1p121, 3e38, 1e300, INFINITY});
  if (random.one_in(3)) return 0;
  return random.pick({1e-7, 1.3e-6, 1e-5, 1e-3, 1.6e-2, 0x1p-10, 0.25, 0.5, 1.0, 2.5, random.uniform(0, 1e-2)});
}

// The tolerance itself, a neighbouring double, or one that only f32 cannot tell from it.
double nudged(Real tolerance, Random& random) {
  const Real change = random.pick<Real>({0, 0, 0x1p-52, 0x1p-49, 0x1p-40, 0x1p-25, 0x1p-22});
  return static_cast<double>(tolerance * (random.one_in(2) ? 1 + change : 1 - change));
}

Value near_threshold(Value expected, const Pair& pair, Random& random) {
  const DType dtype = pair.actual.dtype();
  const Real allowance = pair.atol + (expected == Value() ? 0 : pair.rtol * std::abs(expected));
  Value direction = random.pick({-1, 1});
  if (kind_of(dtype) == Kind::kComplexFloat) direction *= random.pick<Value>({1, {0, 1}, {0.6L, 0.8L}});
  const Value edge = round_to(expected + (std::isinf(allowance) ? 1 : allowance) * direction, dtype);
  if (!is_finite(edge)) return edge;
  return round_to(edge + spacing(edge.real(), dtype) * random.pick({0, 0, 0, 1, -1, 2, -2}), dtype);
}

void move_threshold_onto(Value actual, Value expected, Pair& pair, Random& random) {
  const Real gap = std::abs(actual - expected);
  const Real size = std::abs(expected);
  if (!std::isfinite(gap)) return;
  if (random.one_in(2) && size > 0 && gap >= pair.atol) {
    pair.rtol = nudged((gap - pair.atol) / size, random);
  } else if (gap >= pair.rtol * size) {
    pair.atol = nudged(gap - pair.rtol * size, random);
  }
}

}  // namespace

std::string Pair::text() const {
  return actual.text() + " against " + expected.text() + ", rtol " + text_of(Value(rtol)) + ", atol " +
         text_of(Value(atol)) + (equal_nan ? ", equal_nan" : "");
}

std::string Pair::text_at(int64_t position) const {
  return "position " + std::to_string(position) + " holds " + text_of(actual.get(position)) + " against " +
         text_of(expected.get(position));
}

Pair aimed_pair(Random& random, const Dims& shape) {
  const auto any_dtype = [&] {
    return random.one_in(2) ? random.pick(every_dtype()) : random.pick({kF32, kF16, kBF16, kF64});
  };
  const DType actual = any_dtype();
  const DType expected = random.one_in(2) ? any_dtype() : actual;
  Pair pair{Tensor::with_any_strides(actual, shape, random), Tensor::with_any_strides(expected, shape, random),
            any_tolerance(random), any_tolerance(random), random.one_in(2)};
  const bool wild = random.one_in(3);
  // One hard element among calm ones is what a shortcut over a whole block would miss.
  const bool calm = random.one_in(2);
  Random bulk = random.fork();

  std::array<std::byte[16], kPaletteSize> actuals;
  std::array<std::byte[16], kPaletteSize> expecteds;
  Real scale = bulk.one_in(2) ? 1 : std::sqrt(std::fabs(bulk.wild_value(expected).real())) * bulk.pick({1, 64});
  if (bulk.one_in(10)) scale = 4 * spacing(0, expected);
  for (int colour = 0; colour < kPaletteSize; ++colour) {
    Value e = wild ? bulk.wild_value(expected)
                   : round_to(bulk.tame_value(expected) * (std::isfinite(scale) ? scale : 1), expected);
    Value a = bulk.one_in(6)           ? round_to(e, actual)
              : wild && bulk.one_in(4) ? bulk.wild_value(actual)
                                       : near_threshold(e, pair, bulk);
    if (colour == 0) {
      a = round_to(e, actual);
      if (e != a) a = e = 1;
    }
    if (colour == 1 && bulk.one_in(2)) move_threshold_onto(a, e, pair, bulk);
    encode(a, actual, actuals[colour]);
    encode(e, expected, expecteds[colour]);
  }
  const auto put = [&](int64_t position, int64_t colour) {
    std::memcpy(pair.actual.at(position), actuals[colour], size_of(actual));
    std::memcpy(pair.expected.at(position), expecteds[colour], size_of(expected));
  };
  const int64_t count = pair.actual.count();
  for (int64_t i = 0; i < count; ++i) put(i, calm ? 0 : bulk.between(0, kPaletteSize - 1));
  for (int64_t hard = count == 0 ? 0 : bulk.between(1, 3); hard > 0; --hard) put(bulk.between(0, count - 1), hard);
  return pair;
}

}  // namespace tolera::test
