#include "formats/settings/config_files.h"

#include "core/words.h"
#include "formats/bytes.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/json_settings.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kQuantisationFiles[] = {kModelConfigFile, "quantize_config.json", "quant_config.json",
                                                   "quantization_config.json", "hf_quant_config.json"};
// The files that transformers and mlx-lm load by the config.json beside them.
constexpr std::string_view kLoadedCheckpoints =
    "model.safetensors model.safetensors.index.json pytorch_model.bin pytorch_model.bin.index.json";

std::vector<ConfigFile> read_config_files(const std::filesystem::path& folder) {
  std::vector<ConfigFile> files;
  for (const std::string_view name : kQuantisationFiles) {
    std::error_code is_absent;
    if (!std::filesystem::is_regular_file(folder / name, is_absent)) continue;
    const std::string text = within(name, [&] {
      const std::shared_ptr<const Bytes> bytes = open_file(folder / name);
      if (bytes->size() > kMaxSettingsFileBytes) {
        refuse("it has {} bytes; the limit for settings is {} (16 MiB)", bytes->size(), kMaxSettingsFileBytes);
      }
      return bytes->head(bytes->size());
    });
    files.push_back({std::string(name), with_quoted_infinities(text)});
  }
  return files;
}

}  // namespace

ConfigSource config_beside(const std::filesystem::path& checkpoint, std::string prefix) {
  // Beside the file as it was named: in a Hugging Face cache, the target of that link lies elsewhere.
  std::error_code ignored;
  const std::string folder = std::filesystem::absolute(checkpoint, ignored).parent_path();
  return {std::move(prefix), [folder] { return read_config_files(folder); },
          is_among(checkpoint.filename().native(), kLoadedCheckpoints)};
}

}  // namespace tolera::formats
