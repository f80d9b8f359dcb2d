#include "formats/folder/unread_files.h"

#include <algorithm>

#include "core/text.h"
#include "formats/extensions.h"
#include "formats/folder/folder_walk.h"
#include "formats/folder/number_share.h"
#include "tolera/error.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

// "loss 0.5" and "step 3 mean 0.5 of x" are dumps. Prose has far fewer numbers.
constexpr double kShareInDataFile = 1.0 / 3;
// Logs and settings have a word for each number, and an array has hardly any.
constexpr double kShareInOtherText = 0.75;
constexpr std::string_view kDataExtensions = ".txt .csv .tsv .json .jsonl";
constexpr std::string_view kSettingsExtensions = ".log .yaml .yml .toml .ini .cfg .conf .gin .md .rst .py .sh .xml";
constexpr std::string_view kCodeExtensions = ".c .h .cc .cpp .hpp .cu .cuh .html .htm .ipynb .js .css .pbtxt .prototxt";
// The last word of a name, as in "generation_config.json". The first kind is never data, and the second seldom.
constexpr std::string_view kNeverDataWords =
    "config configuration tokenizer vocab vocabulary merges readme license requirements args version iteration";
constexpr std::string_view kSeldomDataWords = "params hparams settings options info meta metadata index log modules";
constexpr std::string_view kSeldomDataNames =
    "trainer_state.json all_results.json train_results.json eval_results.json";
constexpr std::string_view kNeverDataNames = "added_tokens.json encoder.json dict.txt quant_log.csv";
constexpr std::string_view kSeldomDataStarts[] = {"config", "tokenizer", "vocab"};
constexpr std::string_view kNeverDataExtensions = ".svg .tiktoken .vocab .bpe .md5 .sha1 .sha256 .sha512 .lock";
// Folders that belong to a tool. They are large, and nobody dumps tensors there.
constexpr std::string_view kToolFolders =
    ".git .hg .svn .dvc .cache .huggingface .venv .tox .idea .vscode .ipynb_checkpoints .mypy_cache .pytest_cache "
    ".ruff_cache .snapshot .snapshots .zfs .trash .trashes";
constexpr int64_t kMostHiddenFiles = 10'000;  // more is a tool's folder too

std::string last_word_of(const fs::path& path) {
  const std::string stem = lower_case(path.stem().native());
  return stem.substr(stem.find_last_of("._- ") + 1);
}

bool is_seldom_data(const fs::path& path) {
  const std::string name = lower_case(path.filename().native());
  const std::string extension = lower_case(path.extension().native());
  const auto starts_name = [&](std::string_view start) { return name.starts_with(start); };
  return is_among(extension, kSettingsExtensions) || is_among(extension, kCodeExtensions) ||
         is_among(last_word_of(path), kSeldomDataWords) || is_among(name, kSeldomDataNames) ||
         std::any_of(std::begin(kSeldomDataStarts), std::end(kSeldomDataStarts), starts_name);
}

bool is_text_dump(const InputFile& file) {
  const std::string extension = lower_case(file.path.extension().native());
  if (is_among(extension, kNeverDataExtensions)) return false;
  const double share = is_seldom_data(file.path) ? kShareInOtherText : kShareInDataFile;
  // The numbers may follow a long header.
  const auto sample_bytes = std::ssize(file.head);
  const std::string tail = file.bytes->read(file.bytes->size() - sample_bytes, sample_bytes);
  const bool is_pointer_to_data =
      is_among(extension, kDataExtensions) && file.head.starts_with("version https://git-lfs");
  return is_pointer_to_data || share_of_numbers(file.head) >= share || share_of_numbers(tail) >= share;
}

UnreadFile unread(const std::string& path, const Bytes& bytes) {
  const auto read = [reopen = bytes.reopener()](int64_t offset, int64_t count) {
    return reopen()->read(offset, count);
  };
  return {path, bytes.size(), read};
}

std::vector<UnreadFile> unread_if_hidden_file_may_hold_numbers(const fs::path& root, const std::string& path) {
  try {
    const InputFile file = open_input(root / path, std::nullopt);
    const Format& format = format_of(file);
    const OtherFile kind = kind_of_other_file(file, format);
    if (kind != OtherFile::kNone) return unread_if_it_may_hold_numbers(path, file, kind);
    const bool is_apple_double = file.head.starts_with(std::string_view("\0\5\x16\7", 4));
    const bool is_recognised = format.is_typed() || format.role == Format::Role::kUnsupported;
    if (is_recognised || (is_named_like_tensors(path) && !is_apple_double)) return {unread(path, *file.bytes)};
  } catch (const Error&) {
    // Editors and daemons leave hidden links that lead nowhere, and sockets.
  }
  return {};
}

}  // namespace

std::vector<UnreadFile> unread_if_it_may_hold_numbers(const std::string& path, const InputFile& file, OtherFile kind) {
  if (kind == OtherFile::kLitter || is_among(last_word_of(path), kNeverDataWords)) return {};
  if (is_among(lower_case(file.path.filename().native()), kNeverDataNames)) return {};
  if (kind == OtherFile::kText && !is_text_dump(file)) return {};
  return {unread(path, *file.bytes)};
}

std::vector<UnreadFile> unread_among_hidden(const fs::path& root, const std::string& path) {
  std::error_code no_folder;
  if (!fs::is_directory(root / path, no_folder)) return unread_if_hidden_file_may_hold_numbers(root, path);
  const std::string name = lower_case(fs::path(path).filename().native());
  if (!name.starts_with('.') || is_among(name, kToolFolders)) return {};
  std::vector<UnreadFile> found;
  try {
    for (const FolderItem& item : walk_folder(root / path, kMostHiddenFiles)) {
      for (UnreadFile& file : unread_if_hidden_file_may_hold_numbers(root, path + "/" + item.path)) {
        found.push_back(std::move(file));
      }
    }
  } catch (const Error&) {
    // A hidden folder never stops the run.
  }
  return found;
}

}  // namespace tolera::formats
