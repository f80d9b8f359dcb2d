// Holds an operator against a reference on the device under test: every combination of its declared dtypes, refused
// ones too, and then random ranks, sizes, strides, broadcasts, scalars and in-place calls, with guard bytes.
//
//   TEST(Sweep, exp) {
//     Sweep(ops::kExp, typing::floating).reference([](Real x) { return std::exp(x); }).max_ulp(2).run();
//   }
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ops/op_def.h"
#include "support/typing.h"
#include "support/values.h"

namespace tolera::test {

// What a reference computes one result from.
struct Point {
  // The inputs, cast as the type rule says. For a reduction, all the elements that fold into the result.
  std::vector<Value> x;
  std::array<double, 4> attributes{};  // tolerances, numbers, enums and flags, in the order of the parameters
  DType result = DType::kBool;
};

// The right result before it is rounded, and how far from it another may lie.
struct Expected {
  Value value;
  Real slack = 0;

  Expected(Real value) : value(value) {}
  Expected(Value value, Real slack = 0) : value(value), slack(slack) {}
  static Expected anything() { return {Value(), kInf}; }
  // A zero may then have either sign.
  static Expected any_zero(Value value) { return {value, std::numeric_limits<Real>::min()}; }
};

class Sweep {
 public:
  // For an operator that counts, or asks whether all elements agree, it gives 0 or 1 for one pair.
  using Reference = std::function<Expected(const Point&)>;

  Sweep(const ops::OpDef& op, TypeRule types) : op_(op), types_(types) {}

  Sweep& reference(Reference reference);
  Sweep& reference(Real (*function)(Real));
  Sweep& max_ulp(Real ulps);
  // For an operator whose driver others have tried enough: fewer and smaller random cases.
  Sweep& briefly();
  void run() const;

 private:
  friend class SweepCase;

  const ops::OpDef& op_;
  TypeRule types_;
  Reference reference_;
  Real max_ulp_ = 0;
  bool is_brief_ = false;
};

}  // namespace tolera::test
