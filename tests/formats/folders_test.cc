// Shard indexes and folders.
#include <sys/stat.h>

#include "core/fail.h"
#include "formats/folder/folder_walk.h"
#include "formats/helpers.h"
#include "formats/listing.h"
#include "support/errors.h"

namespace tolera::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Folder = FileTest;

constexpr std::string_view kPointer = "version https://git-lfs.github.com/spec/v1\n";

class Shards : public FileTest {
 protected:
  Shards() {
    write("1.safetensors", safetensors_of_bytes({{"l10", "\1"}, {"l9", "\7"}}));
    write("2.safetensors", safetensors_of_bytes({{"l9", "\2"}}));
  }
  fs::path index(std::string_view weight_map = R"("l10": "1.safetensors", "l9": "2.safetensors")") const {
    return write("model.safetensors.index.json",
                 fmt::format(R"({{"metadata": {{"total_size": 0}}, "weight_map": {{{}}}}})", weight_map));
  }
  const Lines both = {"l9 u8[1]: 2", "l10 u8[1]: 1"};
};

TEST_F(Shards, TheIndexDecidesWhichCopyCounts) {
  EXPECT_EQ(contents(index()), both);
  EXPECT_EQ(contents(folder), both);
  EXPECT_EQ(contents(write("renamed", "\xef\xbb\xbf" + content_of(index()))), both);
}

TEST_F(Shards, AnotherCheckpointInTheFolderIsNotMergedIn) {
  index();
  write("consolidated.safetensors", safetensors_of_bytes({{"l9", "\3"}}));
  EXPECT_EQ(contents(folder), (Lines{"consolidated:l9 u8[1]: 3", "model:l9 u8[1]: 2", "model:l10 u8[1]: 1"}));
}

TEST_F(Shards, ATensorThatTheIndexLacksIsNotLost) {
  EXPECT_EQ(contents(index(R"("l10": "1.safetensors")")), (Lines{"l9 u8[1]: 7", "l10 u8[1]: 1"}));
  write("2.safetensors", safetensors_of_bytes({{"l9", "\2"}, {"x", "\2"}}));
  EXPECT_SAYS(refusal(index(R"("l10": "1.safetensors", "x": "2.safetensors")")), "does not say which counts");
}

TEST_F(Shards, LieBesideTheLinkToTheIndex) {
  fs::create_directory(folder / "blobs");
  const fs::path link = index();
  fs::rename(link, folder / "blobs/abc");
  fs::create_symlink("blobs/abc", link);
  EXPECT_EQ(contents(link), both);
}

TEST_F(Shards, MustAllBeThere) {
  EXPECT_SAYS(refusal(index(R"("x": "2.safetensors")")), "tensor 'x' is not in its shard 2.safetensors");
  EXPECT_SAYS(refusal(index(R"("x": "3.safetensors")")), "3.safetensors is missing");
  fs::create_symlink("nowhere", folder / "3.safetensors");
  EXPECT_SAYS(refusal(index(R"("x": "3.safetensors")")), "3.safetensors: it is a broken link");
  write("2.safetensors", kPointer);
  EXPECT_SAYS(refusal(index()), "2.safetensors: it is a Git LFS pointer");
  write("2.safetensors", "junk");
  EXPECT_SAYS(refusal(index(), {.dtype = DType::kU8}), "2.safetensors: the format is not recognised");
}

