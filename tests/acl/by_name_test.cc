// Operators called by name, and inference with unknown shapes.
#include <array>
#include <cmath>

#include "acl/acl_op_compiler.h"
#include "client.h"

namespace tolera::test {
namespace {

constexpr int kInput = ACL_ERROR_OP_INPUT_NOT_MATCH;
constexpr int kOutput = ACL_ERROR_OP_OUTPUT_NOT_MATCH;
constexpr int kAttribute = ACL_ERROR_OP_ATTR_NOT_MATCH;

using Range = std::array<int64_t, 2>;

class ByName : public OnDevice {
 protected:
  struct Operand {
    aclTensorDesc* description;
    aclDataBuffer* buffer;
  };

  void TearDown() override {
    for (const Operand& operand : operands_) {
      aclDestroyTensorDesc(operand.description);
      EXPECT_OK(aclDestroyDataBuffer(operand.buffer));
    }
    aclopDestroyAttr(attributes);
    OnDevice::TearDown();
  }

  Operand operand(const Shape& shape, const Memory* memory = nullptr, aclDataType type = ACL_FLOAT) {
    operands_.push_back(
        {aclCreateTensorDesc(type, static_cast<int>(shape.size()), shape.data(), ACL_FORMAT_ND),
         memory != nullptr ? aclCreateDataBuffer(memory->data(), memory->size()) : aclCreateDataBuffer(nullptr, 0)});
    return operands_.back();
  }

  aclError execute(const char* op, const std::vector<Operand>& inputs, Operand output) {
    std::vector<aclTensorDesc*> descriptions;
    std::vector<aclDataBuffer*> buffers;
    for (const Operand& input : inputs) {
      descriptions.push_back(input.description);
      buffers.push_back(input.buffer);
    }
    return synchronized(aclopCompileAndExecuteV2(op, static_cast<int>(inputs.size()), descriptions.data(),
                                                 buffers.data(), 1, &output.description, &output.buffer, attributes,
                                                 ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, nullptr));
  }

  // Null when inference fails.
  aclTensorDesc* infer(const char* op, std::vector<aclTensorDesc*> inputs) {
    aclTensorDesc* output = operand({}, nullptr, ACL_DT_UNDEFINED).description;
    const int count = static_cast<int>(inputs.size());
    return aclopInferShape(op, count, inputs.data(), nullptr, 1, &output, attributes) == 0 ? output : nullptr;
  }

  aclTensorDesc* described(const Shape& shape) { return operand(shape).description; }

  static Shape shape_of(const aclTensorDesc* description) {
    EXPECT_NE(description, nullptr) << recent_message();
    Shape shape(aclGetTensorDescNumDims(description));
    for (size_t i = 0; i < shape.size(); ++i) EXPECT_OK(aclGetTensorDescDimV2(description, i, &shape[i]));
    return shape;
  }

  static Range range_of(const aclTensorDesc* description, size_t axis) {
    Range range{};
    EXPECT_OK(aclGetTensorDescDimRange(description, axis, 2, range.data()));
    return range;
  }

  aclopAttr* const attributes = aclopCreateAttr();

