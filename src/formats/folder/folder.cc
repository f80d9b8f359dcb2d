#include "formats/folder/folder.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/advice.h"
#include "core/interruption.h"
#include "formats/dcp/dcp.h"
#include "formats/extensions.h"
#include "formats/folder/folder_walk.h"
#include "formats/folder/other_files.h"
#include "formats/folder/retired_tensors.h"
#include "formats/folder/settings_files.h"
#include "formats/folder/unread_files.h"
#include "formats/format_table.h"
#include "formats/refuse.h"
#include "formats/settings/config_files.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

struct FolderFile {
  std::string path;  // relative
  std::string stem;
  FileContents contents;
  std::string problem;
  std::vector<UnreadFile> unread;  // itself, or what lies in a hidden folder
  bool has_parts = false;
  bool keeps_order = false;

  bool has_tensors() const { return !contents.tensors.empty(); }
  bool has_named_tensors() const {
    return contents.tensors.size() > 1 || (has_tensors() && !contents.tensors[0].source.name.empty());
  }
};

bool is_hidden_index(const fs::path& path) {
  if (path.filename() != kDcpIndexName) return false;
  try {
    return is_dcp_index(open_input(path, std::nullopt));
  } catch (const Error&) {
    return false;  // Eclipse has a folder of this name.
  }
}

class Folder {
 public:
  Folder(const fs::path& root, const OpenOptions& options, Unreadable& unreadable)
      : root_(root), options_(options), unreadable_(unreadable) {}

  TensorSet list() && {
    for (FolderItem& item : walk_folder(root_)) {
      allow_interruption();
      files_.push_back(read(std::move(item)));
    }
    std::erase_if(files_, [&](const FolderFile& file) {
      if (parts_.empty()) return false;
      const fs::path path = (root_ / file.path).lexically_normal();
      return (!file.has_parts && parts_.contains(path.native())) || parts_.contains(path.parent_path().native());
    });
    pass_over_files();
    add_settings_files();
    std::erase_if(files_, [](const FolderFile& file) { return !file.has_tensors(); });
    set_.keeps_order = files_.size() == 1 && files_[0].keeps_order;
    const bool bare_names = uses_bare_names();
    size_t tensors = 0;
    for (const FolderFile& file : files_) tensors += file.contents.tensors.size();
    set_.tensors.reserve(tensors);
    for (FolderFile& file : files_) {
      if (file.has_named_tensors())
        set_.configs.push_back(config_beside(root_ / file.path, bare_names ? "" : file.stem + ":"));
      add_tensors(file, bare_names);
      add_other_contents(file, bare_names);
    }
    mark_retired_tensors(set_);
    set_.check_unchanged = check_of(std::move(versions_));
    return std::move(set_);
  }

 private:
  FolderFile read(FolderItem item) {
    FolderFile file{.path = item.path, .stem = without_extension(item.path), .problem = std::move(item.problem)};
    if (item.hidden && is_hidden_index(root_ / file.path)) item.hidden = false;
    if (item.hidden) file.unread = unread_among_hidden(root_, file.path);
    if (item.hidden || !file.problem.empty()) return file;
    const fs::path path = root_ / file.path;
    Listing listing(path.native());
    try {
      const InputFile input = open_input(path, options_.dtype, options_.shape);
      const Format& format = format_of(input);
      const OtherFile kind = kind_of_other_file(input, format);
      if (kind == OtherFile::kNone) file.contents = list_file(input, format, listing);
      if (!file.has_tensors()) {
        read_settings_file(input, kind, file.contents);
        file.unread = unread_if_it_may_hold_numbers(file.path, input, kind);
      }
      file.keeps_order = format.role != Format::Role::kSorted;
    } catch (const Error& error) {
      file.problem = error.what();
    }
    file.has_parts = !listing.parts().empty();
    for (const fs::path& part : listing.parts()) parts_.insert(part.lexically_normal().native());
    return file;
  }

  // A pattern that merely fits a checkpoint's path, as "model.*" does, is meant for its tensors.
  bool is_skipped(const FolderFile& file, bool shares_its_stem) const {
    if (file.has_named_tensors()) return options_.skip_file(file.path);
    if (!file.has_tensors()) {
      return !file.problem.empty() && (options_.skip_file(file.path) || options_.skip(file.stem));
    }
    if (!file.contents.tensors[0].problem.empty()) return options_.skip(file.path) || options_.skip(file.stem);
    // This settles a clash between "x.pt" and "x.npy". Otherwise pairing skips the tensor, and its partner with it.
    return shares_its_stem && options_.skip(file.path);
  }

  // Of what cannot be opened, nothing tells whether it is one tensor, a checkpoint or a folder.
  bool may_be_wanted(const FolderFile& file) const {
    if (options_.wants(file.path) || options_.wants(file.stem)) return true;
    if (lower_case(file.path).ends_with(".npy")) return false;
    return options_.wants_prefix(file.stem + ":") || options_.wants_prefix(file.path + "/");
  }

