#include <fstream>

#include "core/fail.h"
#include "formats/helpers.h"
#include "support/errors.h"

namespace tolera::test {
namespace {

using namespace std::string_literals;

std::string repeat(const std::string& part, int count) {
  std::string whole;
  for (int i = 0; i < count; ++i) whole += part;
  return whole;
}

// Opcodes for what no well-behaved writer makes. Strings are spelled as Python 2 does.
std::string text(const std::string& value) { return "T" + little_endian(value.size(), 4) + value; }
std::string integer(int64_t value) { return "\x8a\x08" + little_endian(value, 8); }
std::string tuple(const Dims& values) {
  std::string opcodes = "(";
  for (const int64_t value : values) opcodes += integer(value);
  return opcodes + "t";
}
std::string tensor(int64_t offset = 0, const Dims& shape = {2}, const Dims& strides = {1}, int64_t stored = 4) {
  return fmt::format("ctorch._utils\n_rebuild_tensor\n(({}ctorch\nByteStorage\n{}{}{}tQ{}{}{}tR", text("storage"),
                     text("0"), text("npu:0"), integer(stored), integer(offset), tuple(shape), tuple(strides));
}

class Torch : public FileTest {
 protected:
  std::filesystem::path checkpoint(const std::string& opcodes) const {
    return write(stored_zip({{"a/data.pkl", "\x80\2" + opcodes + "."}, {"a/data/0", "\1\2\3\4"}}));
  }
};

TEST_F(Torch, ReadsTheSameFromEveryContainerAndProtocol) {
  const Lines expected = {"transposed f32[4, 3]: 0 4 8 1 5 9 2 6 10 3 7 11",
                          "sliced f32[2, 2]: 4 6 8 10",
                          "expanded f32[2, 2]: 0 1 0 1",
                          "conj c64[2]: 1-2i 3+4i",
                          "neg f32[2]: -2 4",
                          "tagged f32[2]: 0 1",
                          "tagged.scale f32[1]: 0",
                          "model.a.w f32[2]: 0 1",
                          "model.b.w f32[2]: 0 1",
                          "state.0.0 f32[1]: 0",
                          "state.0.1.0 f32[]: 0",
                          "state.(1, x) f32[1]: 0",
                          "array i16[2, 3]: 0 100 200 300 400 500",
                          "big f32[2]: 0 1",
                          "permuted f32[2, 2, 2]: 0 1 4 5 2 3 6 7",
                          "bf16 bf16[2]: 0 1",
                          "none f32[0]:"};
  for (const char* name : {"zip2.pt", "zip5.pt", "legacy2.pt", "legacy4.pt", "rezipped.pt"}) {
    EXPECT_EQ(contents(fixture(name)), expected) << name;
  }
  EXPECT_EQ(contents(fixture("bare.pt")), Lines{" f32[2]: 0 1"});
  EXPECT_EQ(contents(fixture("big_endian.pt")), Lines{"w f32[3]: 0 1 2"});
}

TEST_F(Torch, ReadsPython2OrderedDictsAndNamesAnyPlainKey) {
  EXPECT_EQ(contents(checkpoint("ccollections\nOrderedDict\n]](" + text("w") + tensor(1) + "ea\x85R")),
            Lines{"w u8[2]: 2 3"});
  const std::string keys = "J\xff\xff\xff\xffh\1M\xff\xffh\1I5000000000\nh\1Nh\1G\x40\0\0\0\0\0\0\0h\1"s;
  EXPECT_EQ(contents(checkpoint(tensor(0, {}, {}) + "q\0010}(" + keys + "u")),
            (Lines{"-1 u8[]: 1", "65535 u8[]: 1", "5000000000 u8[]: 1", "None u8[]: 1", "2.0 u8[]: 1"}));
}

TEST_F(Torch, NamesEachUnreadableTensorUnlessItIsSkipped) {
  const Members cases = {{"sparse", "it is a sparse tensor"},
                         {"quantised", "it is a quantised tensor"},
                         {"meta", "it is a meta tensor"},
                         {"masked", "it is a masked array"},
                         {"set", "it hides tensors inside"},
                         {"bits", "its dtype 'torch.bits8' is not supported"},
                         {"huge", "it expands a storage of 1 elements to 4294967297; the limit is 4294967296"}};
  for (const auto& [name, cause] : cases) {
    EXPECT_SAYS(refusal(fixture("refused.pt"), skipping_all_but(name)), fmt::format("tensor '{}': {}", name, cause));
  }
  const Lines readable = contents(fixture("refused.pt"),
                                  skipping({"sparse", "quantised", "meta", "module", "masked", "set", "bits", "huge"}));
  EXPECT_EQ(readable,
            (Lines{"good f32[2]: 0 1", "namespace.mean f32[2]: 0 1", "objects.0 f32[1]: 0", "objects.1 f32[2]: 0 1"}));
  EXPECT_SAYS(refusal(checkpoint("}cm\nEnum\n)R" + tensor() + "s")), "gives no name");
}

TEST_F(Torch, RefusesFilesThatAreNoCheckpoint) {
  EXPECT_SAYS(refusal(fixture("clash.pt")), "'a.b' occurs twice");
  EXPECT_SAYS(refusal(fixture("training_args.bin")), "holds no tensors");
  EXPECT_SAYS(refusal(write(stored_zip({{"a/constants.pkl", "N."}}))), "'data.pkl' is missing");
  EXPECT_SAYS(refusal(write(stored_zip({{"a/data.pkl", "N."}, {"b/data.pkl", "N."}}))), "other files");
  EXPECT_SAYS(refusal(write(stored_zip({{"a/data.pkl", tensor() + "."}}))), "storage '0' is missing");
}

TEST_F(Torch, ComparesATensorThatIsADictKeyToo) {
  EXPECT_EQ(contents(checkpoint("}" + tensor() + tensor(2) + "s")), (Lines{"#0.key u8[2]: 1 2", "#0 u8[2]: 3 4"}));
}

TEST_F(Torch, ReadsTensorsFromAnNpuWithoutTakingTheirFormatForFlags) {
  std::string on_npu = tensor(1);
  on_npu.replace(0, on_npu.find('('), "ctorch_npu.utils.storage\n_rebuild_npu_tensor\n");
  on_npu.insert(on_npu.size() - 2, "\x89N" + integer(29));
  EXPECT_EQ(contents(checkpoint(on_npu)), Lines{" u8[2]: 2 3"});
}

TEST_F(Torch, ReadsScriptsProgramsAndPlainPickles) {
  const Lines state = {"weight f32[2, 3]: 0 1 2 3 4 5", "bias f32[2]: 0 1"};
  for (const char* name : {"module1.pt", "script.pt", "program.pt2"}) EXPECT_EQ(contents(fixture(name)), state) << name;
  for (const char* name : {"plain.pkl", "dict.npy"}) EXPECT_EQ(contents(fixture(name)), Lines{"w f32[2]: 0 1"}) << name;
  EXPECT_EQ(contents(fixture("distributed")), state);
}

TEST_F(Torch, NeverCallsWhatAPickleNames) {
  const std::filesystem::path witness = folder / "witness";
  const std::string call = "cos\nmkdir\n" + text(witness) + "\x85R";
  EXPECT_EQ(contents(checkpoint(call + tensor() + "\x86")), Lines{"1 u8[2]: 1 2"});
  EXPECT_FALSE(exists(witness));
}

TEST_F(Torch, KeepsViewsInsideTheirStorage) {
  EXPECT_EQ(contents(checkpoint(tensor(1, {2}, {2}))), Lines{" u8[2]: 2 4"});
  EXPECT_EQ(contents(checkpoint(tensor(3, {1}, {INT64_MAX}))), Lines{" u8[1]: 4"});
  EXPECT_SAYS(refusal(checkpoint(tensor(2, {2}, {2}))), "reaches past");
  EXPECT_SAYS(refusal(checkpoint(tensor(INT64_MAX))), "reaches past");
  EXPECT_SAYS(refusal(checkpoint(tensor(-1))), "negative");
  EXPECT_SAYS(refusal(checkpoint(tensor(1, {2}, {-1}))), "negative");
  EXPECT_SAYS(refusal(checkpoint(tensor(0, {3}, {INT64_MAX}))), "overflows");
  EXPECT_SAYS(refusal(checkpoint(tensor(0, {2, 2}, {1}))), "but strides");
  EXPECT_SAYS(refusal(checkpoint(tensor(0, {2}, {1}, 5))), "should have 5 bytes");
  EXPECT_SAYS(refusal(checkpoint(tensor(0, Dims::filled(65, 1), Dims::filled(65, 1)))), "limit of 64");
}

TEST_F(Torch, RefusesDamagedPickles) {
  for (const std::string& opcodes : {"R"s, "t"s, "h\5"s, "NN"s, "}(Nu"s, "NNa"s, "NNb"s, "NN\x93"s, "N(\x85"s, "\xff"s,
                                     "N.N"s, "Nr\xff\xff\xff\xff"s}) {
    EXPECT_SAYS(refusal(checkpoint(opcodes)), "the pickle is damaged") << opcodes;
  }
  EXPECT_SAYS(refusal(checkpoint("\x8e" + little_endian(UINT64_MAX, 8))), "truncated");
}

TEST_F(Torch, StopsPicklesThatUnfold) {
  const std::string doubling = repeat("q\1h\1\x86", 60);
  EXPECT_SAYS(refusal(checkpoint(tensor() + doubling)), "shared containers multiply to more than 250");
  const std::string long_key = "}" + text(std::string(60000, 'k'));
  EXPECT_SAYS(refusal(checkpoint(long_key + tensor() + doubling + "s")), "steps, the limit for a pickle of this size");
  EXPECT_EQ(contents(checkpoint("N" + doubling + tensor() + "\x86")), Lines{"1 u8[2]: 1 2"});
  EXPECT_EQ(contents(checkpoint(tensor() + repeat("\x85", 256))).size(), 1);
  EXPECT_SAYS(refusal(checkpoint(tensor() + repeat("\x85", 257))), "limit of 256");
  EXPECT_SAYS(refusal(checkpoint("N" + repeat("\x85", 100000))), "limit of 256");
  EXPECT_SAYS(refusal(checkpoint("}" + text(std::string(65537, 'k')) + tensor() + "s")), "limit of 65536");
  EXPECT_SAYS(refusal(checkpoint("}N" + doubling + tensor() + "s")), "limit of 65536");
  EXPECT_SAYS(refusal(checkpoint(repeat("]", 4'000'000))), "the limit for a file of this size");
}

TEST_F(Torch, StopsManyViewsOfFewBytes) {
  const std::string expanded = tensor(0, {int64_t{1} << 32}, {0});
  const auto path = checkpoint("(" + repeat(expanded, 3) + tensor() + "t");
  EXPECT_SAYS(error_of([&] { open_tensors(path, {}); }),
              "tensor '2': with it, the file's expanded views have more elements than the limit of 8589934592");
  EXPECT_EQ(open_tensors(path, skipping({"2"})).tensors.size(), 3);

  constexpr int kStored = 1 << 20;
  const auto tied = [&](int names) {
    const std::string pickle = "(" + tensor(0, {kStored}, {1}, kStored) + "q\1" + repeat("h\1", names - 1) + "t.";
    return write(stored_zip({{"a/data.pkl", pickle}, {"a/data/0", std::string(kStored, 'x')}}));
  };
  EXPECT_EQ(open_tensors(tied(8192 + 256), {}).tensors.size(), 8192 + 256);
  EXPECT_SAYS(error_of([&] { open_tensors(tied(8500), {}); }), "elements, the limit for a file of this size");
}

TEST_F(Torch, RefusesAPickleOfMoreThanAGibibyte) {
  constexpr int64_t kTooLong = (1 << 30) + 1;
  const std::string magic = content_of(fixture("legacy2.pt")).substr(0, 15);
  // A long string stays in the file, unless it is needed, as the name of a class is.
  const std::string start = magic + "M\xe9\3.N.\x8d" + little_endian(kTooLong, 8);
  const auto legacy = write(start);
  std::filesystem::resize_file(legacy, start.size() + kTooLong);
  std::ofstream(legacy, std::ios::app) << "\x8c\1x\x93)R.].";
  EXPECT_SAYS(refusal(legacy), "limit of 1073741824 bytes");

  // The directory claims that the member is deflated, and how far it would unfold.
  std::string zip = stored_zip({{"a/data.pkl", std::string(2 << 20, 'x')}});
  const size_t entry = zip.rfind("PK\1\2");
  zip[entry + 10] = 8;
  EXPECT_SAYS(refusal(write(zip.replace(entry + 24, 4, little_endian(kTooLong, 4)))), "limit is 1073741824");
  EXPECT_SAYS(refusal(write(zip.replace(entry + 24, 4, little_endian(1 << 29, 4)))), "limit for a file of this size");
}

}  // namespace
}  // namespace tolera::test
