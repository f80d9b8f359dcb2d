#include "formats/single_file.h"

#include "formats/npy/npy.h"
#include "formats/refuse.h"
#include "formats/safetensors/safetensors.h"
#include "formats/torch/torch.h"
#include "formats/zip/zip_data.h"

namespace tolera::formats {
namespace {

void list_npy(const Bytes& file, std::optional<DType> told, Listing& listing) {
  StoredTensor tensor =
      locate_npy([&](int64_t count) { return file.head(count); }, file.size(), {file.reopener()}, told);
  listing.add("", [&] { return std::move(tensor); });
}

void list_npz(const Bytes& file, const std::vector<ZipMember>& members, std::optional<DType> told, Listing& listing) {
  constexpr std::string_view kSuffix = ".npy";
  listing.reserve(members.size());
  for (const ZipMember& member : members) {
    const size_t name_size = member.name.size() - (member.name.ends_with(kSuffix) ? kSuffix.size() : 0);
    listing.add(member.name.substr(0, name_size), [&] {
      const auto head = [&](int64_t count) { return read_member(file, member, count); };
      return locate_npy(head, member.size, place_of_member(file, member), told);
    });
  }
}

void list_zip(const Bytes& file, std::optional<DType> told, Listing& listing) {
  const std::vector<ZipMember> members = read_zip_directory(file);
  if (is_torch_zip(members)) return list_torch_zip(file, members, told, listing);
  list_npz(file, members, told, listing);
}

void list_raw(const Bytes& file, DType dtype, const std::optional<Dims>& shape, Listing& listing) {
  if (shape) {
    const int64_t needed = dense_byte_count(dtype, *shape);
    if (needed != file.size()) {
      refuse("the file size of {} bytes does not fit shape {} of {}, which takes {}", file.size(), *shape, dtype,
             needed);
    }
    return listing.add("", [&] { return StoredTensor{{dtype, *shape}, {file.reopener()}}; });
  }
  if (file.size() % size_of(dtype) != 0) {
    refuse("the file size of {} bytes does not fit dtype {}: it is no multiple of {}", file.size(), dtype,
           size_of(dtype));
  }
  listing.add_shapeless({{dtype, {file.size() / size_of(dtype)}}, {file.reopener()}});
}

[[noreturn]] void refuse_unknown(std::string_view head) {
  constexpr std::string_view kAdvice = "a raw file needs --dtype";
  if (head.starts_with("\x1f\x8b\x08")) refuse("the file is gzip-compressed; unpack it first ({})", kAdvice);
  if (starts_like_pickle(head)) {
    refuse("it is a plain pickle, not a torch.save file; save it with torch.save or np.savez ({})", kAdvice);
  }
  if (starts_like_json_object(head))
    refuse("it looks like JSON, but not a shard index with a 'weight_map' ({})", kAdvice);
  refuse("the format is not recognised as npy, npz, safetensors or PyTorch; {}", kAdvice);
}

void list_into(const InputFile& file, const OpenOptions& options, Listing& listing) {
  const Bytes& bytes = *file.bytes;
  switch (file.kind) {
    case FileKind::kNpy:
      return list_npy(bytes, options.dtype, listing);
    case FileKind::kZip:
      return list_zip(bytes, options.dtype, listing);
    case FileKind::kLegacyTorch:
      return list_legacy_torch(bytes, options.dtype, listing);
    case FileKind::kSafetensors:
      return list_safetensors(bytes, listing);
    case FileKind::kShardIndex:
      refuse("it is a shard index, where a file of tensors is expected");
    case FileKind::kEmpty:
      refuse("the file is empty");
    case FileKind::kLfsPointer:
      refuse("it is a Git LFS pointer, not the data; run `git lfs pull`");
    case FileKind::kLinkAsText:
      refuse("it is a link to {} that copying has turned into text; copy it again with `cp -L`", quote(file.head));
    case FileKind::kWebPage:
      refuse("it is an HTML web page, not the data; download the file again from its direct link");
    case FileKind::kAtbDump:
      refuse("it is a dump of Ascend's ATB library, which is not supported; convert it to npy");
    case FileKind::kGguf:
      refuse("it is a GGUF file, which is not supported; convert it to safetensors");
    case FileKind::kHdf5:
      refuse("it is an HDF5 file, which is not supported; convert it to npz or safetensors");
    case FileKind::kOther:
      if (!options.dtype) refuse_unknown(file.head);
      return list_raw(bytes, *options.dtype, options.shape, listing);
  }
}

}  // namespace

InputFile open_input(const std::filesystem::path& path, const OpenOptions& options) {
  return within(path.native(), [&] { return identify(path, open_file(path), options.dtype.has_value()); });
}

Entries list_single_file(const InputFile& file, const OpenOptions& options) {
  return within(file.path.native(), [&] {
    Listing listing(file.path.native());
    list_into(file, options, listing);
    return std::move(listing).finish();
  });
}

}  // namespace tolera::formats
