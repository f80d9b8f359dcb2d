#include "core/replacement.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <string>

namespace tolera {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

class Replacing : public ::testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(folder);
    std::ofstream(folder / "file") << "old";
  }
  void TearDown() override { fs::remove_all(folder); }

  Files files() const {
    Files found;
    for (const auto& entry : fs::directory_iterator(folder))
      std::ifstream(entry.path()) >> found[entry.path().filename()];
    return found;
  }

  fs::path folder = fs::temp_directory_path() / ("tolera-replacing-" + std::to_string(getpid()));
};

TEST_F(Replacing, ShowsOnlyOnCommitAndKeepsThePermissions) {
  fs::permissions(folder / "file", fs::perms::owner_all);
  Replacement replacement(folder / "file");
  replacement.append("ne");
  replacement.append("w");
  EXPECT_EQ(files(), (Files{{"file", "old"}}));
  replacement.commit();
  EXPECT_EQ(files(), (Files{{"file", "new"}}));
  EXPECT_EQ(fs::status(folder / "file").permissions(), fs::perms::owner_all);
}

TEST_F(Replacing, LeavesNothingIfItFails) {
  fs::create_directory(folder / "folder");
  EXPECT_THROW(Replacement(folder / "folder").commit(), std::system_error);
  fs::remove(folder / "folder");
  EXPECT_EQ(files(), (Files{{"file", "old"}}));
}

TEST_F(Replacing, LeavesNothingIfTheProcessIsKilled) {
  const auto die_while_writing = [&] {
    const Replacement replacement(folder / "file");
    replacement.append("new");
    raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(files(), (Files{{"file", "old"}}));
}

}  // namespace
}  // namespace tolera
