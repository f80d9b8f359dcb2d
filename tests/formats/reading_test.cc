// Reading boxes, and what happens to files meanwhile.
#include <cstdlib>
#include <random>

#include "core/elements.h"
#include "core/layout.h"
#include "formats/helpers.h"
#include "formats/stored_tensor.h"
#include "support/errors.h"

namespace tolera::test {
namespace {

namespace fs = std::filesystem;
using Reading = FileTest;

// Each u32 holds its own position.
class CountingBytes final : public formats::Bytes {
 public:
  int64_t size() const override { return INT64_MAX; }
  formats::Reopen reopener() const override { return {}; }
  mutable int64_t reads = 0;
  mutable int64_t bytes_read = 0;

 private:
  void read_inside(int64_t offset, int64_t count, void* to) const override {
    ++reads;
    bytes_read += count;
    for (int64_t i = 0; i < count / 4; ++i) store_element(static_cast<uint32_t>(offset / 4 + i), to, i);
  }
};

// Checks each element of the box, and returns the bytes with their count of reads.
std::shared_ptr<CountingBytes> read_and_check(const Dims& shape, const Dims& strides, const Box& box) {
  auto bytes = std::make_shared<CountingBytes>();
  const formats::StoredTensor tensor{{DType::kU32, shape, strides}, {[&] { return bytes; }, 4 * 5}};
  Scratch scratch;
  const View view = formats::open_stored(tensor, "")->read(box, scratch);
  EXPECT_EQ(view.shape, box.extent);
  int64_t wrong = 0;
  for (int64_t i = 0; i < element_count(box.extent); ++i) {
    const Dims index = unravel(i, box.extent);
    const int64_t position = 5 + offset_of(box.origin, strides) + offset_of(index, strides);
    wrong += load_element<uint32_t>(view.data, offset_of(index, view.strides)) != position ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0);
  return bytes;
}

TEST_F(Reading, AnyBoxOfAnyViewHasTheRightElements) {
  std::mt19937 random(1);
  const std::vector<int64_t> some_strides = {0, 1, 1, 2, 3, 7, 12, 144, 500, 520, 6000, 16383, 100000};
  for (int trial = 0; trial < 2000; ++trial) {
    Dims shape;
    Dims strides;
    Box box;
    for (size_t axis = random() % 5; axis > 0; --axis) {
      shape.push_back(1 + random() % (trial % 2 == 0 ? 12 : 40));
      strides.push_back(some_strides[random() % some_strides.size()]);
      box.origin.push_back(random() % 2 * (random() % shape.back()));
      box.extent.push_back(1 + random() % (shape.back() - box.origin.back()));
    }
    read_and_check(shape, strides, box);
  }
}

TEST_F(Reading, TakesFewReadsAndLittleMoreThanTheBox) {
  EXPECT_EQ(read_and_check({900, 300}, {300, 1}, {{7, 0}, {200, 300}})->reads, 1);
  EXPECT_EQ(read_and_check({300, 900}, {1, 300}, {{0, 7}, {300, 200}})->reads, 1);
  EXPECT_LE(read_and_check({65536}, {2}, {{0}, {65536}})->reads, 8);
  EXPECT_EQ(read_and_check({9000, 9000}, {9000, 1}, {{5, 5}, {256, 256}})->bytes_read, 256 * 256 * 4);
  EXPECT_EQ(read_and_check({1000, 8}, {0, 1}, {{0, 0}, {1000, 8}})->bytes_read, 8 * 4);
}

uint8_t last_byte(const TensorReader& reader) {
  Scratch scratch;
  return load_element<uint8_t>(reader.read({{reader.layout().shape[0] - 1}, {1}}, scratch).data);
}

TEST_F(Reading, ReachesPastFourGibibytes) {
  constexpr int64_t kCount = (int64_t{1} << 32) + 3;
  const fs::path path = write(npy("{'descr':'|u1','fortran_order':False,'shape':(4294967299,)}", "\1\2\3"));
  fs::resize_file(path, fs::file_size(path) - 3 + kCount);
  EXPECT_EQ(last_byte(*open_tensors(path).tensors.at(0).open({kCount})), 0);
}

TEST_F(Reading, AFileThatShrinksOrChangesIsAnError) {
  const fs::path path = write(safetensors_of_bytes({{"w", "abc"}}));
  const TensorSource source = open_tensors(path).tensors.at(0);
  const auto reader = source.open({3});
  fs::resize_file(path, fs::file_size(path) - 1);
  const std::string shrank = path.native() + ": tensor 'w': the file shrank while it was being read";
  EXPECT_EQ(error_of([&] { last_byte(*reader); }), shrank);
  EXPECT_EQ(error_of([&] { source.open({3}); }), shrank);
  write(safetensors_of_bytes({{"other", "abc"}}));
  EXPECT_SAYS(error_of([&] { source.open({3}); }), "the file changed");
}

TEST_F(Reading, ListingLeavesNoFileOpen) {
  for (const char* name : {"fortran.npy", "deflated.npz", "dtypes.safetensors", "rezipped.pt", "legacy2.pt"}) {
    fs::copy_file(fixture(name), folder / name);
  }
  const auto open_files = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const auto before = open_files();
  const TensorSet set = open_tensors(folder);
  EXPECT_EQ(open_files(), before);
}

TEST_F(Reading, ALargeDeflatedMemberGoesThroughAnUnnamedFile) {
  const TensorSource source = open_tensors(fixture("large.npz")).tensors.at(0);
  const fs::path usual = fs::temp_directory_path();
  setenv("TMPDIR", folder.c_str(), 1);
  const auto reader = source.open(source.shape);
  EXPECT_EQ(last_byte(*reader), 7);
  EXPECT_TRUE(fs::is_empty(folder));
  setenv("TMPDIR", (folder / "absent").c_str(), 1);
  EXPECT_SAYS(refusal(fixture("large.npz")), "set TMPDIR");
  setenv("TMPDIR", usual.c_str(), 1);
}

}  // namespace
}  // namespace tolera::test
