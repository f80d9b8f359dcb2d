// The root-mean-square error as a plan of four operators: checked once, then run with a workspace of the caller's.
#include <cstdio>
#include <vector>

#include "tolera/tolera.h"

int main() try {
  const std::vector<float> actual{1, 2, 3, 4};
  const std::vector<float> expected{1, 2, 6, 8};

  tolera::PlanBuilder builder;
  const auto a = builder.input({tolera::DType::kF32, {4}});
  const auto e = builder.input({tolera::DType::kF32, {4}});
  const auto gap = builder.apply("sub", {a, e});
  const auto square = builder.apply("mul", {gap, gap});
  const auto mean = builder.apply("mean", {square});
  builder.output(builder.apply("sqrt", {mean}));
  const tolera::Plan plan = builder.build();

  float rmse = 0;
  std::vector<std::byte> workspace(plan.workspace_size());
  plan.run({actual, expected}, {tolera::MutableView(&rmse, {})}, workspace);
  std::printf("rmse: %g\n", rmse);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
