// npy, npz, safetensors and raw files.
#include "core/fail.h"
#include "core/interruption.h"
#include "formats/helpers.h"

namespace tolera::test {
namespace {

using namespace std::string_literals;
using Npy = FileTest;
using Npz = FileTest;
using Safetensors = FileTest;
using Raw = FileTest;
using AnyFile = FileTest;

TEST_F(AnyFile, ReadsEveryDTypeOfEachWriter) {
  for (const auto& [file, count] : {std::pair("dtypes.npz", 13), {"dtypes.safetensors", 18}, {"dtypes.pt", 18}}) {
    const Lines lines = contents(fixture(file));
    EXPECT_EQ(std::ssize(lines), count);
    for (const std::string& line : lines) {
      const std::string name = line.substr(0, line.find(' '));
      EXPECT_EQ(line, fmt::format("{} {}[3]: 1 2 4", name, parse_dtype(name))) << file;
    }
  }
}

TEST_F(AnyFile, IsRefusedWhereverItIsCut) {
  for (const char* name : {"fortran.npy", "deflated.npz", "dtypes.safetensors", "bare.pt", "legacy2.pt"}) {
    const std::string whole = content_of(fixture(name));
    for (size_t size = 16; size < whole.size(); size += 7) {
      EXPECT_SAYS(refusal(write(whole.substr(0, size))), "truncated") << name << " at " << size;
    }
  }
}

TEST_F(AnyFile, IsRefusedWhenWrittenTwiceIntoOneFile) {
  for (const char* name : {"fortran.npy", "dtypes.safetensors", "legacy2.pt"}) {
    EXPECT_SAYS(refusal(write(content_of(fixture(name)) + content_of(fixture(name)))), "extra data") << name;
  }
  for (const char* name : {"stored.npz", "bare.pt"}) {
    EXPECT_SAYS(refusal(write(content_of(fixture(name)) + content_of(fixture(name)))), "several") << name;
  }
}

TEST_F(AnyFile, ThatStandsInForDataIsRefusedEvenWithADType) {
  const Members cases = {{"", "empty"},
                         {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
                         {"\xef\xbb\xbf\n <!DOCTYPE HTML>", "HTML"},
                         {"<html>", "HTML"},
                         {"../../blobs/af9c", "link"},
                         {"$Version=1.0\n$Object.Count=1\ndims=2\n$End\n\1\2", "ATB"},
                         {"GGUF\3", "truncated"},
                         {"\x89HDF\r\n", "HDF5"}};
  for (const auto& [content, cause] : cases) EXPECT_SAYS(refusal(write(content), {.dtype = DType::kU8}), cause);
  EXPECT_SAYS(refusal(folder / "absent"), "No such file");
}

TEST_F(Npy, FortranOrderKeepsLogicalIndices) {
  std::string expected = " f32[2, 3, 4]:";
  for (int i = 0; i < 24; ++i) expected += fmt::format(" {}", i);
  EXPECT_EQ(contents(fixture("fortran.npy")), Lines{expected});
}

TEST_F(Npy, VoidNeedsAFittingDType) {
  EXPECT_SAYS(refusal(fixture("bf16.npy")), "give --dtype bf16");
  EXPECT_SAYS(refusal(fixture("bf16.npy"), {.dtype = DType::kF16}), "give --dtype bf16");
  EXPECT_EQ(contents(fixture("bf16.npy"), {.dtype = DType::kBF16}), Lines{" bf16[4]: 0 1 2 3"});
  const auto e5m2 = write(npy("{'descr':'<f1','fortran_order':False,'shape':()}", "@"));
  EXPECT_EQ(contents(e5m2, {.dtype = DType::kF8E5M2}), Lines{" f8e5m2[]: 2"});
}

TEST_F(Npy, OwnTypeAndShapeWinOverTheOptions) {
  EXPECT_EQ(contents(write(npy_of_bytes("\1\2")), {.dtype = DType::kF16, .shape = Dims{1}}), Lines{" u8[2]: 1 2"});
}

TEST_F(Npy, TakesTheHeadersOfOtherWriters) {
  const std::string header = R"({ "shape" : (1L, 2L,) , "fortran_order":False,u'descr':'<u1' }  )";
  EXPECT_EQ(contents(write(npy(header, "\1\2"))), Lines{" u8[1, 2]: 1 2"});
  const std::string padded = header + std::string(70000, ' ');
  EXPECT_EQ(contents(write("\x93NUMPY\3\0"s + little_endian(padded.size(), 4) + padded + "\1\2")),
            Lines{" u8[1, 2]: 1 2"});
}

TEST_F(Npy, RefusesDamagedAndOversizedHeaders) {
  std::string ones;
  for (int i = 0; i < 65; ++i) ones += "1,";
  const Members cases = {{"(-1,)", "negative"},
                         {"(4294967296, 4294967296)", "overflows"},
                         {"(0, 4294967296, 4294967296)", "overflows"},
                         {"(99999999999999999999,)", "below 2^63"},
                         {"(1 1)", "damaged"},
                         {"(1,), 'shape': (1,)", "repeated"},
                         {"(" + ones + ")", "limit of 64"}};
  for (const auto& [shape, cause] : cases) {
    EXPECT_SAYS(refusal(write(npy("{'descr':'|u1','fortran_order':False,'shape':" + shape + "}", "x"))), cause);
  }
  EXPECT_SAYS(refusal(write(npy("{'descr':'|u1','shape':()}", "x"))), "lacks");
  EXPECT_SAYS(refusal(write("\x93NUMPY\2\0\1\0\x10\0{"s)), "limit is 1048576");
  EXPECT_SAYS(refusal(write("\x93NUMPY\4\0\1\0\0\0{"s)), "version 4");
}

TEST_F(Npz, KeepsNamesOrderAndLayouts) {
  const Lines expected = {"z/fortran f32[2, 3]: 0 1 2 3 4 5",
                          "big.npy i16[3]: 0 1 2",
                          "big complex c64[2]: 1+2i 3-4i",
                          "权重 f64[]: 7",
                          "empty f32[0, 3]:",
                          "mask bool[2]: 0 1"};
  EXPECT_EQ(contents(fixture("stored.npz")), expected);
  EXPECT_EQ(contents(fixture("deflated.npz")), expected);
}

TEST_F(Npz, NamesEachUnreadableMemberUnlessItIsSkipped) {
  for (const std::string kind : {"object", "string", "structured", "long double", "date", "void"}) {
    const std::string message = refusal(fixture("refused.npz"), skipping_all_but(kind));
    const std::string start = fmt::format(": tensor '{}': ", kind);
    ASSERT_TRUE(message.starts_with(start)) << message;
    EXPECT_SAYS(message.substr(start.size(), message.find("(--skip") - start.size()), kind);
  }
  EXPECT_EQ(contents(fixture("refused.npz"), skipping_all_but("")), Lines{"good f32[2]: 0 1"});
  EXPECT_SAYS(refusal(write(stored_zip({{"w.npy", npy_of_bytes("a")}, {"notes", "b"}}))), "'notes': it is not a NumPy");
}

TEST_F(Npz, RefusesARepeatedName) {
  const std::string array = npy_of_bytes("a");
  EXPECT_SAYS(refusal(write(stored_zip({{"w.npy", array}, {"w.npy", array}}))), "occurs twice");
  EXPECT_SAYS(refusal(write(stored_zip({{"w.npy", array}, {"w", array}}))), "'w' occurs twice");
}

TEST_F(Npz, CanBeInterruptedWhileItInflates) {
  const TensorSource source = open_tensors(fixture("large.npz"), {}).tensors[0];
  int checks = 0;
  const Interruptible::Check check = [&](int64_t /*done*/) {
    if (++checks == 3) throw std::range_error("stop");
  };
  const Interruptible interruptible(check);
  EXPECT_THROW(source.open(source.shape), std::range_error);
}

// Fields of a directory entry, counted from its signature.
constexpr int kCrcAt = 16;
constexpr int kSizeAt = 24;
constexpr int kOffsetAt = 42;

std::string with_last_entry_field(std::string zip, int at, uint32_t value) {
  return zip.replace(zip.rfind("PK\1\2") + at, 4, little_endian(value, 4));
}

TEST_F(Npz, ChecksWhatItInflates) {
  const std::string small = content_of(fixture("deflated.npz"));
  EXPECT_SAYS(refusal(write(with_last_entry_field(small, kCrcAt, 1))), "'mask.npy' is corrupt: its CRC");
  EXPECT_SAYS(refusal(write(with_last_entry_field(small, kSizeAt, 129))), "declared size");
  EXPECT_SAYS(refusal(write(with_last_entry_field(small, kSizeAt, 131))), "declared size");
  EXPECT_SAYS(refusal(write(with_last_entry_field(small, kSizeAt, 1 << 30))), "claims 1073741824 bytes");
  EXPECT_SAYS(refusal(write(with_last_entry_field(content_of(fixture("large.npz")), kCrcAt, 1))), "its CRC");
}

TEST_F(Npz, RefusesADirectoryThatMultipliesOrHidesData) {
  const std::string zip = stored_zip({{"a.npy", npy_of_bytes("a")}, {"b.npy", npy_of_bytes("b")}});
  EXPECT_SAYS(refusal(write(with_last_entry_field(zip, kOffsetAt, 0))), "overlaps");
  std::string one = stored_zip({{"a.npy", npy_of_bytes("a")}});
  const size_t member_bytes = one.find("PK\1\2");
  one = with_last_entry_field(one.substr(0, member_bytes) + one, kOffsetAt, member_bytes);
  EXPECT_SAYS(refusal(write(one.replace(one.size() - 6, 4, little_endian(2 * member_bytes, 4)))), "data precedes");
  std::string zip64 = content_of(fixture("bare.pt"));
  zip64.replace(zip64.rfind("PK\6\6") + 32, 8, little_endian(10'000'001, 8));
  EXPECT_SAYS(refusal(write(zip64)), "limit is 10000000");
}

TEST_F(Safetensors, GoesByOffsetsAndListsInNaturalOrder) {
  const auto path = write(safetensors(R"({"l10":{"dtype":"I16","shape":[],"data_offsets":[1,3]},"__metadata__":null,
    "shape":{"shape":[0,2],"dtype":"F32","data_offsets":[1,1]},
    "\ud83d\ude00\"":{"dtype":"U8","shape":[1],"data_offsets":[3,4]},
    "l9":{"data_offsets":[0,1],"dtype":"BOOL","shape":[1],"note":[[1]]}} )",
                                      "\xff\1\1\7"));
  EXPECT_EQ(contents(path), (Lines{"l9 bool[1]: 1", "l10 i16[]: 257", "shape f32[0, 2]:", "😀\" u8[1]: 7"}));
}

TEST_F(Safetensors, RefusesAHeaderThatDoesNotDescribeTheData) {
  const Members cases = {
      {R"("b":{"dtype":"U8","shape":[2],"data_offsets":[1,3]})", "'b': the header is damaged: its data overlaps"},
      {R"("b":{"dtype":"U8","shape":[1],"data_offsets":[3,4]})", "follows a gap"},
      {R"("b":{"dtype":"U8","shape":[1],"data_offsets":[2,4]})", "needs 1 bytes"},
      {R"("b":{"dtype":"U8","shape":[2],"data_offsets":[4,2]})", "not [begin, end]"},
      {R"("b":{"dtype":"U8","shape":[-2],"data_offsets":[2,4]})", "whole number"},
      {R"("b":{"dtype":"U8","shape":[[2]],"data_offsets":[2,4]})", "whole number"},
      {R"("b":{"dtype":"U8","dtype":"I8","shape":[2],"data_offsets":[2,4]})", "one string"},
      {R"("b":{"dtype":"U8","data_offsets":[2,4]})", "lacks"},
      {R"("b":{"dtype":"F3","shape":[4],"data_offsets":[2,4]})", "'b': its dtype 'F3' is not supported"},
      {R"("a":{"dtype":"U8","shape":[2],"data_offsets":[2,4]})", "'a' occurs twice"},
      {fmt::format(R"("b":{{"dtype":"U8","shape":{},"data_offsets":[2,3]}})", Dims::filled(65, 1)), "limit of 64"},
      {R"("b":)", "not valid JSON"},
      {R"("__metadata__":)" + std::string(256, '[') + std::string(256, ']'), "limit of 256"},
      {'"' + std::string(65537, 'n') + "\":{}", "limit of 65536"}};
  for (const auto& [entry, cause] : cases) {
    const std::string header = R"({"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},)" + entry + "}";
    EXPECT_SAYS(refusal(write(safetensors(header, "abcd"))), cause);
  }
  EXPECT_SAYS(refusal(write(little_endian(100'000'001, 8) + "{\"")), "limit is 100000000");
  EXPECT_SAYS(refusal(write(safetensors("{}", ""))), "no tensors");
}

