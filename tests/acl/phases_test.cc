// The two phases of aclnn operators, and the objects that they take.
#include <cmath>
#include <cstdlib>
#include <memory>

#include "client.h"

namespace tolera::test {
namespace {

using Phases = OnDevice;
constexpr int kNull = ACLNN_ERR_PARAM_NULLPTR;
constexpr int kInvalid = ACLNN_ERR_PARAM_INVALID;

TEST_F(Phases, FollowStridesOffsetsAndBroadcasting) {
  const Memory x(Floats{-1, 1, 4, 9, 16, 25, 36});
  const Memory roots(Floats(6));
  EXPECT_OK(RUN(Sqrt, Tensor(x.data(), {3, 2}, ACL_FLOAT, {1, 3}, 1), Tensor(roots.data(), {3, 2})));
  EXPECT_EQ(roots.read(), (Floats{1, 4, 2, 5, 3, 6}));

  const Memory row(Floats{2, 6.5});
  const Memory close(Bytes(6, 9));
  EXPECT_OK(RUN(IsClose, Tensor(roots.data(), {3, 2}), Tensor(row.data(), {2}), 0.1, 0.0, false,
                Tensor(close.data(), {3, 2}, ACL_BOOL)));
  EXPECT_EQ(close.read<uint8_t>(), (Bytes{0, 0, 1, 0, 0, 1}));
}

TEST_F(Phases, PassEveryKindOfArgument) {
  const Memory x(Floats{1, 2, NAN, 4});
  const Tensor matrix(x.data(), {2, 2});
  EXPECT_OK(RUN(InplaceNanToNum, matrix, 3.0F, 0.0F, 0.0F));
  double ten = 10;
  int64_t two = 2;
  aclScalar* const other = aclCreateScalar(&ten, ACL_DOUBLE);
  aclScalar* const alpha = aclCreateScalar(&two, ACL_INT64);
  EXPECT_OK(RUN(InplaceAdds, matrix, other, alpha));
  EXPECT_EQ(x.read(), (Floats{21, 22, 23, 24}));

  const int64_t axis = -1;
  aclIntArray* const axes = aclCreateIntArray(&axis, 1);
  const Memory sums(std::vector<double>(2));
  EXPECT_OK(RUN(ReduceSum, matrix, axes, true, ACL_DOUBLE, Tensor(sums.data(), {2, 1}, ACL_DOUBLE)));
  EXPECT_EQ(sums.read<double>(), (std::vector<double>{43, 47}));
  EXPECT_OK(RUN(InplaceFillScalar, Tensor(x.data(), {2}, ACL_FLOAT, {2}, 1), other));
  EXPECT_EQ(x.read(), (Floats{21, 10, 23, 10}));
  EXPECT_OK(aclDestroyIntArray(axes));
  EXPECT_OK(aclDestroyScalar(other));
  EXPECT_OK(aclDestroyScalar(alpha));
}

// Phase one shares its work between calls that are alike, so each of these differs from the last in one respect.
TEST_F(Phases, NoCallIsMistakenForAnEarlierOne) {
  const Memory x(Floats{1, 2, 4, 8});
  const Memory result(Floats{0});
  const Tensor out(result.data(), {});
  const auto result_of = [&](aclnnStatus status) { return status == 0 ? result.read()[0] : -1; };
  EXPECT_EQ(result_of(RUN(Max, Tensor(x.data(), {2}), out)), 2);
  EXPECT_EQ(result_of(RUN(Min, Tensor(x.data(), {2}), out)), 1);
  EXPECT_EQ(result_of(RUN(Max, Tensor(x.data(), {3}), out)), 4);
  EXPECT_EQ(result_of(RUN(Max, Tensor(x.data(), {2}, ACL_FLOAT, {3}), out)), 8);
  EXPECT_EQ(result_of(RUN(Max, Tensor(x.data(), {2}, ACL_FLOAT, {}, 1), out)), 4);
  EXPECT_EQ(result_of(RUN(Max, Tensor(x.data(), {2}, ACL_COMPLEX64), out)), -1);

  const Tensor eight(x.data(), {}, ACL_FLOAT, {}, 3);
  for (float factor : {2.0F, 3.0F}) {
    aclScalar* const scalar = aclCreateScalar(&factor, ACL_FLOAT);
    EXPECT_EQ(result_of(RUN(Muls, eight, scalar, out)), 8 * factor);
    EXPECT_OK(aclDestroyScalar(scalar));
    EXPECT_TRUE(refused(RUN(Muls, eight, scalar, out), kInvalid, "other is stale"));
  }
  EXPECT_EQ(result_of(RUN(DataCompare, eight, Tensor(x.data(), {}), 6.0, 0.0, out)), 1);
  EXPECT_EQ(result_of(RUN(DataCompare, eight, Tensor(x.data(), {}), 7.0, 0.0, out)), 0);

  const Memory sums(Floats(2));
  for (const int64_t axis : {0, 1}) {
    aclIntArray* const axes = aclCreateIntArray(&axis, 1);
    EXPECT_OK(RUN(ReduceSum, Tensor(x.data(), {2, 2}), axes, false, ACL_FLOAT, Tensor(sums.data(), {2})));
    EXPECT_EQ(sums.read(), axis == 0 ? (Floats{5, 10}) : (Floats{3, 12}));
    EXPECT_OK(aclDestroyIntArray(axes));
  }
}

TEST_F(Phases, EmptyTensorsNeedNoData) {
  const Tensor empty(nullptr, {0, 3});
  const Memory verdict(Bytes{9});
  EXPECT_OK(RUN(Sqrt, empty, empty));
  EXPECT_OK(RUN(Equal, empty, empty, Tensor(verdict.data(), {1}, ACL_BOOL)));
  EXPECT_EQ(verdict.read<uint8_t>(), Bytes{1});
}

TEST_F(Phases, BadArgumentsAreNamedAndNothingIsWritten) {
  const Memory x(Floats(6));
  const Memory result(Bytes(6, 9));
  const Tensor a(x.data(), {2, 3});
  const Tensor out(result.data(), {2, 3}, ACL_BOOL);
  const auto is_close = [&](const aclTensor* self, const aclTensor* other, double rtol = 0) {
    return RUN(IsClose, self, other, rtol, 0.0, false, out);
  };
  const Tensor wrong_all_over(x.data(), {4}, ACL_INT32);
  EXPECT_TRUE(refused(is_close(Tensor(x.data(), {4}, ACL_INT4), nullptr), kNull, "aclnnIsClose: other is null"));
  EXPECT_TRUE(refused(is_close(a, wrong_all_over), kInvalid, "aclnnIsClose: self is f32 and other is i32"));
  EXPECT_TRUE(refused(is_close(a, Tensor(x.data(), {4})), kInvalid, "self [2, 3] and other [4] do not broadcast"));
  EXPECT_TRUE(refused(is_close(a, Tensor(x.data(), Shape(9, 1))), kInvalid, "other has rank 9"));
  EXPECT_TRUE(refused(is_close(a, Tensor(x.data(), {1LL << 40, 1LL << 40})), kInvalid, "overflows"));
  EXPECT_TRUE(refused(is_close(a, Tensor(x.data(), {1}, ACL_FLOAT, {}, INT64_MAX)), kInvalid, "overflows"));
  EXPECT_TRUE(refused(is_close(a, a, -1), kInvalid, "rtol is -1"));
  EXPECT_TRUE(refused(is_close(a, Tensor(x.data(), {1}, ACL_COMPLEX32)), kInvalid, "other is ACL_COMPLEX32"));
  EXPECT_TRUE(
      refused(is_close(a, Tensor(x.data(), {1}, ACL_FLOAT, {}, 0, ACL_FORMAT_FRACTAL_NZ)), kInvalid, "format 29"));
  EXPECT_TRUE(refused(is_close(a, Tensor(nullptr, {1})), kNull, "other has elements, but its data pointer is null"));
  EXPECT_TRUE(refused(is_close(a, Tensor(static_cast<char*>(x.data()) + 1, {1})), kInvalid, "not aligned for f32"));
  EXPECT_TRUE(refused(aclnnSqrtGetWorkspaceSize(a, a, nullptr, nullptr), kNull, "workspaceSize is null"));
  EXPECT_EQ(result.read<uint8_t>(), Bytes(6, 9));
}

TEST_F(Phases, ViewsMustStayInsideLiveBlocks) {
  auto x = std::make_unique<Memory>(Floats(6));
  EXPECT_TRUE(refused(RUN(InplaceSqrt, Tensor(x->data(), {6}, ACL_FLOAT, {}, 1)), kInvalid, "bytes [4, 28)"));
  EXPECT_TRUE(refused(RUN(InplaceSqrt, Tensor(x->data(), {4}, ACL_FLOAT, {2})), kInvalid, "holds only [0, 24)"));

  const Tensor tensor(x->data(), {6});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnInplaceSqrtGetWorkspaceSize(tensor, &size, &executor));
  x.reset();
  EXPECT_TRUE(refused(aclnnInplaceSqrt(nullptr, 0, executor, nullptr), kInvalid, "was freed"));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST_F(Phases, AnExecutorRunsOnceAndOnlyItsOwnOperator) {
  const Memory x(Floats{16});
  const Tensor tensor(x.data(), {1});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnInplaceSqrtGetWorkspaceSize(tensor, &size, &executor));
  EXPECT_TRUE(refused(aclnnNeg(nullptr, 0, executor, nullptr), kInvalid, "comes from aclnnInplaceSqrt"));
  EXPECT_OK(aclnnInplaceSqrt(nullptr, 0, executor, nullptr));

