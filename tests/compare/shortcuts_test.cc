// Whatever the pass skips in long tensors must not show in the report: equal stretches, ties, and steps that it only
// bounds.
#include <gtest/gtest.h>

#include <cmath>

#include "compare/run/sets.h"
#include "report_reference.h"

namespace tolera::test {
namespace {

using enum DType;

Real typical_size(DType dtype) { return dtype == kBool ? 1.5 : is_whole(dtype) ? 30 : 1; }

Value bell(Random& random, DType dtype) {
  const Value value = Value(random.normal(), random.normal()) * typical_size(dtype);
  return lowest(dtype) < 0 ? value : Value(std::fabs(value.real()));
}

Pair blank_pair(Random& random, DType actual, DType expected) {
  const Dims shape{random.between(100, 400), random.pick<int64_t>({128, 131, 256})};
  const Layout by_columns(expected, shape, {1, shape[0]});
  return {Tensor(actual, shape), random.one_in(4) ? Tensor(by_columns, 0) : Tensor(expected, shape)};
}

// Each side is rounded from values that differ by a few steps, and now and then one value is a little further off.
Pair rounded_pair(Random& random, DType actual, DType expected) {
  Pair pair = blank_pair(random, actual, expected);
  const Real step = std::max(spacing(1, actual), spacing(1, expected));
  pair.rtol = static_cast<double>(random.pick<Real>({0, step, 0.1, 1.0L / 3, 2 * step}));
  pair.atol = static_cast<double>(random.pick<Real>({0, spacing(0, actual), step, 4 * step}));
  const Real noise = step * random.pick({0.0, 0.1, 1.0});
  const bool is_relative = random.one_in(2);
  const Real scale = is_whole(actual) ? 1 : random.pick({1.0, 1.0, 0x1p-7, 0x1p-14});
  Random bulk = random.fork();
  for (int64_t i = 0; i < pair.actual.count(); ++i) {
    const Value e = bulk.one_in(50) ? Value() : bell(bulk, expected) * scale;
    const Real reach = (is_relative ? std::abs(e) / typical_size(actual) : scale) * (bulk.one_in(20'000) ? 2 : 1);
    pair.expected.set(i, e);
    pair.actual.set(i, pair.expected.get(i) + Value(bulk.uniform(-1, 1), bulk.uniform(-1, 1)) * noise * reach);
  }
  return pair;
}

Pair any_rounded_pair(Random& random) {
  const DType actual = random.pick({kF32, kF16, kBF16, kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ, kI8, kU8, kC64});
  const DType other = actual == kC64 ? kC128 : random.pick({kF64, kF32, kBF16, kF16});
  if (random.one_in(2) || is_whole(actual)) return rounded_pair(random, actual, actual);
  return random.one_in(4) ? rounded_pair(random, other, actual) : rounded_pair(random, actual, other);
}

void check_report(const Pair& pair, CompareOptions options) {
  options.diagnose = false;
  const TensorReport report = report_of(pair.actual, pair.expected, options);
  check_verdict(pair, options, report);
  check_figures(pair, report);
}

TEST(Shortcuts, FindEveryRecordAmongTies) {
  for_all(150, [](Random& random) {
    const Pair pair = any_rounded_pair(random);
    CompareOptions by_steps{.rounded = random.one_in(2)};
    if (!by_steps.rounded) by_steps.max_ulp = random.pick<uint64_t>({0, 1, 2});
    check_report(pair, random.one_in(3) ? by_steps : tolerances_of(pair));
  });
}

// The same bytes, perhaps after a long run of zeros, and with at most a few exceptions.
Pair nearly_identical_pair(Random& random, DType dtype) {
  Pair pair = blank_pair(random, dtype, dtype);
  pair.equal_nan = random.one_in(2);
  const int64_t count = pair.actual.count();
  const int64_t zeros = random.pick<int64_t>({0, 0, 1, count / 2, count});
  const Real scale = is_whole(dtype) ? 1 : random.pick({1.0, 1.0, 1e-25, 1e25});
  const auto set_both = [&](int64_t position, Value value) {
    pair.actual.set(position, value);
    pair.expected.set(position, value);
  };
  Random bulk = random.fork();
  for (int64_t i = 0; i < count; ++i) set_both(i, i < zeros ? Value() : bell(bulk, dtype) * scale);
  for (int64_t left = random.between(0, 2); left > 0; --left)
    set_both(random.between(0, count - 1), random.wild_value(dtype));
  if (random.one_in(2)) pair.actual.set(random.between(0, count - 1), random.wild_value(dtype));
  return pair;
}

TEST(Shortcuts, GiveTheFiguresOfEqualStretchesInEveryDType) {
  for (const DType dtype : every_dtype()) {
    for_all(10, [&](Random& random) {
      const Pair pair = nearly_identical_pair(random, dtype);
      check_report(pair, tolerances_of(pair));

      Real squares = 0;
      Real finite = 0;
      for (int64_t i = 0; i < pair.actual.count(); ++i) {
        if (!is_finite(pair.actual.get(i)) || !is_finite(pair.expected.get(i))) continue;
        squares += std::norm(pair.expected.get(i));
        finite += 1;
      }
      const auto rms = report_of(pair.actual, pair.expected, {.diagnose = false}).figures.expected_rms;
      if (finite > 0 && std::fabs(rms.value() - std::sqrt(squares / finite)) > 1e-5 * *rms)
        refute(pair.text() + ": rms");
    });
  }
}

std::vector<std::string> texts_of(const std::vector<Caveat>& caveats) {
  std::vector<std::string> texts(caveats.size());
  std::transform(caveats.begin(), caveats.end(), texts.begin(), [](const Caveat& caveat) { return caveat.text; });
  return texts;
}

TEST(Shortcuts, GiveAVerdictWithoutFiguresTheSameCaveats) {
  int with_caveats = 0;
  for_all(200, [&](Random& random) {
    const DType dtype = random.pick({kF32, kF16, kBF16, kF64, kF8E4M3FN, kI8});
    Pair pair = random.one_in(4) ? nearly_identical_pair(random, dtype) : rounded_pair(random, dtype, dtype);
    pair.atol = random.pick({pair.atol, 0.05, 1000.0});
    const Real factor = random.pick({1.0, 1.0, 0.0, 0.2, 0.995});
    for (int64_t i = 0; i < pair.actual.count(); ++i) pair.actual.set(i, pair.actual.get(i) * factor);

    const TensorSet actual{{source_of("x", pair.actual.view())}};
    const TensorSet expected{{source_of("x", pair.expected.view())}};
    CompareOptions options = tolerances_of(pair);
    options.diagnose = false;
    const Report whole = compare_sets(actual, expected, options);
    check_verdict(pair, options, whole.tensors[0]);
    const std::optional<Report> passed = pass_without_figures(actual, expected, options, {}, {});
    if (passed.has_value() != whole.ok) refute(pair.text() + ": another verdict");
    if (passed && texts_of(passed->caveats) != texts_of(whole.caveats)) refute(pair.text() + ": other caveats");
    with_caveats += passed && !passed->caveats.empty() ? 1 : 0;
  });
  EXPECT_GT(with_caveats, 0);
}

}  // namespace
}  // namespace tolera::test
