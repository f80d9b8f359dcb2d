// A file that changes during a comparison is an error, whenever that happens.
#include <fstream>
#include <thread>

#include "formats/helpers.h"
#include "support/errors.h"
#include "tolera/compare.h"

namespace tolera::test {
namespace {

namespace fs = std::filesystem;

enum class Change { kInPlace, kInPlaceWithOldTime, kReplaced, kRemoved };

class Changes : public FileTest, public testing::WithParamInterface<Change> {
 protected:
  // Keeps the size.
  void change(const fs::path& path) const {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // file times move in ticks of up to 10 ms
    const auto time = fs::last_write_time(path);
    std::string content = content_of(path);
    content.back() = '\n';
    if (GetParam() == Change::kRemoved) {
      fs::remove(path);
    } else if (GetParam() == Change::kReplaced) {
      fs::last_write_time(write("draft", content), time);
      fs::rename(folder / "draft", path);
    } else {
      std::fstream(path, std::ios::in | std::ios::out | std::ios::binary) << content;
      if (GetParam() == Change::kInPlaceWithOldTime) fs::last_write_time(path, time);
    }
  }

  // Changes the file when so much of the progress is reported.
  std::string error_of_diff(const fs::path& side, const fs::path& victim, bool at_the_end) const {
    bool changed = false;
    const auto progress = [&](int64_t done, int64_t total) {
      if ((!at_the_end || done == total) && !std::exchange(changed, true)) change(victim);
    };
    return error_of([&] { diff(side, side, {.progress = progress}); });
  }
};

TEST_P(Changes, BetweenListingAndReading) {
  const fs::path path = write(npy_of_bytes("abc"));
  const TensorSource source = open_tensors(path).tensors.at(0);
  change(path);
  EXPECT_SAYS(error_of([&] { source.open({3}); }), GetParam() == Change::kRemoved ? "cannot open" : "the file changed");
}

TEST_P(Changes, DuringTheRead) {
  const fs::path path = write(npy_of_bytes(std::string(1 << 20, 'a')));
  EXPECT_SAYS(error_of_diff(path, path, false), path.native() + ": the file changed");
}

TEST_P(Changes, AfterASmallFileWasRead) {
  const fs::path small = write("dump/a.npy", npy_of_bytes("abc"));
  write("dump/b.npy", npy_of_bytes(std::string(1 << 20, 'a')));
  const TensorSet set = open_tensors(folder / "dump");
  EXPECT_NO_THROW(set.check_unchanged());
  EXPECT_SAYS(error_of_diff(folder / "dump", small, true), small.native());
  EXPECT_SAYS(error_of(set.check_unchanged), small.native() + ": the file changed");
}

TEST_P(Changes, OfAShardOrItsIndex) {
  for (const char* victim : {"1.safetensors", "model.safetensors.index.json"}) {
    write("1.safetensors", safetensors_of_bytes({{"w", "abc"}}));
    const fs::path index = write("model.safetensors.index.json", R"({"weight_map": {"w": "1.safetensors"}} )");
    EXPECT_SAYS(error_of_diff(index, folder / victim, true), std::string(victim) + ": the file changed");
  }
}

TEST_P(Changes, OfALogAreNoError) {
  write("dump/a.npy", npy_of_bytes("abc"));
  const fs::path log = write("dump/train.log", "started.");
  const auto progress = [&](int64_t /*done*/, int64_t /*total*/) {
    if (fs::exists(log)) change(log);
  };
  const Report report = diff(folder / "dump", folder / "dump", {.progress = progress});
  EXPECT_TRUE(report.ok);
  EXPECT_TRUE(report.caveats.empty());
}

INSTANTIATE_TEST_SUITE_P(Every, Changes,
                         testing::Values(Change::kInPlace, Change::kInPlaceWithOldTime, Change::kReplaced,
                                         Change::kRemoved));

}  // namespace
}  // namespace tolera::test