  // The next executor takes the same slot.
  aclOpExecutor* next = nullptr;
  EXPECT_OK(aclnnInplaceSqrtGetWorkspaceSize(tensor, &size, &next));
  EXPECT_TRUE(refused(aclnnInplaceSqrt(nullptr, 0, executor, nullptr), kInvalid, "destroyed or spent"));
  EXPECT_TRUE(refused(aclnnInplaceSqrt(nullptr, 0, nullptr, nullptr), kNull, "executor is null"));
  EXPECT_OK(aclDestroyAclOpExecutor(next));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(x.read(), Floats{4});
}

TEST_F(Phases, ARepeatableExecutorFollowsATensorThatWasRedefined) {
  const Memory first(Floats{4});
  const Memory second(Floats{9});
  const Memory result(Floats(1));
  const Tensor in(nullptr, {1});
  const Tensor out(result.data(), {1});
  EXPECT_OK(aclSetRawTensorAddr(in, first.data()));
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnSqrtGetWorkspaceSize(in, out, &size, &executor));
  EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));

  const int64_t one = 1;
  EXPECT_OK(aclInitTensor(in, &one, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &one, 1, nullptr));
  EXPECT_OK(aclSetRawTensorAddr(in, second.data()));
  EXPECT_OK(aclnnSqrt(nullptr, 0, executor, nullptr));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(result.read(), Floats{3});
}

