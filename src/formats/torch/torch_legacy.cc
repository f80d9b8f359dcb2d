#include "formats/torch/torch_legacy.h"

#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {

bool is_legacy_torch(std::string_view head) {
  constexpr std::string_view kMagic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  if (head.starts_with("L119547037146038801333356L\n.")) return true;  // the same number in protocol 1
  if (head.size() < 2 + kMagic.size() || head[0] != '\x80') return false;
  constexpr size_t kFrameBytes = 9;
  return head.substr(head[2] == '\x95' ? 2 + kFrameBytes : 2).starts_with(kMagic);
}

SavedObject load_legacy_torch(const Bytes& file) {
  int64_t offset = 0;
  const auto next_pickle = [&] {
    Pickle pickle(file, offset, max_pickle_memory(file.size()));
    offset += pickle.size();
    return pickle;
  };
  next_pickle();  // the magic number
  const Pickle version = next_pickle();
  if (version.integer(version.root()) != 1001) refuse("this version of PyTorch's legacy format is not supported");
  next_pickle();  // a description of the machine, which does not affect the data
  SavedObject saved{next_pickle(), {}};
  const Pickle keys = next_pickle();

  std::unordered_map<std::string_view, int> element_bytes;
  for (const StorageId& id : storage_ids(saved.pickle)) element_bytes.emplace(id.key, id.element_bytes);
  const Reopen reopen = file.reopener();
  for (const PickleValue item : keys.items(keys.root())) {
    const std::string key(keys.text(item));
    if (!element_bytes.contains(key) || saved.storages.contains(key)) {
      refuse("the file is damaged: storage {} is unused or occurs twice", quote(key));
    }
    int64_t bytes = 0;
    if (__builtin_mul_overflow(little_endian(file.read(offset, 8)), element_bytes[key], &bytes)) {
      refuse("the file is damaged: the size of storage {} overflows 64 bits", quote(key));
    }
    offset += 8;
    file.require(offset, bytes);
    saved.storages[key] = {{reopen, offset, offset}, bytes};
    offset += bytes;
  }
  if (offset < file.size()) {
    refuse("{} bytes of extra data follow the checkpoint; was torch.save called more than once on one file?",
           file.size() - offset);
  }
  return saved;
}

}  // namespace tolera::formats
