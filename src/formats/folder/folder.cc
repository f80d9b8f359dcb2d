#include "formats/folder/folder.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/interruption.h"
#include "formats/extensions.h"
#include "formats/folder/folder_walk.h"
#include "formats/folder/no_tensors.h"
#include "formats/refuse.h"
#include "formats/shards/shards.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

struct FolderFile {
  std::string path;  // relative
  std::string stem;
  Entries entries;
  std::string problem;
  bool is_index = false;
  bool keeps_order = false;

  bool has_named_tensors() const { return entries.size() > 1 || (!entries.empty() && !entries[0].source.name.empty()); }
};

class Folder {
 public:
  Folder(const fs::path& root, const OpenOptions& options) : root_(root), options_(options) {}

  TensorSet list() && {
    for (FolderItem& item : walk_folder(root_)) {
      allow_interruption();
      files_.push_back(read(std::move(item)));
    }
    std::erase_if(files_, [&](const FolderFile& file) {
      return !shards_.empty() && !file.is_index && shards_.contains((root_ / file.path).lexically_normal().native());
    });
    drop_skipped_files();
    const bool bare_names =
        std::count_if(files_.begin(), files_.end(), std::mem_fn(&FolderFile::has_named_tensors)) == 1;
    set_.keeps_order = has_one_ordered_file();
    for (FolderFile& file : files_) add_tensors(file, bare_names);
    return std::move(set_);
  }

 private:
  bool skips(std::string_view name) const { return options_.skip && options_.skip(name); }

  bool has_one_ordered_file() const {
    const auto has_tensors = [](const FolderFile& file) { return !file.entries.empty(); };
    return std::count_if(files_.begin(), files_.end(), has_tensors) == 1 &&
           std::find_if(files_.begin(), files_.end(), has_tensors)->keeps_order;
  }

  FolderFile read(FolderItem item) {
    FolderFile file{.path = item.path, .stem = without_extension(item.path), .problem = std::move(item.problem)};
    if (item.hidden || !file.problem.empty()) return file;
    const fs::path path = root_ / file.path;
    std::vector<fs::path> shards;
    try {
      const InputFile input = open_input(path, options_);
      file.is_index = input.kind == FileKind::kShardIndex;
      file.keeps_order = keeps_order(input.kind);
      if (file.is_index) {
        file.entries = list_sharded(input, options_, shards);
      } else if (!is_known_to_hold_no_tensors(input, options_.dtype.has_value())) {
        file.entries = list_single_file(input, options_);
      }
    } catch (const Error& error) {
      file.problem = error.what();
    }
    for (const fs::path& shard : shards) shards_.insert(shard.lexically_normal().native());
    return file;
  }

  // A pattern that merely fits a checkpoint's path, as "model.*" does, is meant for its tensors.
  bool is_dropped(const FolderFile& file, bool shares_its_stem) const {
    const bool named_as_file = options_.skip_file && options_.skip_file(file.path);
    if (file.has_named_tensors()) return named_as_file;
    if (file.entries.empty()) return !file.problem.empty() && (named_as_file || skips(file.stem));
    if (!file.entries[0].problem.empty()) return skips(file.path) || skips(file.stem);
    // This settles a clash between "x.pt" and "x.npy". Otherwise pairing skips the tensor, and its partner with it.
    return shares_its_stem && skips(file.path);
  }

  void drop_skipped_files() {
    std::unordered_map<std::string_view, int> files_with_stem;
    for (const FolderFile& file : files_) files_with_stem[file.stem] += file.entries.empty() ? 0 : 1;
    for (FolderFile& file : files_) {
      if (is_dropped(file, files_with_stem[file.stem] > 1)) {
        file.entries.clear();
      } else if (!file.problem.empty()) {
        refuse("{} (--skip {} leaves it out)", file.problem, quote(file.path));
      }
      if (file.entries.empty()) set_.passed_over.push_back(file.path);
    }
  }

  void add_tensors(FolderFile& file, bool bare_names) {
    for (Entry& entry : std::exchange(file.entries, {})) {
      TensorSource& source = entry.source;
      if (source.name.empty()) {
        source.name = file.path;
        source.pairing_name = file.stem;
      } else if (!bare_names) {
        source.name = file.stem + ":" + source.name;
      }
      if (!entry.problem.empty()) {
        if (skips(source.name)) continue;
        refuse("{} (--skip {} leaves it out)", entry.problem, quote(source.name));
      }
      const auto [owner, is_new] = owners_.emplace(source.pairing_name.value_or(source.name), &file);
      if (!is_new) {
        refuse("{}: {} and {} both give the name {}; remove one or --skip it", root_.native(),
               quote(owner->second->path), quote(file.path), quote(owner->first));
      }
      within(root_.native(), [&] { check_tensor_count(owners_.size()); });
      set_.tensors.push_back(std::move(source));
    }
  }

  const fs::path& root_;
  const OpenOptions& options_;
  std::vector<FolderFile> files_;
  std::unordered_set<std::string> shards_;
  std::unordered_map<std::string, const FolderFile*> owners_;
  TensorSet set_;
};

}  // namespace

TensorSet list_folder(const fs::path& root, const OpenOptions& options) { return Folder(root, options).list(); }

}  // namespace tolera::formats
