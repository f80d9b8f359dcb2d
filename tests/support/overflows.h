// Casts at the top of each dtype's range, with the limits written out from the formats' definitions.
#pragma once

#include <cmath>
#include <vector>

#include "support/tensor.h"

namespace tolera::test {

struct OverflowCase {
  DType actual_dtype;
  DType expected_dtype;
  Value actual;
  Value expected;
  bool is_right_cast;
};

inline std::vector<OverflowCase> overflow_cases() {
  using enum DType;
  struct Top {
    DType dtype;
    bool tie_overflows;
    Real largest;
    Real tie;  // halfway to the next value that a wider exponent would have
    Real beyond;
  };
  const Top tops[] = {{kF32, true, 0x1.fffffep127L, 0x1.ffffffp127L, kInf},
                      {kBF16, true, 0x1.fep127L, 0x1.ffp127L, kInf},
                      {kF16, true, 65504, 65520, kInf},
                      {kF8E5M2, true, 57344, 61440, kInf},
                      {kF8E5M2FNUZ, true, 57344, 61440, kNaN},
                      {kF8E4M3FNUZ, true, 240, 248, kNaN},
                      {kF8E4M3FN, false, 448, 464, kNaN}};
  std::vector<OverflowCase> cases = {{kBF16, kF32, -kInf, -0x1.fffffep127L, true},
                                     {kF16, kBF16, kInf, 65536, true},
                                     {kF16, kI32, kInf, 65520, true},
                                     {kF16, kI32, kInf, 65519, false},
                                     {kF16, kI64, -kInf, -0x1p62L, true},
                                     {kF32, kF32, kInf, 0x1.fffffep127L, false},
                                     {kF64, kF64, kInf, 0x1.fffffffffffffp1023L, false},
                                     {kF8E8M0, kF64, kNaN, 0x1p128L, true},
                                     {kF8E8M0, kF64, kNaN, 0x1p127L, false},
                                     {kC64, kC128, {1, -kInf}, {1 + 0x1p-40L, -1e300}, true},
                                     {kC64, kC128, {2, -kInf}, {1, -1e300}, false},
                                     {kF32, kC128, kInf, {1e300, 1}, false}};
  for (const Top& top : tops) {
    for (const DType wide : {kF32, kF64}) {
      if (wide == top.dtype) continue;
      for (const Real sign : {1, -1}) {
        const auto add = [&](Real actual, Real expected, bool is_right) {
          cases.push_back({top.dtype, wide, sign * actual, sign * expected, is_right});
        };
        const Real step = spacing(top.tie, wide);
        add(top.beyond, top.tie + step, true);
        add(top.largest, top.tie + step, top.dtype == kF8E4M3FN);
        add(top.beyond, top.tie, top.tie_overflows);
        add(top.largest, top.tie, !top.tie_overflows);
        add(top.beyond, top.tie - step, false);
        add(top.largest, top.tie - step, true);
        add(top.beyond, largest(wide), true);
        add(top.beyond, kInf, true);
        add(top.largest, kInf, top.dtype == kF8E4M3FN);
        add(-top.largest, top.tie + step, false);
        add(top.largest, kNaN, false);
        add(top.beyond, 1, false);
        add(top.beyond, kNaN, false);
        if (std::isnan(top.beyond)) continue;
        add(-kInf, top.tie + step, false);
        add(kNaN, top.tie + step, false);
      }
    }
  }
  return cases;
}

// Ones, but for the value in the middle.
inline Tensor among_ones(DType dtype, int64_t count, Value value) {
  Tensor tensor(dtype, {count});
  tensor.fill(1);
  tensor.set(count / 2, value);
  return tensor;
}

}  // namespace tolera::test
