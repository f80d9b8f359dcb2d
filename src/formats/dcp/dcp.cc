#include "formats/dcp/dcp.h"

#include <algorithm>
#include <map>

#include "formats/dcp/chunked_tensor.h"
#include "formats/limits.h"
#include "formats/part_files.h"
#include "formats/pickle/pickle_listing.h"
#include "formats/pickle/pickle_members.h"
#include "formats/refuse.h"
#include "formats/torch/torch_archive.h"
#include "formats/torch/torch_tensor.h"

namespace tolera::formats {
namespace {

// They are flattened, so few have the names that they have in other checkpoints.
constexpr std::string_view kDistributedValues = "the values of a distributed checkpoint";

struct SavedChunk {
  Box box;
  Reopen bytes;
};

StoredChunk locate_chunk(const SavedChunk& chunk, DType dtype) {
  const SavedObject saved = load_nested(*chunk.bytes());
  StoredTensor tensor = TensorLocator(saved, std::nullopt).locate(saved.pickle.root());
  if (tensor.layout.dtype != dtype || tensor.layout.shape != chunk.box.extent) {
    refuse("its chunk at {} is {} {}, but the index says {} {}", chunk.box.origin, tensor.layout.dtype,
           tensor.layout.shape, dtype, chunk.box.extent);
  }
  return {chunk.box, std::move(tensor)};
}

class DcpIndex {
 public:
  DcpIndex(const InputFile& file, Listing& listing)
      : file_(file), listing_(listing), pickle_(*file.bytes, 0, max_pickle_memory(file.bytes->size())) {}

  void list() {
    for_each_entry("storage_data", [&](PickleValue key, PickleValue place) {
      const std::optional<PickleValue> origin = attribute_of(pickle_, key, "offset");
      const Dims dims = origin && origin->is_node() ? pickle_.dims(*origin) : Dims();
      places_[{pickle_.text(field(key, "fqn")), {dims.begin(), dims.end()}}] = place;
      open_file_of(place);
    });
    for_each_entry("state_dict_metadata", [&](PickleValue key, PickleValue entry) {
      const std::string name(pickle_.text(key));
      if (pickle_.callee_name(entry).ends_with(".BytesStorageMetadata")) return list_object(name);
      listing_.add_source(name, [&](const std::string& label) { return source_of_entry(name, entry, label); });
    });
  }

 private:
  struct Part {
    Reopen bytes;
    int64_t size = 0;
  };

  PickleValue field(PickleValue object, std::string_view name) const {
    const std::optional<PickleValue> value = attribute_of(pickle_, object, name);
    if (!value) refuse("the index is damaged: it lacks a {}", quote(name));
    return *value;
  }

  void for_each_entry(std::string_view table, const std::function<void(PickleValue, PickleValue)>& visit) const {
    const std::vector<PickleValue>& items = pickle_.node(field(pickle_.root(), table)).items;
    for (size_t i = 0; i + 1 < items.size(); i += 2) visit(items[i], items[i + 1]);
  }

  const Part& open_file_of(PickleValue place) {
    const std::string_view name = pickle_.text(field(place, "relative_path"));
    Part& part = parts_[name];
    if (part.bytes) return part;
    const auto bytes = open_part(file_.path, name, listing_);
    return part = {bytes->reopener(), bytes->size()};
  }

  Reopen bytes_of(std::string_view name, const Dims& origin) {
    const auto found = places_.find({name, {origin.begin(), origin.end()}});
    if (found == places_.end()) refuse("the index does not say where its chunk at {} lies", origin);
    const PickleValue place = found->second;
    const std::optional<PickleValue> transforms = attribute_of(pickle_, place, "transform_descriptors");
    if (transforms && transforms->is_node()) {
      refuse("it was saved with an extension, such as compression, which is not supported");
    }
    const Part& part = open_file_of(place);
    const int64_t offset = pickle_.integer(field(place, "offset"));
    const int64_t size = pickle_.integer(field(place, "length"));
    if (offset < 0 || size < 0 || size > part.size - offset) {
      refuse("its data file {} is truncated", quote(pickle_.text(field(place, "relative_path"))));
    }
    return reopen_slice(part.bytes, offset, size);
  }

  void list_object(const std::string& name) {
    try {
      const SavedObject saved = load_nested(*bytes_of(name, {})());
      list_pickled(saved, file_.dtype, {.prefix = name, .kind_of_values = kDistributedValues}, listing_);
    } catch (const Error& error) {
      listing_.add_closed_container(name, error.what());
    }
  }

  DType dtype_of(PickleValue properties) const {
    const PickleValue state = pickle_.node(properties).state;
    const bool has_fields = state.kind == PickleValue::Kind::kDict;
    return torch_dtype(pickle_.global_name(has_fields ? field(properties, "dtype") : pickle_.items(state, 1)[0]));
  }

  TensorSource source_of_entry(const std::string& name, PickleValue entry, const std::string& label) {
    const DType dtype = dtype_of(field(entry, "properties"));
    const Dims shape = pickle_.dims(field(entry, "size"));
    dense_byte_count(dtype, shape);
    const auto described = pickle_.items(field(entry, "chunks"));
    if (described.size() > kMaxShards) refuse("it has more chunks than the limit of {}", kMaxShards);

    std::vector<Box> boxes;
    std::vector<SavedChunk> chunks;
    for (const PickleValue chunk : described) {
      const Box box{pickle_.dims(field(chunk, "offsets")), pickle_.dims(field(chunk, "sizes"))};
      if (std::find(box.extent.begin(), box.extent.end(), 0) != box.extent.end()) continue;
      boxes.push_back(box);
      chunks.push_back({box, bytes_of(name, box.origin)});
    }
    check_cover(shape, std::move(boxes));

    const auto open = [dtype, label, chunks = std::move(chunks)](const Dims& whole) {
      std::vector<StoredChunk> stored;
      for (const SavedChunk& chunk : chunks)
        stored.push_back(within(label, [&] { return locate_chunk(chunk, dtype); }));
      return open_chunked({dtype, whole}, std::move(stored), label);
    };
    return {.dtype = dtype, .shape = shape, .open = open};
  }

  const InputFile& file_;
  Listing& listing_;
  Pickle pickle_;
  std::map<std::pair<std::string_view, std::vector<int64_t>>, PickleValue> places_;
  std::unordered_map<std::string_view, Part> parts_;
};

}  // namespace

bool is_dcp_index(const InputFile& file) {
  // The class of the pickle's root comes first. Old versions had it in torch.distributed._shard.checkpoint.
  const std::string_view start = std::string_view(file.head).substr(0, 64);
  return starts_like_pickle(start) && start.find("torch.distributed.") != std::string_view::npos &&
         start.find("checkpoint.metadata") != std::string_view::npos;
}

void list_dcp(const InputFile& index, Listing& listing) { DcpIndex(index, listing).list(); }

bool is_dcp_part(const InputFile& file) { return file.path.extension() == ".distcp"; }

void refuse_dcp_part(const InputFile& /*file*/, Listing& /*listing*/) {
  refuse("it is a part of a torch.distributed checkpoint; give the folder, which must also hold the file {}",
         kDcpIndexName);
}

}  // namespace tolera::formats
