#include "formats/folder/settings_files.h"

#include "core/text.h"
#include "core/words.h"
#include "formats/limits.h"
#include "formats/pickle/plain_pickle.h"
#include "formats/refuse.h"
#include "formats/settings/json_settings.h"

namespace tolera::formats {
namespace {

// Words in the names of files. These are of the tokenizer, of how weights are stored, or of how a run was started or
// went.
constexpr std::string_view kWordsOfNoSettings =
    "tokenizer vocab vocabulary merges index quantization quantize quant args results log info meta metadata";
constexpr std::string_view kNamesOfNoSettings = "added_tokens.json special_tokens_map.json encoder.json tekken.json";
constexpr std::string_view kWordsOfConfigs = "config configuration params hparams";

bool has_word_among(std::string_view name, std::string_view words) {
  while (!name.empty()) {
    const size_t length = std::min(name.find_first_of("._- "), name.size());
    if (is_among(name.substr(0, length), words)) return true;
    name.remove_prefix(std::min(length + 1, name.size()));
  }
  return false;
}

SettingsFile read_json_file(const Bytes& bytes, bool is_config) {
  if (bytes.size() > kMaxSettingsFileBytes) {
    refuse("it has {} bytes; the limit for settings is {} (16 MiB)", bytes.size(), kMaxSettingsFileBytes);
  }
  return read_json_settings(bytes.head(bytes.size()),
                            is_config ? SettingsFile::Kind::kConfig : SettingsFile::Kind::kState);
}

std::vector<OtherValue> values_of_plain_pickle(const InputFile& file) {
  Listing listing(file.path.native());
  list_plain_pickle(file, listing);
  return listing.finish().other_values;
}

}  // namespace

void read_settings_file(const InputFile& file, OtherFile kind, FileContents& contents) {
  const std::string name = lower_case(file.path.filename().native());
  if (has_word_among(name, kWordsOfNoSettings) || is_among(name, kNamesOfNoSettings)) return;
  try {
    if (kind == OtherFile::kPlainPickle) contents.other_values = values_of_plain_pickle(file);
    if (!contents.other_values.empty()) {
      contents.settings_files.push_back({SettingsFile::Kind::kState, std::exchange(contents.other_values, {})});
    } else if (kind == OtherFile::kText && name.ends_with(".json")) {
      contents.settings_files.push_back(read_json_file(*file.bytes, has_word_among(name, kWordsOfConfigs)));
    }
  } catch (const Error& error) {
    // Any other file may be of a program with a dialect of its own.
    if (name == kModelConfigFile) refuse("{}: {}", file.path.native(), error.what());
  }
}

}  // namespace tolera::formats
