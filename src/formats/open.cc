#include "formats/open.h"

#include "formats/folder/folder.h"
#include "formats/format_table.h"
#include "formats/refuse.h"
#include "formats/settings/config_files.h"
#include "formats/unreadable.h"

namespace tolera::formats {
namespace {

TensorSet open_single_file(const std::filesystem::path& path, const OpenOptions& options, Unreadable& unreadable) {
  const InputFile file = open_input(path, options.dtype, options.shape);
  const Format& format = format_of(file);
  Listing listing(path.native());
  FileContents contents = list_file(file, format, listing);
  if (contents.tensors.empty()) refuse("{}: the file holds no tensors", path.native());

  TensorSet set{.keeps_order = format.role != Format::Role::kSorted,
                .can_hold_other_values = contents.can_hold_other_values,
                .other_values = std::move(contents.other_values),
                .settings_files = std::move(contents.settings_files),
                .nodes = std::move(contents.nodes),
                .check_unchanged = check_of(std::move(contents.versions)),
                .is_incomplete = contents.is_incomplete};
  if (!contents.tensors.front().source.name.empty()) set.configs.push_back(config_beside(path));
  set.tensors.reserve(contents.tensors.size());
  for (ListedTensor& tensor : contents.tensors) {
    if (is_in_skipped_object(tensor, options)) continue;
    if (tensor.problem.empty()) {
      set.tensors.push_back(std::move(tensor.source));
    } else if (tensor.source.name.empty()) {
      refuse("{}", tensor.problem);
    } else {
      unreadable.add(tensor, options);
    }
  }
  return set;
}

TensorSet open_path(const std::filesystem::path& path, const OpenOptions& options, Unreadable& unreadable) {
  const size_t earlier_problems = unreadable.count();
  std::error_code reported_on_opening;
  const bool is_folder = std::filesystem::is_directory(path, reported_on_opening);
  TensorSet set = is_folder ? list_folder(path, options, unreadable) : open_single_file(path, options, unreadable);
  if (!set.tensors.empty() || unreadable.count() > earlier_problems) return set;
  if (is_folder)
    refuse("{}: the folder holds no tensors ({} files passed over)", path.native(), set.passed_over.size());
  refuse("{}: the file holds no tensors besides those skipped", path.native());
}

}  // namespace
}  // namespace tolera::formats

namespace tolera {

TensorSet open_tensors(const std::filesystem::path& path, const OpenOptions& options) {
  formats::Unreadable unreadable;
  TensorSet set = formats::open_path(path, options, unreadable);
  unreadable.refuse_any({&set});
  return set;
}

std::pair<TensorSet, TensorSet> open_both(const std::filesystem::path& first, const std::filesystem::path& second,
                                          const OpenOptions& options) {
  formats::Unreadable unreadable;
  std::pair<TensorSet, TensorSet> sets;
  sets.first = formats::open_path(first, options, unreadable);
  sets.second = formats::open_path(second, options, unreadable);
  unreadable.refuse_any({&sets.first, &sets.second});
  return sets;
}

}  // namespace tolera
