#include "formats/torch/torch.h"

#include "formats/pickle/pickle_listing.h"
#include "formats/pickle/pickle_members.h"
#include "formats/torch/script_modules.h"
#include "formats/torch/torch_archive.h"
#include "formats/torch/torch_legacy.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kScriptConstants = "the constants of TorchScript code";

}  // namespace

bool is_torch(const InputFile& file) {
  return is_legacy_torch(file.head) || file.has_zip_member([](const ZipMember& member) {
    return record_name(member) == "data.pkl" || record_name(member) == "constants.pkl";
  });
}

void list_torch(const InputFile& file, Listing& listing) {
  if (is_legacy_torch(file.head)) return list_pickled(load_legacy_torch(*file.bytes), file.dtype, {}, listing);
  const TorchArchive archive(*file.bytes, file.zip_members());
  if (!archive.has("constants.pkl")) return list_pickled(archive.load("data"), file.dtype, {}, listing);
  const SavedObject modules = archive.load("data");
  list_pickled(modules, file.dtype, {.kind_of_values = kOutsideStateDict}, listing);
  list_script_code(file, modules.pickle, listing);
  list_pickled(archive.load("constants"), file.dtype, {"CONSTANTS", kScriptConstants, kScriptConstants}, listing);
}

}  // namespace tolera::formats
