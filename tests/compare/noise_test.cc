// Tensors that fail by noise alone must get no pattern, whatever their values, shape and criterion.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "report_reference.h"

namespace tolera::test {
namespace {

using enum DType;

struct Draw {
  Random& random;
  double noise;     // from 1e-7 to 0.1
  double row_gain;  // the same along one axis
  double choice;    // from 0 to 1, the same for the whole tensor

  double normal() const { return random.normal(); }
  double heavy() const { return random.normal() / random.normal(); }
  bool chance(double share) const { return random.uniform(0, 1) < share; }
  double level() const { return static_cast<double>(random.between(0, 1 + static_cast<int64_t>(3 * choice))); }
};

using Values = std::array<double, 2>;  // expected, and actual's error

struct Family {
  const char* name;
  std::vector<DType> dtypes;
  Values (*draw)(const Draw&);
};

Values unrelated(double expected, double actual) { return {expected, actual - expected}; }

const std::vector<DType> kAnyFloat = {kF32, kF32, kF16, kBF16, kF64};

const Family kFamilies[] = {
    {"plain", kAnyFloat,
     [](const Draw& d) {
       return Values{d.normal(), d.noise * d.normal()};
     }},
    {"near atol", {kF32}, [](const Draw& d) { return unrelated(d.normal() * 2.5e-6, d.normal() * 2.5e-6); }},
    {"near 1",
     {kBF16},
     [](const Draw& d) {
       return Values{1 + d.choice * d.normal() / 100, d.normal() / 200};
     }},
    {"tiny",
     {kF32, kBF16, kF64},
     [](const Draw& d) { return unrelated(d.normal() * 1e-5, d.normal() * d.noise * 1e-5); }},
    {"heavy tails",
     {kF32, kBF16, kF64},
     [](const Draw& d) {
       return Values{d.heavy(), d.noise * d.heavy()};
     }},
    {"few values", kAnyFloat, [](const Draw& d) { return unrelated(0.37 * d.level(), 0.37 * d.level()); }},
    {"sparse", kAnyFloat,
     [](const Draw& d) { return unrelated(d.chance(0.1) ? d.normal() : 0, d.chance(0.1) ? d.normal() : 0); }},
    {"rare errors", kAnyFloat,
     [](const Draw& d) {
       return Values{d.normal(), d.chance(0.02) ? d.normal() : 0};
     }},
    {"bool",
     {kBool},
     [](const Draw& d) {
       const bool bit = d.chance(d.choice * d.choice);
       return unrelated(bit, bit != d.chance(5 * d.noise + 0.01));
     }},
    {"small integers",
     {kI8, kI32, kI64},
     [](const Draw& d) {
       return Values{d.level(), d.chance(d.choice) ? std::rint(d.random.uniform(-1.5, 1.5)) : 0};
     }},
    {"rows with noise to scale",
     {kF32, kBF16, kF64},
     [](const Draw& d) {
       return Values{d.row_gain * d.normal(), d.row_gain * d.noise * d.normal()};
     }},
    {"rows with even noise",
     {kF32, kBF16, kF64},
     [](const Draw& d) {
       return Values{d.row_gain * d.normal(), d.noise * d.normal()};
     }},
};

Dims any_small_shape(Random& random) {
  if (random.one_in(2)) return random.pick<Dims>({{2}, {3}, {4}, {8}, {20}, {2, 2}, {2, 3}, {4, 4}, {2, 2, 2}, {5, 5}});
  return random.pick<Dims>({{300}, {2, 768}, {16, 16}, {3, 8, 8}, {64, 3}, {24, 40}, {2, 2, 2, 2, 2, 2}});
}

// The last of these cuts through the errors, wherever they lie.
CompareOptions any_criterion(Random& random, std::vector<double> gaps) {
  std::sort(gaps.begin(), gaps.end());
  const auto rank = static_cast<size_t>(random.pick({0.5, 0.9, 0.98}) * static_cast<double>(gaps.size()));
  return random.pick<CompareOptions>(
      {{}, {}, {.exact = true}, {.max_ulp = 2}, {.rtol = 1e-3}, {.rtol = 1e-2, .atol = 1e-2}, {.atol = gaps[rank]}});
}

TensorReport report_on_noise(const Family& family, Random& random) {
  const DType dtype = random.pick(family.dtypes);
  const Dims shape = any_small_shape(random);
  const auto axis = static_cast<int>(random.between(0, shape.size() - 1));
  std::vector<double> gains(shape[axis]);
  for (double& gain : gains) gain = std::exp(2 * random.normal());
  Draw draw{random, std::pow(10, random.uniform(-7, -1)), 1, random.uniform(0, 1)};
  Tensor actual(dtype, shape);
  Tensor expected(dtype, shape);
  std::vector<double> gaps;
  for (int64_t i = 0; i < actual.count(); ++i) {
    draw.row_gain = gains[index_of(i, shape)[axis]];
    const Values values = family.draw(draw);
    expected.set(i, values[0]);
    actual.set(i, values[0] + values[1]);
    gaps.push_back(static_cast<double>(std::abs(actual.get(i) - expected.get(i))));
  }
  return report_of(actual, expected, any_criterion(random, gaps));
}

void expect_few_patterns(int failures_per_family) {
  Random random(1);
  int failures = 0;
  int named = 0;
  std::string story;
  for (const Family& family : kFamilies) {
    for (const int enough = failures + failures_per_family; failures < enough;) {
      const TensorReport report = report_on_noise(family, random);
      failures += report.ok ? 0 : 1;
      const Diagnosis& found = report.diagnosis;
      if (found.patterns.empty()) continue;
      ++named;
      story += std::string(family.name) + ", " + text_of(report.actual->shape) + ": ";
      story += found.patterns[0].text + "\n";
    }
  }
  std::cout << named << " of " << failures << " failing tensors got a pattern\n" << story;
  EXPECT_LE(named, failures / 1000);
}

TEST(Noise, GetsAPatternAtMostOnceInAThousand) { expect_few_patterns(250); }

TEST(Noise, DISABLED_GetsAPatternAtMostOnceInAThousandOfMany) { expect_few_patterns(5000); }

}  // namespace
}  // namespace tolera::test
