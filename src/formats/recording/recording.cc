#include "formats/recording/recording.h"

#include <unordered_map>

#include "formats/json_values.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/shards/shards.h"

namespace tolera::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRecordingIndexName = "tolera-recording.json";
constexpr std::string_view kRecordingShardPrefix = "shard-";
constexpr std::string_view kLastCompleteFolder = "last-complete-recording";
constexpr std::string_view kRecordingIndexLabel = "the recording's index";
constexpr int64_t kRecordingVersion = 1;

struct RecordedShard {
  std::string file;
  std::vector<std::string> tensors;
};

struct RecordingIndex {
  std::string state;
  std::vector<RecordedShard> shards;
  std::string choices;  // a file of indices that only a replay reads
};

// Before all else, since another version may mean something else by any key.
void check_recording_version(std::string_view text) {
  int64_t version = 0;
  for_each_json_value(text, kRecordingIndexLabel, [&](const JsonValue& value) {
    if (value.depth == 1 && value.key == "version") version = value.count;
  });
  if (version == 0) refuse("{} states no version", kRecordingIndexLabel);
  if (version > kRecordingVersion) {
    refuse("the recording has version {} of the format, and this tolera reads up to version {}: upgrade tolera",
           version, kRecordingVersion);
  }
}

RecordingIndex parse_recording_index(std::string_view text) {
  RecordingIndex index;
  bool in_shards = false;
  bool in_tensors = false;
  bool in_notes = false;
  size_t tensors = 0;
  for_each_json_value(text, kRecordingIndexLabel, [&](const JsonValue& value) {
    if (value.depth == 1) {
      in_shards = value.key == "shards";
      in_notes = value.key == "notes";
      if (value.key == "state") index.state = value.text;
    } else if (in_notes && value.depth == 2) {
      if (value.key == "choices" && value.text.starts_with(kRecordingShardPrefix)) index.choices = value.text;
    } else if (in_shards && value.depth == 2) {
      if (index.shards.size() == kMaxShards) refuse("the index names more shards than the limit of {}", kMaxShards);
      index.shards.emplace_back();
    } else if (in_shards && value.depth == 3) {
      in_tensors = value.key == "tensors";
      if (value.key == "file") index.shards.back().file = value.text;
    } else if (in_shards && in_tensors && value.depth == 4) {
      check_tensor_count(++tensors);
      index.shards.back().tensors.emplace_back(value.text);
    }
  });
  if (index.state != "complete" && index.state != "incomplete") {
    refuse("{} does not say whether it is complete", kRecordingIndexLabel);
  }
  for (const RecordedShard& shard : index.shards) {
    if (shard.file.empty() || shard.file.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
      refuse("{} gives {} as a shard, which is no name of a file beside it", kRecordingIndexLabel, quote(shard.file));
    }
  }
  return index;
}

// A writer that was killed may have left a shard that the index does not name yet, or part of a file.
void claim_leftovers(const fs::path& folder, Listing& listing) {
  std::error_code nothing_to_claim;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, nothing_to_claim)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kRecordingShardPrefix) || name.ends_with(".partial")) listing.add_part(entry.path());
  }
}

void add_recorded_shard(const fs::path& folder, const RecordedShard& shard, Listing& listing) {
  FileContents contents = list_shard(folder / shard.file, std::nullopt);
  std::unordered_map<std::string, ListedTensor> stored;
  for (ListedTensor& tensor : contents.tensors) stored.emplace(std::string(tensor.source.name), std::move(tensor));
  for (const std::string& name : shard.tensors) {
    auto found = stored.extract(name);
    if (found.empty()) refuse("tensor {} is not in its shard {}", quote(name), shard.file);
    listing.add_listed(std::move(found.mapped()));
  }
  if (!stored.empty()) refuse("{} holds tensor {}, which the index lacks", shard.file, quote(stored.begin()->first));
  for (auto& version : contents.versions) listing.depend_on(std::move(version));
}

}  // namespace

bool is_recording_index(const InputFile& file) { return file.path.filename() == kRecordingIndexName; }

void list_recording(const InputFile& index, Listing& listing) {
  if (index.bytes->size() > kMaxIndexBytes) {
    refuse("{} has {} bytes; the limit is {} (1 GiB)", kRecordingIndexLabel, index.bytes->size(), kMaxIndexBytes);
  }
  const std::string text = index.bytes->head(kMaxIndexBytes);
  check_recording_version(text);
  const RecordingIndex parsed = parse_recording_index(text);

  const fs::path folder = index.path.parent_path();
  for (const RecordedShard& shard : parsed.shards) listing.add_part(folder / shard.file);
  listing.add_part(folder / kLastCompleteFolder);
  if (!parsed.choices.empty()) listing.add_part(folder / parsed.choices);
  if (parsed.state == "incomplete") {
    claim_leftovers(folder, listing);
    if (parsed.shards.empty()) refuse("the recording is incomplete: it ended before its first tensor");
    listing.mark_incomplete();
  }
  for (const RecordedShard& shard : parsed.shards) add_recorded_shard(folder, shard, listing);
}

}  // namespace tolera::formats