TEST_F(Phases, ARepeatableExecutorTakesNewAddresses) {
  const Memory first(Floats{0, 4});
  const Memory second(Floats{0, 9});
  const Memory results(Floats(3));
  auto* const result = static_cast<float*>(results.data());
  const Tensor in(nullptr, {1}, ACL_FLOAT, {}, 1);
  const Tensor out(nullptr, {1});
  EXPECT_TRUE(refused(AclSetTensorAddr(nullptr, 1, out, result), ACLNN_ERR_INNER_NULLPTR, "executor is null"));
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnSqrtGetWorkspaceSize(in, out, &size, &executor));
  EXPECT_OK(aclSetAclOpExecutorRepeatable(executor));

  EXPECT_OK(aclSetInputTensorAddr(executor, 0, in, first.data()));
  EXPECT_OK(aclnnSqrt(nullptr, 0, executor, nullptr));
  EXPECT_OK(AclSetTensorAddr(executor, 0, in, second.data()));
  EXPECT_OK(aclSetOutputTensorAddr(executor, 0, out, result + 1));
  EXPECT_OK(aclnnSqrt(nullptr, 0, executor, nullptr));
  EXPECT_OK(aclSetRawTensorAddr(out, result + 2));
  EXPECT_OK(aclnnSqrt(nullptr, 0, executor, nullptr));
  EXPECT_TRUE(refused(aclSetInputTensorAddr(executor, 1, in, nullptr), kInvalid, "index is 1"));
  EXPECT_TRUE(refused(aclSetTensorAddr(executor, 1, in, nullptr), kInvalid, "the tensor is its self"));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(results.read(), (Floats{2, 3, 3}));
}

TEST_F(Phases, MovingAnInPlaceTensorMovesInputAndOutput) {
  const Memory first(Floats{4});
  const Memory second(Floats{9});
  const Tensor tensor(first.data(), {1});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_OK(aclnnInplaceSqrtGetWorkspaceSize(tensor, &size, &executor));
  EXPECT_OK(aclSetInputTensorAddr(executor, 0, tensor, second.data()));
  EXPECT_OK(synchronized(aclnnInplaceSqrt(nullptr, 0, executor, nullptr)));
  EXPECT_EQ(first.read(), Floats{4});
  EXPECT_EQ(second.read(), Floats{3});
}

