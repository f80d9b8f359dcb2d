// What the CPU promises of the primitives beyond map and sum: threads change nothing, and overlap spoils nothing.
#include <gtest/gtest.h>

#include "cpu/threads.h"
#include "ops/families.h"
#include "plan/overlap.h"
#include "runtime/run.h"
#include "support/device_under_test.h"

namespace tolera::test {
namespace {

using enum DType;

Tensor noise(const Dims& shape) {
  Random random(count_of(shape));
  Tensor tensor(kF32, shape);
  for (int64_t i = 0; i < tensor.count(); ++i) tensor.set(i, random.uniform(-1, 1));
  return tensor;
}

void expect_same_on_any_threads(const ops::OpDef& op, std::vector<Argument> arguments, const Layout& result) {
  const int usual = cpu::thread_count();
  std::vector<std::vector<std::byte>> results;
  for (const int threads : {1, 2, 7}) {
    cpu::set_thread_count(threads);
    Tensor out(result, 0);
    arguments[op.output_position()] = &out;
    run_op(op, arguments);
    results.push_back(out.storage());
    EXPECT_TRUE(results.back() == results.front()) << op.name << " on " << threads;
  }
  cpu::set_thread_count(usual);
}

TEST(Primitives, ThreadsNeverChangeAResult) {
  Tensor a = noise({200, 700});
  Tensor b = noise({700, 300});
  expect_same_on_any_threads(ops::kMatmul, {&a, &b, {}}, {kF32, {200, 300}});
  expect_same_on_any_threads(ops::kLayerNorm, {&b, Dims{300}, {}, {}, {}, {}, {}, {}}, b.layout());
}

TEST(Primitives, ArgmaxFindsTheFirstOfEqualMaximaAcrossParts) {
  Tensor x(Layout(kF32, {600, 500}, {1, 600}), 0);
  x.fill(0);
  // In memory they lie in the opposite order.
  for (const int64_t position : {499, 150'250, 299'500}) x.set(position, 1);
  Tensor out(kI64, {});
  run_op(ops::kArgmax, {&x, {}, {}, &out});
  EXPECT_EQ(out.get(0), Value(499));
}

TEST(OverlapGuard, CopiesOnlyWhatIsAtRisk) {
  float memory[8] = {};
  const Layout four(kF32, {4});
  const ops::Argument arguments[] = {&four, &four};
  const plan::Plan plan = plan::make_plan(ops::kNeg, arguments);
  const auto copies = [&](int input, int output) {
    void* const addresses[] = {memory + input, memory + output};
    return plan::protect_inputs(plan, addresses) != nullptr;
  };
  EXPECT_FALSE(copies(0, 0));
  EXPECT_FALSE(copies(0, 4));
  EXPECT_FALSE(copies(4, 0));
  EXPECT_TRUE(copies(0, 3));
  EXPECT_TRUE(copies(3, 0));
}

TEST(OverlapGuard, LetsAGatherOverwriteItsSourceAndItsIndex) {
  int64_t memory[] = {3, 0, 1, 2};
  const Layout four(kI64, {4});
  const ops::Argument arguments[] = {&four, Scalar(0), &four, &four};
  void* const addresses[] = {memory, memory, memory};
  runtime::run_on_cpu(plan::make_plan(ops::kIndexSelect, arguments), addresses);
  EXPECT_EQ(std::vector(memory, memory + 4), (std::vector<int64_t>{2, 3, 0, 1}));
}

}  // namespace
}  // namespace tolera::test
