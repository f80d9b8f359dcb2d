// What the shared sweep reaches too seldom: the dense kernels' edges, repeated rounds, and unaligned elements.
#include <gtest/gtest.h>

#include "cpu/operators/backend.h"
#include "cuda/device.h"
#include "cuda/operators/backend.h"
#include "ops/families.h"
#include "support/device_under_test.h"

namespace tolera::test {
namespace {

using enum DType;

// Runs an operator whose output is its last parameter on the device and on the CPU, and gives the device's engine.
std::string_view run_on_both(const ops::OpDef& op, const std::vector<Tensor*>& inputs, DType out_dtype,
                             const Dims& out_shape) {
  Tensor got(out_dtype, out_shape);
  Tensor want(out_dtype, out_shape);
  std::vector<Argument> arguments(op.params.size());
  std::vector<ops::Argument> layouts(op.params.size());
  std::vector<void*> addresses;
  for (size_t i = 0; i < inputs.size(); ++i) {
    arguments[i] = inputs[i];
    layouts[i] = &inputs[i]->layout();
    addresses.push_back(inputs[i]->at(0));
  }
  arguments.back() = &got;
  layouts.back() = &want.layout();
  addresses.push_back(want.at(0));
  run_op(op, arguments);
  const plan::Plan plan = plan::make_plan(op, layouts);
  plan::run(plan, {addresses}, cpu::backend());

  EXPECT_TRUE(got.guards_are_intact());
  const bool same_bytes = got.storage() == want.storage();
  for (int64_t i = 0; !same_bytes && i < got.count(); ++i) {
    if (is_identical(got.get(i), want.get(i))) continue;
    ADD_FAILURE() << op.name << " of " << inputs[0]->text() << " gives " << text_of(got.get(i)) << " at " << i
                  << ", not " << text_of(want.get(i));
    break;
  }
  return cuda::Backend({}).engine(plan.steps[0]);
}

TEST(DenseKernels, AgreeWithTheCpuAtTheEdgesOfPacketsBlocksAndGrids) {
  Random random(1);
  for (const DType dtype : {kF32, kF16, kBF16}) {
    // The last size is more than a full grid takes in one turn.
    for (const int64_t count :
         {2, 7, 8, 9, 2047, 2048, 4096, 4105, 65'536, 70'001, (1 << 25) / size_of(dtype) + 4099}) {
      Tensor a(dtype, {count});
      Tensor b(dtype, {count});
      for (int64_t i = 0; i < count; ++i) {
        // Of a 16-bit dtype, every value in turn.
        const uint64_t bits = dtype == kF32 ? random.bits() : i;
        const uint64_t near = bits + random.bits() % 3;
        std::memcpy(a.at(i), &bits, size_of(dtype));
        std::memcpy(b.at(i), &near, size_of(dtype));
      }
      EXPECT_EQ(run_on_both(ops::kIsClose, {&a, &b}, kBool, {count}), "cuda dense");
      EXPECT_EQ(run_on_both(ops::kDataCompare, {&a, &b}, kF32, {}), "cuda dense");
      if (count > 100'000) continue;
      EXPECT_EQ(run_on_both(ops::kSqrt, {&a}, dtype, {count}), "cuda dense");
      a.fill(1);
      b.fill(1);
      EXPECT_EQ(run_on_both(ops::kEqual, {&a, &b}, kBool, {1}), "cuda dense");
      b.set(count - 1, 2);
      run_on_both(ops::kEqual, {&a, &b}, kBool, {1});
    }
  }
}

TEST(GeneralKernels, MoveElementsThatAreNotAligned) {
  for (const DType dtype : {kF16, kF32, kF64, kC128}) {
    Tensor values = Tensor::of(dtype, {{1234, -5}, {-77, 0.1}, {300, 3}});
    const size_t bytes = 3 * size_of(dtype);
    const cuda::Buffer memory = cuda::allocate(0, 200);
    void* const addresses[] = {static_cast<char*>(memory.get()) + 1, static_cast<char*>(memory.get()) + 99};
    const ops::Argument arguments[] = {&values.layout(), &values.layout()};
    Tensor negated(dtype, {3});
    const cuda::Queue queue;
    queue.copy(addresses[0], values.at(0), bytes);
    cuda::run_and_wait(plan::make_plan(ops::kNeg, arguments), addresses, queue);
    queue.copy(negated.at(0), addresses[1], bytes);
    queue.synchronize();
    for (int i = 0; i < 3; ++i) EXPECT_EQ(negated.get(i), -values.get(i)) << name_of(dtype);
  }
}

TEST(Axes, ReachPastThirtyTwoBits) {
  cuda::Axes<2> axes{};
  axes.add(100'000, {1, 200'000});
  axes.add(100'000, {-100'000, 2});
  EXPECT_EQ(axes.offsets(axes.elements - 2), (std::array<int64_t, 2>{-9'999'700'001, 19'999'999'996}));
}

}  // namespace
}  // namespace tolera::test
