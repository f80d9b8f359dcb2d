#include "formats/part_files.h"

#include <algorithm>

#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/unsupported/unsupported.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

bool lies_below(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

// In a Hugging Face cache the owner and its parts are all links, whose targets lie side by side in blobs/.
void check_links(const fs::path& owner, const fs::path& part) {
  std::error_code error;
  const fs::path target = fs::canonical(part, error);
  if (error) return;  // Opening it names the cause.
  const fs::path folder = fs::canonical(fs::absolute(owner, error).parent_path(), error);
  if (!error && lies_below(target, folder)) return;
  const fs::path owner_target = fs::canonical(owner, error);
  if (!error && target.parent_path() == owner_target.parent_path()) return;
  refuse("its data file {} is a link to {}, outside the folder; copy the file there", part.native(), target.native());
}

}  // namespace

std::shared_ptr<const Bytes> open_part(const fs::path& owner, std::string_view name, Listing& listing) {
  if (name.empty() || name.find('\0') != std::string_view::npos) refuse("the file does not say where its data lies");
  const fs::path relative = fs::path(name).lexically_normal();
  if (relative.is_absolute() || *relative.begin() == "..") {
    refuse("its data file {} lies outside the folder, which is not allowed", quote(name));
  }
  if (std::ssize(listing.parts()) >= kMaxShards) refuse("there are more data files than the limit of {}", kMaxShards);
  const fs::path path = owner.parent_path() / relative;
  listing.add_part(path);
  std::error_code error;
  if (fs::symlink_status(path, error).type() == fs::file_type::not_found) {
    refuse("its data file {} is missing", path.native());
  }
  check_links(owner, path);

  const InputFile file = open_input(path, std::nullopt);
  within(path.native(), [&] {
    if (is_lfs_pointer(file)) refuse_lfs_pointer(file, listing);
    if (is_link_as_text(file)) refuse_link_as_text(file, listing);
    if (is_web_page(file)) refuse_web_page(file, listing);
  });
  listing.depend_on(file.bytes->version());
  return file.bytes;
}

}  // namespace tolera::formats
