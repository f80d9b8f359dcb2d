#include "formats/shards/shards.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "core/log.h"
#include "formats/extensions.h"
#include "formats/format_table.h"
#include "formats/json_values.h"
#include "formats/limits.h"
#include "formats/natural_order.h"
#include "formats/raw/raw.h"
#include "formats/recording/recording.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;
using JsonKind = JsonValue::Kind;

struct WeightMap {
  struct Tensor {
    std::string name;
    size_t shard = 0;
  };
  std::deque<Tensor> tensors;
  std::vector<std::string> shards;
};

WeightMap read_weight_map(const Bytes& file) {
  if (file.size() > kMaxIndexBytes) {
    refuse("the shard index has {} bytes; the limit is {} (1 GiB)", file.size(), kMaxIndexBytes);
  }
  WeightMap map;
  std::unordered_map<std::string, size_t> shard_numbers;
  bool found = false;
  bool inside = false;
  for_each_json_value(file.head(kMaxIndexBytes), "the shard index", [&](const JsonValue& value) {
    if (value.depth == 1) {
      inside = value.key == "weight_map";
      if (inside && (std::exchange(found, true) || value.kind != JsonKind::kObject))
        refuse("'weight_map' must be one object");
    } else if (inside) {
      check_name_length(value.key);
      check_tensor_count(map.tensors.size() + 1);
      if (value.kind != JsonKind::kString || value.text.empty() || value.text.size() > 4096 ||
          value.text.find('\0') != std::string_view::npos) {
        refuse("tensor {}: the index does not give a file name for it", quote(value.key));
      }
      const auto [shard, is_new] = shard_numbers.try_emplace(std::string(value.text), map.shards.size());
      if (is_new) map.shards.push_back(shard->first);
      if (map.shards.size() > kMaxShards) refuse("the index names more shards than the limit of {}", kMaxShards);
      map.tensors.push_back({std::string(value.key), shard->second});
    }
  });
  if (!found) refuse("the shard index has no 'weight_map'");
  if (map.tensors.empty()) refuse("the shard index lists no tensors");
  return map;
}

class Checkpoint {
 public:
  Checkpoint(const std::string& index, WeightMap map) : index_(index), map_(std::move(map)) {
    std::sort(map_.tensors.begin(), map_.tensors.end(),
              [](const auto& a, const auto& b) { return natural_less(a.name, b.name); });
    for (const WeightMap::Tensor& tensor : map_.tensors) {
      if (!positions_.emplace(tensor.name, positions_.size()).second) {
        refuse("the name {} occurs twice", quote(tensor.name));
      }
    }
  }

  void add_shard(size_t shard, std::vector<ListedTensor> tensors) {
    tensors_.resize(std::max(tensors_.size(), map_.tensors.size()));
    for (ListedTensor& tensor : tensors) {
      const auto position = positions_.find(tensor.source.name);
      if (position == positions_.end()) {
        add_unlisted(shard, std::move(tensor));
      } else if (map_.tensors[position->second].shard == shard) {
        tensors_[position->second] = std::move(tensor);
      }
    }
  }

  std::vector<ListedTensor> finish() && {
    for (size_t i = 0; i < map_.tensors.size(); ++i) {
      if (tensors_[i].source.open || !tensors_[i].problem.empty()) continue;
      const WeightMap::Tensor& tensor = map_.tensors[i];
      tensors_[i] = {{.name = tensor.name},
                     fmt::format("{}: tensor {} is not in its shard {}; is the index stale?", index_,
                                 quote(tensor.name), map_.shards[tensor.shard])};
    }
    if (!unlisted_.empty()) {
      TOLERA_LOG(kWarn, "{}: the shards hold {} tensor(s) that the index lacks, such as {}; they are included", index_,
                 unlisted_.size(), quote(tensors_[map_.tensors.size()].source.name));
      std::sort(tensors_.begin(), tensors_.end(), [](const ListedTensor& a, const ListedTensor& b) {
        return natural_less(a.source.name, b.source.name);
      });
    }
    return std::move(tensors_);
  }

 private:
  // Loaders that read whole shards see such a tensor, so leaving it out could hide a difference.
  void add_unlisted(size_t shard, ListedTensor tensor) {
    const auto [earlier, is_new] = unlisted_.emplace(tensor.source.name, tensors_.size());
    if (is_new) {
      check_tensor_count(tensors_.size() + 1);
      tensors_.push_back(std::move(tensor));
    } else {
      tensors_[earlier->second].problem =
          fmt::format("{}: tensor {} lies in {} and in another shard, and the index does not say which counts", index_,
                      quote(tensor.source.name), map_.shards[shard]);
    }
  }

  const std::string& index_;
  WeightMap map_;
  std::unordered_map<std::string_view, size_t> positions_;
  std::unordered_map<std::string, size_t> unlisted_;
  std::vector<ListedTensor> tensors_;
};

}  // namespace

FileContents list_shard(const fs::path& path, std::optional<DType> dtype) {
  std::error_code error;
  if (fs::symlink_status(path, error).type() == fs::file_type::not_found) refuse("shard {} is missing", path.native());
  // A dtype that is meant for other data must not turn a damaged shard into raw data.
  InputFile shard = open_input(path, std::nullopt);
  const Format& format = format_of(shard);
  if (format.role == Format::Role::kRaw) within(path.native(), [&] { refuse_unrecognised(shard); });
  if (format.list == list_shards || format.list == list_recording) {
    refuse("{}: it is a shard index, where a file of tensors is expected", path.native());
  }
  shard.dtype = dtype;
  Listing listing(path.native());
  return list_file(shard, format, listing);
}

bool is_shard_index(const InputFile& file) {
  return is_named_like_index(file.path) ||
         (starts_like_json_object(file.head) && file.head.find("\"weight_map\"") != std::string::npos);
}

void list_shards(const InputFile& index, Listing& listing) {
  WeightMap map = read_weight_map(*index.bytes);
  // Beside the index as it was named: in a Hugging Face cache, the target of that link lies elsewhere.
  for (const std::string& name : map.shards) listing.add_part(index.path.parent_path() / name);
  Checkpoint checkpoint(index.path.native(), std::move(map));
  for (size_t shard = 0; shard < listing.parts().size(); ++shard) {
    FileContents contents = list_shard(listing.parts()[shard], index.dtype);
    checkpoint.add_shard(shard, std::move(contents.tensors));
    if (contents.can_hold_other_values) listing.add_other_values(std::move(contents.other_values));
    for (auto& version : contents.versions) listing.depend_on(std::move(version));
  }
  std::vector<ListedTensor> tensors = std::move(checkpoint).finish();
  listing.reserve(tensors.size());
  for (ListedTensor& tensor : tensors) listing.add_listed(std::move(tensor));
}

}  // namespace tolera::formats
