#include "formats/open.h"

#include "formats/folder/folder.h"
#include "formats/refuse.h"
#include "formats/shards/shards.h"

namespace tolera {
namespace {

using formats::refuse;

TensorSet list_file(const std::filesystem::path& path, const OpenOptions& options) {
  const formats::InputFile file = formats::open_input(path, options);
  std::vector<std::filesystem::path> shards;
  formats::Entries entries = file.kind == formats::FileKind::kShardIndex ? list_sharded(file, options, shards)
                                                                         : list_single_file(file, options);
  if (entries.empty()) refuse("{}: the file holds no tensors", path.native());
  TensorSet set{.keeps_order = keeps_order(file.kind)};
  set.tensors.reserve(entries.size());
  for (formats::Entry& entry : entries) {
    if (entry.problem.empty()) {
      set.tensors.push_back(std::move(entry.source));
    } else if (entry.source.name.empty()) {
      refuse("{}", entry.problem);
    } else if (!options.skip || !options.skip(entry.source.name)) {
      refuse("{} (--skip {} leaves it out)", entry.problem, formats::quote(entry.source.name));
    }
  }
  if (set.tensors.empty()) refuse("{}: the file holds no tensors besides those skipped", path.native());
  return set;
}

}  // namespace

TensorSet open_tensors(const std::filesystem::path& path, const OpenOptions& options) {
  std::error_code reported_on_opening;
  if (!std::filesystem::is_directory(path, reported_on_opening)) return list_file(path, options);
  TensorSet set = formats::list_folder(path, options);
  if (set.tensors.empty()) {
    refuse("{}: the folder holds no tensors ({} files passed over)", path.native(), set.passed_over.size());
  }
  return set;
}

}  // namespace tolera