TEST_F(Shards, RefusesADamagedOrOversizedIndex) {
  EXPECT_SAYS(refusal(index(R"("l9": "1.safetensors", "l9": "2.safetensors")")), "'l9' occurs twice");
  EXPECT_SAYS(refusal(index(R"("l9": 1)")), "file name");
  EXPECT_SAYS(refusal(index(R"("l9": "model.safetensors.index.json")")), "it is a shard index");
  EXPECT_SAYS(refusal(index("")), "no tensors");
  index(",");
  EXPECT_SAYS(refusal(folder), "not valid JSON");
  std::string many = R"("t": "s")";
  for (int i = 0; i < 100'000; ++i) many += fmt::format(R"(,"t{0}": "s{0}")", i);
  EXPECT_SAYS(refusal(index(many)), "limit of 100000");
  write("model.safetensors.index.json", R"({"weight_map": {}, "metadata": )" + std::string(256, '['));
  EXPECT_SAYS(refusal(folder), "limit of 256 levels");
  EXPECT_SAYS(refusal(index('"' + std::string(65537, 'n') + R"(": "1.safetensors")")), "limit of 65536");
  const fs::path huge = index();
  fs::resize_file(huge, (1 << 30) + 1);
  EXPECT_SAYS(refusal(huge), "limit is 1073741824");
}

TEST_F(Folder, NamesNamelessTensorsByPathAndPairsThemWithoutExtension) {
  write("step 10/x.npy", npy_of_bytes("a"));
  write("step 9/x.v2.pth.tar", content_of(fixture("bare.pt")));
  write("layer.1", npy_of_bytes("a"));
  write("model.safetensors", safetensors_of_bytes({{"w", "a"}}));
  Lines names;
  for (const TensorSource& source : open_tensors(folder).tensors) {
    names.push_back(source.name + "|" + source.pairing_name.value_or("-"));
  }
  EXPECT_EQ(names, (Lines{"layer.1|layer.1", "w|-", "step 9/x.v2.pth.tar|step 9/x.v2", "step 10/x.npy|step 10/x"}));
}

TEST_F(Folder, DropsOnlyTheExtensionsOfTensorFiles) {
  for (const char* name : {"attn.k", "attn.q", "fc.bias", "fc.weight", "x.BIN", "y.f32"}) write(name, "\1");
  Lines names;
  for (const TensorSource& source : open_tensors(folder, {.dtype = DType::kU8}).tensors) {
    names.push_back(source.pairing_name.value_or("-"));
  }
  EXPECT_EQ(names, (Lines{"attn.k", "attn.q", "fc.bias", "fc.weight", "x", "y"}));
}

TEST_F(Folder, RefusesTwoFilesOfOneName) {
  write("x.npy", npy_of_bytes("\5"));
  write("x.pt", content_of(fixture("bare.pt")));
  EXPECT_SAYS(refusal(folder), "'x.npy' and 'x.pt' both give the name 'x'");
  EXPECT_EQ(contents(folder, skipping({"x.pt"})), Lines{"x.npy u8[1]: 5"});
}

TEST_F(Folder, PassesOverOnlyWhatHoldsNoTensors) {
  const Members litter = {{"._x.npy", "\0\5\x16\7"s},
                          {".git/x.npy", "damaged"},
                          {"LICENSE", "Free"},
                          {"args.pkl", "\x80\2}."},
                          {"config.json", "{}"},
                          {"kernel.h", "#pragma once\n"},
                          {"plot.png", std::string(kPointer)},
                          {"run.log", ""},
                          {"spiece.model", "\n\x0e\n\5<unk>"},
                          {"tokenizer.model", std::string(kPointer)},
                          {"tokenizer.model.v3", "\n\x0e\n\5<unk>"},
                          {"training_args.bin", content_of(fixture("training_args.bin"))},
                          {"utf16.txt", "\xff\xfex\0"s}};
  Lines expected;
  for (const auto& [name, content] : litter) {
    write(name, content);
    expected.push_back(name.substr(0, name.find('/')));
  }
  EXPECT_SAYS(refusal(folder), "holds no tensors");
  write("tensor.txt", npy_of_bytes("a"));
  EXPECT_EQ(open_tensors(folder).passed_over, expected);
  EXPECT_EQ(open_tensors(folder, {.dtype = DType::kU8}).passed_over, expected);
}

TEST_F(Folder, NeverPassesOverADamagedFileUnlessItIsSkipped) {
  write("good.npy", npy_of_bytes("\1"));
  const Members damaged = {{"a/x.npy", ""},
                           {"a/x.npy", "Entry not found\n"},
                           {"a/x.safetensors", std::string(kPointer)},
                           {"a/x", std::string(kPointer)},
                           {"a/x.pkl", content_of(fixture("plain.pkl")).substr(0, 40)}};
  for (const auto& [name, content] : damaged) {
    const fs::path path = write(name, content);
    EXPECT_SAYS(refusal(folder), "/" + name + ": ");
    for (const std::string& skipped : {name, "a/x"s}) {
      EXPECT_EQ(contents(folder, skipping({skipped})), Lines{"good.npy u8[1]: 1"}) << name;
      EXPECT_EQ(open_tensors(folder, skipping({skipped})).passed_over, Lines{name});
    }
    fs::remove(path);
  }
}

TEST_F(Folder, NeverTakesNumbersForText) {
  write("good.npy", npy_of_bytes("\1"));
  const Members numbers = {{"x.out", "\xcd\xcc\xcc\x3d\n"},
                           {"x.txt", "\0\0\x80\x3f"s},
                           {"lstm.h", "\x80\x3f\x80\x3f"},
                           {"cell.c", "\xff\xfe\1\2"},
                           {"ids", "\t\n\v\f"}};
  for (const auto& [name, content] : numbers) {
    const fs::path path = write(name, content);
    EXPECT_SAYS(refusal(folder), "needs --dtype");
    EXPECT_EQ(contents(folder, {.dtype = DType::kU8}).size(), 2) << name;
    EXPECT_EQ(open_tensors(folder, skipping({name})).passed_over, Lines{name});
    fs::remove(path);
  }
}

TEST_F(Folder, SkipsAnUnreadableTensorByItsFullName) {
  write("a.npz", stored_zip({{"w.npy", npy_of_bytes("\1")}, {"bad.npy", "?"}}));
  write("b.safetensors", safetensors_of_bytes({{"w", "\2"}}));
  EXPECT_SAYS(refusal(folder, skipping({"bad"})), "--skip 'a:bad'");
  EXPECT_EQ(contents(folder, skipping({"a:bad"})), (Lines{"a:w u8[1]: 1", "b:w u8[1]: 2"}));
  EXPECT_EQ(contents(folder, skipping({"a.npz"})), Lines{"w u8[1]: 2"});
}

TEST_F(Folder, SkippingATensorKeepsAFileOfTheSameName) {
  write("model.npz", stored_zip({{"w.npy", npy_of_bytes("\1")}, {"model.npy", "?"}}));
  EXPECT_EQ(contents(folder, skipping({"model"})), Lines{"w u8[1]: 1"});
}

TEST_F(Folder, ReadsRawDataThatLooksLikeText) {
  write("ids", "A\n");
  EXPECT_EQ(contents(folder, {.dtype = DType::kU8}), Lines{"ids u8[2]: 65 10"});
}

TEST_F(Folder, DoesNotTakeATokenEmbeddingForATokenizer) {
  write("lm.model.embed_tokens.out", "\1");
  EXPECT_EQ(contents(folder, {.dtype = DType::kU8}), Lines{"lm.model.embed_tokens.out u8[1]: 1"});
  EXPECT_SAYS(refusal(folder), "needs --dtype");
}

TEST_F(Folder, FollowsLinksButNotLoops) {
  write("a/x.npy", npy_of_bytes("\1"));
  fs::create_directory_symlink("a", folder / "latest");
  EXPECT_EQ(contents(folder), (Lines{"a/x.npy u8[1]: 1", "latest/x.npy u8[1]: 1"}));
  fs::create_directory_symlink("..", folder / "a/up");
  EXPECT_SAYS(refusal(folder), "a/up: the link makes a loop");
  EXPECT_EQ(contents(folder, skipping({"a/up", "latest/up"})).size(), 2);
}

TEST_F(Folder, StopsLinksThatMultiplyAndEndlessNesting) {
  for (int level = 0; level < 30; ++level) {
    const fs::path here = folder / "links" / std::to_string(level);
    fs::create_directories(here);
    for (const char* name : {"a", "b"}) fs::create_directory_symlink(fmt::format("../{}", level + 1), here / name);
  }
  EXPECT_SAYS(refusal(folder / "links"), "more paths than the limit of 256");
  fs::path deep = "deep";
  for (int level = 0; level < 257; ++level) deep /= "d";
  write(deep / "x.npy", npy_of_bytes("a"));
  EXPECT_SAYS(refusal(folder / "deep"), "limit of 256 levels");
}

TEST_F(Folder, StopsLinksThatRepeatALargeFolder) {
  for (int i = 0; i < 4000; ++i) write(fmt::format("files/{}", i), "");
  for (int i = 0; i < 251; ++i) fs::create_directory_symlink("files", folder / std::to_string(i));
  EXPECT_SAYS(refusal(folder), "links repeat more files than the limit of 1000000");
}

// Ten million real files or tensors would take minutes.
TEST_F(Folder, CountsFilesAndTensorsAgainstTheirLimit) {
  for (const char* name : {"a", "b", "c"}) write(name, "");
  EXPECT_EQ(formats::walk_folder(folder, 3).size(), 3);
  EXPECT_SAYS(error_of([&] { formats::walk_folder(folder, 2); }), "more files than the limit of 2");
  EXPECT_NO_THROW(formats::check_tensor_count(10'000'000));
  EXPECT_SAYS(error_of([] { formats::check_tensor_count(10'000'001); }), "limit of 10000000");
}

TEST_F(Folder, DoesNotWaitOnAPipe) {
  ASSERT_EQ(mkfifo((folder / "x.npy").c_str(), 0600), 0);
  EXPECT_SAYS(refusal(folder), "not a regular file");
}

}  // namespace
}  // namespace tolera::test