TEST_F(Safetensors, IsNotRawDataWhenItsNameSaysOtherwise) {
  const std::string cut = safetensors_of_bytes({{"w", "a"}}).substr(0, 20);
  EXPECT_SAYS(refusal(write("w.safetensors", cut), {.dtype = DType::kU8}), "truncated");
}

TEST_F(Raw, TakesAShapeOrItsPartners) {
  const auto path = write("\1\0\2\0\3\0\4\0"s);
  EXPECT_EQ(contents(path, {.dtype = DType::kI16, .shape = Dims{2, 2}}), Lines{" i16[2, 2]: 1 2 3 4"});
  const TensorSource flat = open_tensors(path, {.dtype = DType::kI16}).tensors.at(0);
  EXPECT_TRUE(flat.shapeless);
  EXPECT_EQ(flat.shape, Dims{4});
  Scratch scratch;
  EXPECT_EQ(*static_cast<const int16_t*>(flat.open({2, 2})->read({{1, 0}, {1, 1}}, scratch).data), 3);
}

TEST_F(Raw, MustFitExactly) {
  EXPECT_SAYS(refusal(write("abcde"), {.dtype = DType::kF32}), "does not fit dtype f32");
  EXPECT_SAYS(refusal(write("abcde"), {.dtype = DType::kU8, .shape = Dims{4}}), "does not fit shape [4]");
  EXPECT_SAYS(refusal(write("abcde"), {.dtype = DType::kU8, .shape = Dims{6}}), "does not fit shape [6]");
}

TEST_F(Raw, MayStartLikeAnotherFormat) {
  const std::string ids = little_endian(16, 8) + little_endian(123, 8) + little_endian(5, 8);
  EXPECT_EQ(contents(write(ids), {.dtype = DType::kI64}), Lines{" i64[3]: 16 123 5"});
  EXPECT_SAYS(refusal(write(ids)), "needs --dtype");
  EXPECT_EQ(contents(write("\x80\2N."), {.dtype = DType::kU8}), Lines{" u8[4]: 128 2 78 46"});
  EXPECT_SAYS(refusal(write("\x80\2N.")), "a plain pickle that holds no tensors");
  EXPECT_SAYS(refusal(write("\x80\2}(")), "truncated inside its pickle");
  EXPECT_SAYS(refusal(write("tjgg\1")), "a GGML file from before GGUF, which is not supported");
  EXPECT_SAYS(refusal(write("flax_model.msgpack", "\x81\xa1w")), "a Flax checkpoint");
  EXPECT_SAYS(refusal(write(stored_zip({{"config.json", "{}"}, {"model.weights.h5", "x"}}))), "a Keras model");
  EXPECT_SAYS(refusal(write("\x1f\x8b\x08")), "gzip");
}

}  // namespace
}  // namespace tolera::test