  void pass_over_files() {
    std::unordered_map<std::string_view, int> files_with_stem;
    for (const FolderFile& file : files_) files_with_stem[file.stem] += file.has_tensors() ? 1 : 0;
    for (FolderFile& file : files_) {
      if (is_skipped(file, files_with_stem[file.stem] > 1)) {
        file.contents = {};
      } else if (!file.problem.empty()) {
        has_unopened_file_ = true;
        if (may_be_wanted(file)) unreadable_.add(file.path, file.problem);
      }
      if (!file.has_tensors()) set_.passed_over.push_back(file.path);
      std::move(file.unread.begin(), file.unread.end(), std::back_inserter(set_.unread_files));
    }
  }

  // An only checkpoint pairs wherever it lies, and so do the settings beside it. Its config needs no prefix.
  void add_settings_files() {
    const auto checkpoint = std::ranges::find_if(files_, &FolderFile::has_named_tensors);
    std::string home = uses_bare_names() ? checkpoint->path.substr(0, checkpoint->path.rfind('/') + 1) : "";
    if (std::ranges::count(files_, home + std::string(kModelConfigFile), &FolderFile::path) == 0) home.clear();
    for (FolderFile& file : files_) {
      if (file.has_tensors()) continue;
      for (SettingsFile& settings : file.contents.settings_files) {
        const fs::path path = file.path.starts_with(home) ? file.path.substr(home.size()) : "/" + file.path;
        settings.path = file.path;
        settings.prefix = path == kModelConfigFile ? "" : fs::path(path).replace_extension().native() + ":";
        set_.settings_files.push_back(std::move(settings));
      }
    }
  }

  // An unopened file may be a second checkpoint. Then the user's choice of names tells how they are spelled.
  bool uses_bare_names() const {
    const auto is_checkpoint = std::mem_fn(&FolderFile::has_named_tensors);
    if (std::count_if(files_.begin(), files_.end(), is_checkpoint) != 1) return false;
    if (!has_unopened_file_) return true;
    const std::vector<ListedTensor>& tensors =
        std::find_if(files_.begin(), files_.end(), is_checkpoint)->contents.tensors;
    return std::any_of(tensors.begin(), tensors.end(),
                       [&](const ListedTensor& tensor) { return options_.wants(tensor.source.name); });
  }

  void add_tensors(FolderFile& file, bool bare_names) {
    for (ListedTensor& tensor : std::exchange(file.contents.tensors, {})) {
      TensorSource& source = tensor.source;
      const bool is_nameless = source.name.empty();
      if (is_nameless) {
        source.name = file.path;
        source.pairing_name = file.stem;
      } else if (!bare_names) {
        source.name = file.stem + ":" + source.name;
      }
      if (is_in_skipped_object(tensor, options_)) continue;
      if (tensor.problem.empty()) {
        claim_name(source.pairing_name.value_or(source.name), file);
        set_.tensors.push_back(std::move(source));
      } else if (!is_nameless) {
        unreadable_.add(tensor, options_);
      } else if (may_be_wanted(file)) {
        unreadable_.add(file.path, tensor.problem);
      }
    }
  }

  void claim_name(const std::string& name, const FolderFile& file) {
    const auto [owner, is_new] = owners_.emplace(name, &file);
    // Pairing leaves out both of two tensors that are not wanted.
    if (!is_new && (options_.wants(name) || options_.wants(file.path) || options_.wants(owner->second->path))) {
      refuse("{}: {} and {} both give the name {}; remove one, or give {}", root_.native(), quote(owner->second->path),
             quote(file.path), quote(name), advice::with_text("--skip", file.path));
    }
    within(root_.native(), [&] { check_tensor_count(owners_.size()); });
  }

  void add_other_contents(FolderFile& file, bool bare_names) {
    FileContents& contents = file.contents;
    set_.is_incomplete |= contents.is_incomplete;
    set_.can_hold_other_values |= contents.can_hold_other_values;
    const std::string prefix = bare_names ? "" : file.stem + ":";
    for (OtherValue& value : contents.other_values) {
      value.name.insert(0, prefix);
      set_.other_values.push_back(std::move(value));
    }
    for (GraphNode& node : contents.nodes) {
      node.name.insert(0, prefix);
      node.place = combine_digests(node.place, digest_of_text(prefix));
      set_.nodes.push_back(std::move(node));
    }
    for (SettingsFile& metadata : contents.settings_files) {
      set_.settings_files.push_back({metadata.kind, std::move(metadata.values), file.path, prefix});
    }
    std::move(contents.versions.begin(), contents.versions.end(), std::back_inserter(versions_));
  }

  const fs::path& root_;
  const OpenOptions& options_;
  Unreadable& unreadable_;
  std::vector<FolderFile> files_;
  bool has_unopened_file_ = false;
  std::unordered_set<std::string> parts_;
  std::unordered_map<std::string, const FolderFile*> owners_;
  std::vector<std::shared_ptr<const FileVersion>> versions_;
  TensorSet set_;
};

}  // namespace

TensorSet list_folder(const fs::path& root, const OpenOptions& options, Unreadable& unreadable) {
  return Folder(root, options, unreadable).list();
}

}  // namespace tolera::formats