 private:
  std::vector<Operand> operands_;
};

TEST_F(ByName, AttributesReplaceDefaults) {
  const Memory a(Floats{1, 1.0005F, 1.1F, NAN});
  const Memory b(Floats(4, 1));
  const Memory count(Floats{-1});
  EXPECT_OK(execute("DataCompare", {operand({4}, &a), operand({4}, &b)}, operand({}, &count)));
  EXPECT_EQ(count.read(), Floats{1});
  EXPECT_OK(aclopSetAttrFloat(attributes, "rtol", 0));
  EXPECT_OK(execute("DataCompare", {operand({4}, &a), operand({4}, &b)}, operand({1}, &count)));
  EXPECT_EQ(count.read(), Floats{2});
}

TEST_F(ByName, EqualIsElementwiseAndTensorEqualIsNot) {
  const Memory a(Floats{1, 2});
  const Memory b(Floats{1, 3});
  const Memory out(Bytes{9, 9});
  const Operand unknown = operand({-2}, &out, ACL_BOOL);
  EXPECT_OK(execute("Equal", {operand({2}, &a), operand({2}, &b)}, unknown));
  EXPECT_EQ(out.read<uint8_t>(), (Bytes{1, 0}));
  EXPECT_EQ(shape_of(unknown.description), Shape{2});
  EXPECT_OK(execute("TensorEqual", {operand({2}, &a), operand({2}, &b)}, operand({1}, &out, ACL_BOOL)));
  EXPECT_EQ(out.read<uint8_t>(), (Bytes{0, 0}));
}

TEST_F(ByName, AnswersToTheWordsOfOnnxRuntime) {
  const Memory x(Floats{7, -9});
  const Memory y(Floats{2, 4});
  const Memory whole(std::vector<int32_t>(2));
  EXPECT_OK(execute("Div", {operand({2}, &x), operand({2}, &y)}, operand({2}, &y)));
  EXPECT_EQ(y.read(), (Floats{3.5, -2.25}));
  EXPECT_OK(aclopSetAttrInt(attributes, "dst_type", ACL_INT32));
  EXPECT_OK(execute("Cast", {operand({2}, &y)}, operand({2}, &whole, ACL_INT32)));
  EXPECT_EQ(whole.read<int32_t>(), (std::vector{3, -2}));
  EXPECT_OK(aclopSetAttrDataType(attributes, "dtype", ACL_INT32));
  EXPECT_TRUE(refused(execute("Cast", {operand({2}, &y)}, operand({2}, &whole, ACL_INT32)), kAttribute, "not both"));
}

TEST_F(ByName, AConstantInputIsCopied) {
  const Memory out(Floats{0});
  const Operand input = operand({1});
  float value = 49;
  EXPECT_OK(aclSetTensorConst(input.description, &value, sizeof value));
  value = 0;
  EXPECT_OK(execute("Sqrt", {input}, operand({1}, &out)));
  EXPECT_EQ(out.read(), Floats{7});
}

TEST_F(ByName, EachMistakeHasItsStatus) {
  const Memory x(Floats(4, 16));
  const Operand good = operand({4}, &x);
  EXPECT_TRUE(refused(execute("Conv2D", {good}, good), ACL_ERROR_OP_NOT_FOUND, "'Conv2D'"));
  EXPECT_TRUE(refused(execute(nullptr, {good}, good), ACL_ERROR_INVALID_PARAM, "opType is null"));
  EXPECT_TRUE(refused(execute("Sqrt", {good, good}, good), kInput, "but got 2"));
  EXPECT_TRUE(refused(execute("Sqrt", {operand({4}, &x, ACL_INT32)}, good), kInput, "is i32"));
  EXPECT_TRUE(
      refused(execute("Sqrt", {operand({5}, &x)}, operand({5}, &x)), kInput, "has 16 bytes, but f32 [5] needs 20"));
  EXPECT_TRUE(refused(execute("Sqrt", {operand({-1}, &x)}, good), ACL_ERROR_OP_UNSUPPORTED_DYNAMIC, "[-1]"));
  EXPECT_TRUE(refused(execute("Sqrt", {good}, operand({2, 2}, &x)), kOutput, "the result is f32 [4]"));
  EXPECT_TRUE(refused(execute("Sqrt", {good}, operand({4}, &x, ACL_FLOAT16)), kOutput, "the output is f16"));
  EXPECT_TRUE(refused(execute("Add", {good, operand({3}, &x)}, good), kInput, "do not broadcast"));

  const Operand flags = operand({4}, &x, ACL_BOOL);
  for (const float tolerance : {-1.0F, INFINITY}) {
    EXPECT_OK(aclopSetAttrFloat(attributes, "tolerance", tolerance));
    EXPECT_TRUE(refused(execute("ApproximateEqual", {good, good}, flags), kAttribute, "tolerance"));
  }
  EXPECT_TRUE(refused(execute("IsClose", {good, good}, flags), kAttribute, "it has: rtol, atol, equal_nan"));
  EXPECT_OK(aclopSetAttrString(attributes, "tolerance", "1"));
  EXPECT_TRUE(refused(execute("ApproximateEqual", {good, good}, flags), kAttribute, "aclopSetAttrFloat"));
  EXPECT_EQ(x.read(), Floats(4, 16));
}

TEST_F(ByName, InferenceKeepsWhatIsUnknown) {
  const aclTensorDesc* const close = infer("IsClose", {described({-1, -1, 1}), described({5, -1})});
  EXPECT_EQ(shape_of(close), (Shape{-1, 5, -1}));
  EXPECT_EQ(aclGetTensorDescType(close), ACL_BOOL);
  EXPECT_EQ(aclGetTensorDescSize(close), 0U);
  EXPECT_EQ(aclGetTensorDescNumDims(infer("IsClose", {described({-2}), described({3})})), ACL_UNKNOWN_RANK);
  EXPECT_EQ(shape_of(infer("DataCompare", {described({-1, 4}), described({-1, 4})})), Shape{});
  EXPECT_EQ(infer("DataCompare", {described({-1, 4}), described({3, 4})}), nullptr);
}

TEST_F(ByName, InferenceCarriesRanges) {
  aclTensorDesc* const a = described({-1, -1});
  aclTensorDesc* const b = described({-1, -1});
  int64_t a_ranges[][2] = {{2, 8}, {1, 4}};
  int64_t b_ranges[][2] = {{4, 16}, {3, 9}};
  EXPECT_OK(aclSetTensorShapeRange(a, 2, a_ranges));
  EXPECT_OK(aclSetTensorShapeRange(b, 2, b_ranges));
  EXPECT_EQ(range_of(infer("Sqrt", {a}), 0), (Range{2, 8}));
  const aclTensorDesc* const sum = infer("Add", {a, b});
  EXPECT_EQ(range_of(sum, 0), (Range{4, 8}));
  EXPECT_EQ(range_of(sum, 1), (Range{3, 9}));

  const int64_t axis = 0;
  EXPECT_OK(aclopSetAttrListInt(attributes, "dim", 1, &axis));
  EXPECT_EQ(range_of(infer("ReduceSum", {b}), 0), (Range{3, 9}));
}

}  // namespace
}  // namespace tolera::test
