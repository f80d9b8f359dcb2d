// PyTorch's zip container: records below one top folder.
#pragma once

#include <unordered_map>

#include "formats/torch/torch_storage.h"
#include "formats/zip/zip_directory.h"

namespace tolera::formats {

// The name below the top folder.
std::string_view record_name(const ZipMember& member);

class TorchArchive {
 public:
  // Both must outlive it.
  TorchArchive(const Bytes& file, const std::vector<ZipMember>& members);

  bool has(std::string_view record) const { return records_.contains(record); }
  const ZipMember& at(std::string_view record) const;

  // A record that so many `tensors` are views of.
  Storage storage(std::string_view record, int64_t tensors) const;
  // The pickle STEM.pkl, with the storages in STEM/.
  SavedObject load(std::string_view stem) const;

 private:
  const Bytes& file_;
  std::unordered_map<std::string_view, const ZipMember*> records_;
  bool is_big_endian_ = false;
};

// What torch.save wrote, in either container, into a part of a larger file.
SavedObject load_nested(const Bytes& part);

}  // namespace tolera::formats
