#include "compare/run/other_contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "compare/run/setting_judge.h"

namespace tolera {
namespace {

constexpr int64_t kChunkBytes = 1 << 20;
constexpr int64_t kMostBytesCompared = int64_t{1} << 30;  // of each side, which takes about a second

Name name_of(const UnreadFile& file) {
  const std::string extension = std::filesystem::path(file.path).extension();
  return {file.path.substr(0, file.path.size() - extension.size()), extension};
}

// What is to be said of the two; nothing if they are the same.
std::string_view compare_files(const UnreadFile& actual, const UnreadFile& expected, int64_t& bytes_left) {
  if (actual.size != expected.size) return "differs";
  try {
    for (int64_t offset = 0; offset < actual.size; offset += kChunkBytes) {
      allow_interruption();
      const int64_t count = std::min(kChunkBytes, actual.size - offset);
      if (count > bytes_left) return "lies past the 1 GiB of such files that are checked for a difference";
      bytes_left -= count;
      if (actual.read(offset, count) != expected.read(offset, count)) return "differs";
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) throw;
    return "changed during the run";
  }
  return {};
}

using Paths = std::unordered_set<std::string_view>;

void add_file_caveats(const TensorSet& actual, const TensorSet& expected, const NameChoice& choice,
                      const std::set<std::string>& compared_files, std::vector<Caveat>& caveats) {
  const Paths in_actual(actual.passed_over.begin(), actual.passed_over.end());
  const Paths in_expected(expected.passed_over.begin(), expected.passed_over.end());
  std::vector<std::string> found;
  int64_t bytes_left = kMostBytesCompared;
  const auto key_of = [&](const UnreadFile& file) { return choice.renamed(name_of(file)).text(); };
  for (const Partners<UnreadFile>& files : pair_by_key(actual.unread_files, expected.unread_files, key_of)) {
    const std::string& path = files.either().path;
    const Name names[] = {name_of(files.either()), name_of(files.expected ? *files.expected : *files.actual)};
    if (compared_files.contains(path) || !choice.takes(names)) continue;
    std::string finding;
    if (files.actual && files.expected) {
      finding = compare_files(*files.actual, *files.expected, bytes_left);
    } else if (in_actual.contains(path) && in_expected.contains(path)) {
      finding = "differs";  // its partner holds no numbers
    } else {
      finding = fmt::format("is only in {}", files.only_side());
    }
    if (!finding.empty())
      found.push_back(fmt::format("'{}' was not compared, but may hold numbers and {}", path, finding));
  }
  add_few_caveats("unread_file", found, "file", caveats);
}

// For the configs of `side` whose namesake on the other side gave no settings.
void add_config_caveats(const TensorSet& side, const TensorSet& other, std::string_view other_name,
                        const PairingOptions& options, const std::set<std::string>& compared_files,
                        std::vector<Caveat>& caveats) {
  for (const SettingsFile& file : side.settings_files) {
    if (file.kind != SettingsFile::Kind::kConfig || compared_files.contains(file.path)) continue;
    const bool is_unread = std::ranges::count(other.passed_over, file.path) > 0 &&
                           std::ranges::count(other.settings_files, file.path, &SettingsFile::path) == 0;
    const Name names[] = {name_of(UnreadFile{file.path})};
    if (!is_unread || !NameChoice(options).takes(names)) continue;
    caveats.push_back({"unread_file", fmt::format("'{}' was not compared, as {}'s cannot be read as a JSON object",
                                                  file.path, other_name)});
  }
}

}  // namespace

std::vector<Caveat> caveats_beside_tensors(const TensorSet& actual, const TensorSet& expected,
                                           const PairingOptions& options, const std::set<std::string>& compared_files) {
  std::vector<Caveat> caveats;
  for (const auto& [side, set] : {std::pair("actual", &actual), {"expected", &expected}}) {
    if (!set->is_incomplete) continue;
    caveats.push_back({"incomplete", fmt::format("the recording of {} is incomplete: its run did not finish", side)});
  }
  add_config_caveats(actual, expected, "expected", options, compared_files, caveats);
  add_config_caveats(expected, actual, "actual", options, compared_files, caveats);
  if (!actual.unread_files.empty() || !expected.unread_files.empty()) {
    add_file_caveats(actual, expected, NameChoice(options), compared_files, caveats);
  }
  return caveats;
}

}  // namespace tolera
