// Entries with lists, integers, optional tensors and several outputs.
#include "acl/acl_op_compiler.h"
#include "acl/client.h"

namespace tolera::test {
namespace {

using Signatures = OnDevice;
using Ints = std::vector<int32_t>;

TEST_F(Signatures, ArgMaxIndexSelectAndMatmul) {
  const Memory x(Floats{1, 5, 3, 2});
  const Memory best(Ints(2));
  const Memory out(Floats(4));
  const Tensor square(x.data(), {2, 2});
  const Tensor index(best.data(), {2}, ACL_INT32);
  const Tensor result(out.data(), {2, 2});
  EXPECT_OK(RUN(ArgMax, square, 1, false, index));
  EXPECT_EQ(best.read<int32_t>(), (Ints{1, 0}));
  EXPECT_OK(RUN(IndexSelect, square, 0, index, result));
  EXPECT_EQ(out.read(), (Floats{3, 2, 1, 5}));
  EXPECT_OK(RUN(IndexSelect, square, 1, index, result));
  EXPECT_EQ(out.read(), (Floats{5, 1, 2, 3}));
  EXPECT_OK(RUN(Matmul, square, result, result, 1));
  EXPECT_EQ(out.read(), (Floats{15, 16, 19, 9}));
}

TEST_F(Signatures, ABadIndexFailsTheNextSynchronize) {
  const Memory x(Floats{1, 2});
  const Memory index(Ints{0, -1});
  const Memory out(Floats{7, 7});
  EXPECT_TRUE(
      refused(RUN(IndexSelect, Tensor(x.data(), {2}), 0, Tensor(index.data(), {2}, ACL_INT32), Tensor(out.data(), {2})),
              507015, "index holds -1, which is outside [0, 2)"));
  EXPECT_EQ(out.read(), (Floats{7, 7}));
}

TEST_F(Signatures, LayerNormTellsWhichOptionalTensorIsGiven) {
  const Memory x(Floats{1, 5});
  const Memory factor(Floats{10, 20});
  const Memory out(Floats(2));
  const Memory statistic(Floats(1));
  const Tensor in(x.data(), {2});
  const Tensor row(factor.data(), {2});
  const Tensor result(out.data(), {2});
  const Tensor one(statistic.data(), {1});
  const int64_t size = 2;
  aclIntArray* const shape = aclCreateIntArray(&size, 1);
  EXPECT_OK(RUN(LayerNorm, in, shape, row, nullptr, 0, result, one, nullptr));
  EXPECT_EQ(out.read(), (Floats{-10, 20}));
  EXPECT_EQ(statistic.read(), Floats{3});
  EXPECT_OK(RUN(LayerNorm, in, shape, nullptr, row, 0, result, nullptr, one));
  EXPECT_EQ(out.read(), (Floats{9, 21}));
  EXPECT_EQ(statistic.read(), Floats{0.5});
  EXPECT_TRUE(refused(RUN(LayerNorm, in, shape, row, row, 0, nullptr, one, one), 161001, "out is null"));
  aclDestroyIntArray(shape);
}

TEST_F(Signatures, CatTakesAnyNumberOfTensors) {
  const Memory x(Floats{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25});
  for (const int64_t count : {1, 5, 26}) {
    std::vector<const aclTensor*> parts;
    Floats reversed;
    for (int64_t i = count - 1; i >= 0; --i) {
      const int64_t one = 1;
      parts.push_back(aclCreateTensor(&one, 1, ACL_FLOAT, nullptr, i, ACL_FORMAT_ND, &one, 1, x.data()));
      reversed.push_back(static_cast<float>(i));
    }
    aclTensorList* const list = aclCreateTensorList(parts.data(), parts.size());
    const Memory out((Floats(count)));
    EXPECT_OK(LAUNCH(nullptr, Cat, list, 0, Tensor(out.data(), {count})));
    EXPECT_OK(aclDestroyTensorList(list));
    EXPECT_OK(aclrtSynchronizeStream(nullptr));
    EXPECT_EQ(out.read(), reversed);
  }
  const aclTensor* const none = nullptr;
  aclTensorList* const list = aclCreateTensorList(&none, 1);
  EXPECT_TRUE(refused(RUN(Cat, list, 0, Tensor(x.data(), {1})), 161001, "tensors[0] is null"));
  aclDestroyTensorList(list);
}

TEST_F(Signatures, OnlyTheCEntryNarrowsDTypes) {
  const Memory x(std::vector<int16_t>{1, 2});
  const Tensor shorts(x.data(), {2}, ACL_INT16);
  EXPECT_TRUE(refused(RUN(Neg, shorts, shorts), 161002, "self is i16; accepted: i8 i32 i64"));
}

TEST_F(Signatures, ListsAndIntegersWorkByName) {
  const Memory x(Floats{1, 2});
  const Memory out(Floats(4));
  const int64_t column[] = {2, 1};
  const int64_t square[] = {2, 2};
  aclTensorDesc* const part = aclCreateTensorDesc(ACL_FLOAT, 2, column, ACL_FORMAT_ND);
  aclTensorDesc* result = aclCreateTensorDesc(ACL_FLOAT, 2, square, ACL_FORMAT_ND);
  aclDataBuffer* const input = aclCreateDataBuffer(x.data(), x.size());
  aclDataBuffer* output = aclCreateDataBuffer(out.data(), out.size());
  aclTensorDesc* parts[] = {part, part};
  aclDataBuffer* inputs[] = {input, input};
  aclopAttr* const attributes = aclopCreateAttr();
  EXPECT_OK(aclopSetAttrInt(attributes, "dim", 1));
  EXPECT_OK(synchronized(aclopExecuteV2("cat", 2, parts, inputs, 1, &result, &output, attributes, nullptr)));
  EXPECT_EQ(out.read(), (Floats{1, 1, 2, 2}));
  aclopDestroyAttr(attributes);
  for (aclDataBuffer* buffer : {input, output}) aclDestroyDataBuffer(buffer);
  for (aclTensorDesc* description : {part, result}) aclDestroyTensorDesc(description);
}

}  // namespace
}  // namespace tolera::test
