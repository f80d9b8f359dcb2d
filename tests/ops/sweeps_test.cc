// Every operator against its reference. Each test bears the name of its operator.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "ops/families.h"
#include "ops/registry.h"
#include "support/exact_rule.h"
#include "support/sweep.h"

namespace tolera::test {
namespace {

using enum DType;
using Rule = std::optional<Typing>;

TEST(Sweeps, CoverEveryOperator) {
  std::set<std::string_view> swept;
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *tests.GetTestSuite(i);
    if (suite.name() != std::string_view("Sweep")) continue;
    for (int k = 0; k < suite.total_test_count(); ++k) swept.insert(suite.GetTestInfo(k)->name());
  }
  for (const ops::OpDef* op : ops::all_ops()) {
    EXPECT_TRUE(swept.contains(op->name)) << "add TEST(Sweep, " << op->name << ")";
  }
}

bool is_complex_at(const Point& p) { return kind_of(p.result) == Kind::kComplexFloat; }
bool is_true(Value x) { return x != Value(); }
float single(Value x) { return static_cast<float>(x.real()); }

// One IEEE operation, in f64 or else in f32.
template <class Operation>
Real ieee(const Point& p, Real a, Real b, Operation operation) {
  if (part_of(p.result) == kF64) return operation(static_cast<double>(a), static_cast<double>(b));
  return operation(static_cast<float>(a), static_cast<float>(b));
}

// Complex arithmetic is held to a few roundings of `size`, wherever no step can leave the range.
Expected roughly(const Point& p, Value value, Real size) {
  const Real reach = std::sqrt(largest(p.result)) / 8;
  for (const Value x : p.x) {
    if (!is_finite(x) || std::abs(x) > reach || (is_true(x) && std::abs(x) < 1 / reach)) return Expected::anything();
  }
  return is_finite(value) ? Expected(value, 8 * spacing(size, p.result)) : Expected::anything();
}

// Closeness

TEST(Sweep, is_close) {
  const auto is_close = [](const Point& p) -> Expected {
    const Verdict verdict = exact_verdict(p.x[0], p.x[1], p.attributes[0], p.attributes[1], p.attributes[2] != 0);
    return verdict == Verdict::kEither ? Expected::anything() : Expected(verdict == Verdict::kClose);
  };
  Sweep(ops::kIsClose, typing::stored_to_bool).reference(is_close).run();
}

TEST(Sweep, equal) {
  Sweep(ops::kEqual, typing::stored_to_bool).reference([](const Point& p) { return p.x[0] == p.x[1]; }).run();
}

TEST(Sweep, data_compare) {
  const auto types = [](const Signature& call) { return typing::unchanged(call) ? Rule(Typing{kF32}) : Rule(); };
  const auto mismatches = [](const Point& p) {
    const float relative = single(p.attributes[1]) * std::fabs(single(p.x[1]));
    return std::fabs(single(p.x[0]) - single(p.x[1])) > single(p.attributes[0]) + relative;
  };
  Sweep(ops::kDataCompare, types).reference(mismatches).run();
}

// Predicates

void sweep_comparison(const ops::OpDef& op, bool (*holds)(Value, Value)) {
  Sweep(op, typing::promoted_to_bool).reference([holds](const Point& p) { return holds(p.x[0], p.x[1]); }).run();
}

void sweep_predicate(const ops::OpDef& op, bool (*holds)(Value, Value)) {
  Sweep(op, typing::stored_to_bool).reference([holds](const Point& p) { return holds(p.x[0], p.x.back()); }).run();
}

// clang-format off
TEST(Sweep, eq) { sweep_comparison(ops::kEq, [](Value a, Value b) { return a == b; }); }
TEST(Sweep, ne) { sweep_comparison(ops::kNe, [](Value a, Value b) { return a != b; }); }
TEST(Sweep, lt) { sweep_comparison(ops::kLt, [](Value a, Value b) { return a.real() < b.real(); }); }
TEST(Sweep, le) { sweep_comparison(ops::kLe, [](Value a, Value b) { return a.real() <= b.real(); }); }
TEST(Sweep, gt) { sweep_comparison(ops::kGt, [](Value a, Value b) { return a.real() > b.real(); }); }
TEST(Sweep, ge) { sweep_comparison(ops::kGe, [](Value a, Value b) { return a.real() >= b.real(); }); }
TEST(Sweep, is_finite) { sweep_predicate(ops::kIsFinite, [](Value x, Value) { return is_finite(x); }); }
TEST(Sweep, is_inf) { sweep_predicate(ops::kIsInf, [](Value x, Value) { return std::isinf(x.real()) || std::isinf(x.imag()); }); }
TEST(Sweep, is_pos_inf) { sweep_predicate(ops::kIsPosInf, [](Value x, Value) { return x == kInf; }); }
TEST(Sweep, is_neg_inf) { sweep_predicate(ops::kIsNegInf, [](Value x, Value) { return x == -kInf; }); }
TEST(Sweep, logical_and) { sweep_predicate(ops::kLogicalAnd, [](Value a, Value b) { return is_true(a) && is_true(b); }); }
TEST(Sweep, logical_or) { sweep_predicate(ops::kLogicalOr, [](Value a, Value b) { return is_true(a) || is_true(b); }); }
TEST(Sweep, logical_xor) { sweep_predicate(ops::kLogicalXor, [](Value a, Value b) { return is_true(a) != is_true(b); }); }
TEST(Sweep, logical_not) { sweep_predicate(ops::kLogicalNot, [](Value x, Value) { return !is_true(x); }); }
// clang-format on

TEST(Sweep, approximate_equal) {
  const auto types = [](const Signature& call) { return typing::unchanged(call) ? Rule(Typing{kBool}) : Rule(); };
  const auto near = [](const Point& p) { return std::fabs(single(p.x[0]) - single(p.x[1])) < single(p.attributes[0]); };
  Sweep(ops::kApproximateEqual, types).reference(near).run();
}

TEST(Sweep, where) {
  const auto types = [](const Signature& call) { return typing::promoted({{call.inputs[1], call.inputs[2]}}); };
  Sweep(ops::kWhere, types).reference([](const Point& p) { return p.x[is_true(p.x[0]) ? 1 : 2]; }).run();
}

// Functions of one tensor

TEST(Sweep, sqrt) {
  const auto root = [](const Point& p) -> Expected {
    if (!is_complex_at(p)) return ieee(p, p.x[0].real(), 0, [](auto x, auto) { return std::sqrt(x); });
    const Value value = std::sqrt(p.x[0]);
    // C leaves the sign of this infinity open.
    if (p.x[0].real() == -kInf && std::isnan(p.x[0].imag())) return Expected::anything();
    return {value, is_finite(value) && is_true(value) ? 2 * spacing(std::abs(value), p.result) : 0};
  };
  Sweep(ops::kSqrt, typing::floating).reference(root).run();
}

TEST(Sweep, rsqrt) {
  const auto inverse_root = [](const Point& p) -> Expected {
    if (!is_complex_at(p)) return 1 / std::sqrt(p.x[0].real());
    return roughly(p, 1.0L / std::sqrt(p.x[0]), 1 / std::sqrt(std::abs(p.x[0])));
  };
  Sweep(ops::kRsqrt, typing::floating).reference(inverse_root).max_ulp(1.5).run();
}

Expected quotient(const Point& p, Value a, Value b) {
  return is_complex_at(p) ? roughly(p, a / b, std::abs(a) / std::abs(b)) : ieee(p, a.real(), b.real(), std::divides());
}

TEST(Sweep, reciprocal) {
  Sweep(ops::kReciprocal, typing::floating).reference([](const Point& p) { return quotient(p, 1, p.x[0]); }).run();
}

TEST(Sweep, abs) {
  const auto types = [](const Signature& call) { return Rule(Typing{part_of(call.inputs[0].dtype)}); };
  const auto modulus = [](const Point& p) {
    const Real size = std::abs(p.x[0]);
    return Expected(size, p.x[0].imag() != 0 && std::isfinite(size) ? size * 0x1p-50 : 0);
  };
  Sweep(ops::kAbs, types).reference(modulus).run();
}

TEST(Sweep, neg) {
  const auto negated = [](const Point& p) { return is_complex_at(p) ? -p.x[0] : Value(-p.x[0].real()); };
  Sweep(ops::kNeg, typing::unchanged).reference(negated).run();
}

TEST(Sweep, nan_to_num) {
  const auto replaced = [](const Point& p) -> Real {
    const Real x = p.x[0].real();
    return std::isnan(x) ? p.attributes[0] : x == kInf ? p.attributes[1] : x == -kInf ? p.attributes[2] : x;
  };
  Sweep(ops::kNanToNum, typing::unchanged).reference(replaced).run();
}

// Arithmetic

Real wrapped(uint64_t bits) { return static_cast<Real>(static_cast<int64_t>(bits)); }

// self + sign * alpha * other
Expected scaled_sum(const Point& p, int sign) {
  const Value a = p.x[0];
  const Value b = p.x[1];
  const Value alpha = p.x[2];
  if (is_whole(p.result)) return wrapped(twos_complement(a) + sign * twos_complement(alpha) * twos_complement(b));
  const auto add = [&](Real x, Real y) { return ieee(p, x, sign * y, std::plus()); };
  if (!is_complex_at(p)) return add(a.real(), ieee(p, alpha.real(), b.real(), std::multiplies()));
  if (alpha == 1.0L) return Value(add(a.real(), b.real()), add(a.imag(), b.imag()));
  return roughly(p, a + Real(sign) * alpha * b, std::abs(a) + std::abs(alpha * b));
}

TEST(Sweep, add) {
  Sweep(ops::kAdd, typing::arithmetic).reference([](const Point& p) { return scaled_sum(p, 1); }).run();
}

TEST(Sweep, sub) {
  Sweep(ops::kSub, typing::arithmetic).reference([](const Point& p) { return scaled_sum(p, -1); }).run();
}

TEST(Sweep, mul) {
  const auto product = [](const Point& p) -> Expected {
    if (is_whole(p.result)) return wrapped(twos_complement(p.x[0]) * twos_complement(p.x[1]));
    if (is_complex_at(p)) return roughly(p, p.x[0] * p.x[1], std::abs(p.x[0] * p.x[1]));
    return ieee(p, p.x[0].real(), p.x[1].real(), std::multiplies());
  };
  Sweep(ops::kMul, typing::arithmetic).reference(product).run();
}

TEST(Sweep, div) {
  const auto types = [](const Signature& call) {
    const Rule rule = typing::arithmetic(call);
    return rule && is_whole(rule->result) ? Typing{kF32, kF32} : rule;
  };
  Sweep(ops::kDiv, types).reference([](const Point& p) { return quotient(p, p.x[0], p.x[1]); }).run();
}

Expected extreme(const Point& p, int sign) {
  Real best = -kInf;
  for (const Value& x : p.x) {
    if (std::isnan(x.real())) return kNaN;
    best = std::max(best, sign * x.real());
  }
  return best == 0 ? Expected::any_zero(0) : sign * best;
}
Expected greatest(const Point& p) { return extreme(p, 1); }
Expected least(const Point& p) { return extreme(p, -1); }

TEST(Sweep, maximum) { Sweep(ops::kMaximum, typing::promoted).reference(greatest).run(); }
TEST(Sweep, minimum) { Sweep(ops::kMinimum, typing::promoted).reference(least).run(); }

// Reductions

TEST(Sweep, amax) { Sweep(ops::kAmax, typing::unchanged).reference(greatest).run(); }
TEST(Sweep, amin) { Sweep(ops::kAmin, typing::unchanged).reference(least).run(); }
TEST(Sweep, max) { Sweep(ops::kMax, typing::unchanged).reference(greatest).run(); }
TEST(Sweep, min) { Sweep(ops::kMin, typing::unchanged).reference(least).run(); }

TEST(Sweep, all) {
  const auto all = [](const Point& p) { return std::all_of(p.x.begin(), p.x.end(), is_true); };
  Sweep(ops::kAll, typing::stored_to_bool).reference(all).run();
}

TEST(Sweep, any) {
  const auto any = [](const Point& p) { return std::any_of(p.x.begin(), p.x.end(), is_true); };
  Sweep(ops::kAny, typing::stored_to_bool).reference(any).run();
}

// The sum over `divisor`. Floats may be added in f64 in any order.
Expected total(const Point& p, int64_t divisor) {
  if (divisor == 0) return kNaN;
  if (is_whole(p.result)) {
    uint64_t sum = 0;
    for (const Value& x : p.x) sum += twos_complement(x);
    const uint64_t as_unsigned = sum / static_cast<uint64_t>(divisor);
    const int64_t as_signed = static_cast<int64_t>(sum) / divisor;
    return p.result == kU64 ? static_cast<Real>(as_unsigned) : static_cast<Real>(as_signed);
  }
  Value sum;
  Real size = 0;
  for (const Value& x : p.x) {
    sum += x;
    for (const Real part : {x.real(), x.imag()}) size += std::isfinite(part) ? std::fabs(part) : 0;
  }
  if (size > largest(kF64)) return Expected::anything();
  const Real roundings = static_cast<Real>(p.x.size());
  return {sum / Real(divisor), size * roundings * 0x1p-52 / divisor + std::numeric_limits<Real>::min()};
}

TEST(Sweep, reduce_sum) {
  const auto types = [](const Signature& call) {
    const DType dtype = call.chosen.value_or(is_whole(call.inputs[0].dtype) ? kI64 : call.inputs[0].dtype);
    return Rule(Typing{dtype, dtype});
  };
  Sweep(ops::kReduceSum, types).reference([](const Point& p) { return total(p, 1); }).run();
}

TEST(Sweep, mean) {
  const auto types = [](const Signature& call) {
    const DType dtype = call.chosen.value_or(is_whole(call.inputs[0].dtype) ? kF32 : call.inputs[0].dtype);
    return may_cast(call.inputs[0].dtype, dtype) ? Rule(Typing{dtype, dtype}) : Rule();
  };
  Sweep(ops::kMean, types).reference([](const Point& p) { return total(p, std::ssize(p.x)); }).run();
}

// Copies

Expected itself(const Point& p) { return p.x[0]; }
Rule to_output(const Signature& call) { return Typing{call.out, call.out}; }

TEST(Sweep, cast) {
  Sweep(ops::kCast,
        [](const Signature& call) {
          return Rule(Typing{*call.chosen, call.chosen});
        })
      .reference(itself)
      .run();
}

TEST(Sweep, copy) { Sweep(ops::kCopy, to_output).reference(itself).run(); }
TEST(Sweep, expand) { Sweep(ops::kExpand, typing::unchanged).reference(itself).run(); }
TEST(Sweep, fill) { Sweep(ops::kFill, to_output).reference(itself).run(); }

TEST(Sweep, zero) {
  Sweep(ops::kZero, to_output).reference([](const Point& /*point*/) { return 0; }).run();
}

}  // namespace
}  // namespace tolera::test
