#include "formats/folder/folder_walk.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "formats/extensions.h"
#include "formats/natural_order.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

// Folders that interpreters, archivers and operating systems make.
bool is_system_folder(std::string_view name) {
  return is_among(name, "__pycache__ __MACOSX lost+found $RECYCLE.BIN @eaDir") || name == "System Volume Information";
}

class FolderWalker {
 public:
  FolderWalker(const fs::path& root, int64_t max_files) : root_(root), max_files_(max_files) {}

  std::vector<FolderItem> run() && {
    const std::string problem = enter(root_, "", 0);
    if (!problem.empty()) refuse("{}: {}", root_.native(), problem);
    return std::move(items_);
  }

 private:
  struct Visits {
    int count = 0;
    bool in_progress = false;
  };

  // Returns what kept it from listing the folder, if anything.
  std::string enter(const fs::path& folder, const std::string& prefix, int depth) {
    if (depth > kMaxNesting) return fmt::format("folders are nested deeper than the limit of {} levels", kMaxNesting);
    struct stat status {};
    if (::stat(folder.c_str(), &status) != 0) return "cannot list it: " + std::generic_category().message(errno);
    Visits& visits = visits_[{status.st_dev, status.st_ino}];
    if (visits.in_progress) return "the link makes a loop: it leads back to a folder that contains it";
    if (++visits.count > kMaxPathsToFolder) {
      refuse("{}: links lead to this folder by more paths than the limit of {}", folder.native(), kMaxPathsToFolder);
    }

    // Listed in full first, so that only one folder is open at a time.
    std::vector<std::pair<std::string, bool>> children;
    std::error_code error;
    for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator(); it.increment(error)) {
      std::error_code reported_on_opening;
      children.emplace_back(it->path().filename().native(), it->is_directory(reported_on_opening));
      if (std::ssize(items_) + std::ssize(children) > max_files_) {
        refuse("{}: it holds more files than the limit of {}", root_.native(), max_files_);
      }
      if (visits.count > 1 && ++revisited_ > kMaxRevisitedFiles) {
        refuse("{}: links repeat more files than the limit of {}", root_.native(), kMaxRevisitedFiles);
      }
    }
    if (error) return "cannot list it: " + error.message();

    visits.in_progress = true;
    for (const auto& [name, is_folder] : children) {
      const bool hidden = name.starts_with('.') || (is_folder && is_system_folder(name));
      if (!is_folder || hidden) {
        items_.push_back({prefix + name, hidden});
      } else if (const std::string problem = enter(folder / name, prefix + name + "/", depth + 1); !problem.empty()) {
        items_.push_back({prefix + name, false, fmt::format("{}: {}", (folder / name).native(), problem)});
      }
    }
    visits.in_progress = false;
    return {};
  }

  const fs::path& root_;
  int64_t max_files_;
  int64_t revisited_ = 0;
  std::vector<FolderItem> items_;
  std::map<std::pair<dev_t, ino_t>, Visits> visits_;
};

}  // namespace

std::vector<FolderItem> walk_folder(const fs::path& root, int64_t max_files) {
  std::vector<FolderItem> items = FolderWalker(root, max_files).run();
  std::sort(items.begin(), items.end(),
            [](const FolderItem& a, const FolderItem& b) { return natural_less(a.path, b.path); });
  return items;
}

}  // namespace tolera::formats
