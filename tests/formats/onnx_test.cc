// What the onnx package cannot write. tests/python/frameworks/test_onnx_files.py has the rest.
#include "core/fail.h"
#include "formats/helpers.h"

namespace tolera::test {
namespace {

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}
std::string number_field(uint64_t number, int64_t value) { return varint(number << 3) + varint(value); }
std::string bytes_field(uint64_t number, const std::string& bytes) {
  return varint(number << 3 | 2) + varint(bytes.size()) + bytes;
}
// Of u8, named w.
std::string initialiser(int64_t size, const std::string& data) {
  return bytes_field(5, number_field(1, size) + number_field(2, 2) + bytes_field(8, "w") + data);
}
std::string node_with(const std::string& output, const std::string& attribute) {
  return bytes_field(1, bytes_field(2, output) + bytes_field(5, bytes_field(1, "a") + attribute));
}

class Onnx : public FileTest {
 protected:
  std::filesystem::path model(const std::string& graph) const {
    return write("model.onnx", number_field(1, 10) + bytes_field(7, graph));
  }
};

TEST_F(Onnx, ReadsWhatTheOnnxPackageWrote) {
  EXPECT_EQ(contents(fixture("model.onnx")),
            (Lines{"y.then_branch/raw f32[2, 3]: 0 1 2 3 4 5", "y.weights f32[2]: 0 1", "raw f32[2, 3]: 0 1 2 3 4 5",
                   "FLOAT16 f16[3]: 0 1 2", "INT4 i8[3]: 0 1 2", "FLOAT6E2M3 f32[3]: 0 1 2"}));
  EXPECT_EQ(contents(fixture("tensor.pb")), Lines{" f32[2, 3]: 0 1 2 3 4 5"});
}

TEST_F(Onnx, JoinsPackedAndSingleItemsOfAList) {
  const std::string items = bytes_field(5, "\1\2") + number_field(5, 200) + bytes_field(99, "?") + bytes_field(5, "\4");
  EXPECT_EQ(contents(model(initialiser(4, items))), Lines{"w u8[4]: 1 2 200 4"});
}

TEST_F(Onnx, RefusesDataThatDoesNotFitTheShape) {
  EXPECT_SAYS(refusal(model(initialiser(3, bytes_field(9, "ab")))), "needs 3 bytes of data, but there are 2");
  EXPECT_SAYS(refusal(model(initialiser(1, bytes_field(5, "ab")))), "needs 1 bytes of data, but there are 2");
  EXPECT_SAYS(refusal(model(initialiser(3, ""))), "no data");
  EXPECT_SAYS(refusal(model(initialiser(-1, ""))), "negative");
  EXPECT_SAYS(refusal(model(initialiser(0, number_field(2, 99)))), "data type 99 is not supported");
  EXPECT_SAYS(refusal(model(initialiser(0, number_field(9, 1)))), "wrong type");
  EXPECT_SAYS(refusal(model(initialiser(0, "") + initialiser(0, ""))), "'w' occurs twice");
}

TEST_F(Onnx, StopsAtItsLimits) {
  std::string graph = initialiser(0, "");
  for (int depth = 0; depth < 256; ++depth) graph = node_with("y", bytes_field(6, graph));
  EXPECT_EQ(contents(model(graph)).size(), 1);
  EXPECT_SAYS(refusal(model(node_with("y", bytes_field(6, graph)))), "limit of 256 levels");
  EXPECT_SAYS(refusal(model(initialiser(1, bytes_field(1, std::string(64, '\1'))))), "limit of 64");
  EXPECT_SAYS(refusal(model(initialiser(0, bytes_field(8, std::string(65537, 'n'))))), "limit is 65536");

  std::string many;
  for (int i = 0; i < 300'000; ++i) many += bytes_field(10, "");
  EXPECT_SAYS(refusal(model(node_with("y", many))), "tensors, the limit for a model of this size");
  EXPECT_SAYS(refusal(model(node_with(std::string(60'000, 'y'), many))), "bytes, the limit for a model of this size");
}

}  // namespace
}  // namespace tolera::test