TEST_F(Phases, TensorsReportWhatTheyWereGiven) {
  const Tensor tensor(nullptr, {2, 3}, ACL_INT8, {}, 5, ACL_FORMAT_NCL);
  int64_t* values = nullptr;
  uint64_t count = 0;
  EXPECT_OK(aclGetViewStrides(tensor, &values, &count));
  EXPECT_EQ(Shape(values, values + count), (Shape{3, 1}));
  delete[] values;
  int64_t offset = 0;
  aclDataType type = ACL_DT_UNDEFINED;
  EXPECT_OK(aclGetViewOffset(tensor, &offset));
  EXPECT_EQ(offset, 5);
  EXPECT_OK(aclInitTensor(tensor, nullptr, 0, ACL_BF16, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr));
  EXPECT_OK(aclGetDataType(tensor, &type));
  EXPECT_EQ(type, ACL_BF16);
  EXPECT_TRUE(refused(aclGetViewShape(tensor, nullptr, &count), kNull, "aclGetViewShape"));

  const int64_t negative = -1;
  EXPECT_EQ(aclCreateTensor(&negative, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr), nullptr);
  EXPECT_EQ(recent_message(), "aclCreateTensor: viewDims is [-1]; no entry may be negative");
}

TEST_F(Phases, AListDestroysItsMembersAndHandlesKnowTheirKind) {
  const aclTensor* const member =
      aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr);
  aclTensorList* const list = aclCreateTensorList(&member, 1);
  uint64_t size = 0;
  EXPECT_OK(aclGetTensorListSize(list, &size));
  EXPECT_EQ(size, 1U);
  EXPECT_TRUE(refused(aclDestroyTensor(reinterpret_cast<aclTensor*>(list)), kInvalid, "is no aclTensor"));
  EXPECT_OK(aclDestroyTensorList(list));
  EXPECT_TRUE(refused(aclDestroyTensor(member), kInvalid, "already destroyed"));
  EXPECT_OK(aclDestroyTensor(nullptr));
}

class Chips : public OnDevice {
 protected:
  static aclError stand_in_for(const char* name) {
    EXPECT_OK(aclFinalize());
    setenv("TOLERA_SOC", name, 1);
    const aclError status = aclInit(nullptr);
    unsetenv("TOLERA_SOC");
    return status;
  }
};

TEST_F(Chips, RefuseInPhaseOneWhatTheyLack) {
  const Memory x(Floats(2));
  const Tensor f32(x.data(), {1});
  const Tensor bf16(x.data(), {1}, ACL_BF16);
  EXPECT_EQ(std::string(aclrtGetSocName()).substr(0, 9), "Ascend950");
  EXPECT_OK(RUN(DataCompare, bf16, bf16, 0.0, 0.0, f32));

  EXPECT_OK(stand_in_for("Ascend910B1"));
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
  EXPECT_OK(RUN(InplaceSqrt, bf16));
  EXPECT_TRUE(refused(RUN(DataCompare, f32, f32, 0.0, 0.0, f32), kInvalid, "Ascend910B1 (TOLERA_SOC) lacks"));

  const Tensor u16(x.data(), {1, 1}, ACL_UINT16);
  EXPECT_OK(RUN(Eye, 1, 1, Tensor(x.data(), {1, 1})));
  EXPECT_TRUE(refused(RUN(Eye, 1, 1, u16), kInvalid, "out is u16, which Ascend910B1"));
  EXPECT_TRUE(refused(RUN(Eye, 1, 1, Tensor(x.data(), {1, 1}, ACL_DOUBLE)), kInvalid, "out is f64, which Ascend910B1"));
  float one = 1;
  const aclScalar* const value = aclCreateScalar(&one, ACL_FLOAT);
  EXPECT_OK(RUN(InplaceFillScalar, f32, value));
  EXPECT_TRUE(refused(RUN(InplaceFillScalar, u16, value), kInvalid, "is u16, which Ascend910B1"));
  EXPECT_OK(aclDestroyScalar(value));

  EXPECT_OK(stand_in_for("Ascend910B"));
  EXPECT_OK(RUN(InplaceSqrt, f32));
  EXPECT_TRUE(refused(RUN(InplaceSqrt, bf16), kInvalid, "self is bf16, which Ascend910B (TOLERA_SOC) refuses"));
  EXPECT_TRUE(refused(RUN(Cast, f32, ACL_BF16, bf16), kInvalid, "out is bf16"));

  EXPECT_TRUE(refused(stand_in_for("Ascend1"), ACL_ERROR_INVALID_PARAM, "known values: Ascend910A"));
  EXPECT_OK(aclInit(nullptr));
}

}  // namespace
}  // namespace tolera::test
