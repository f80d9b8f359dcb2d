#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/other_values.h"
#include "core/tensor_source.h"

namespace tolera {

// A file that was passed over although it may hold numbers.
struct UnreadFile {
  std::string path;  // relative to the folder
  int64_t size = 0;
  std::function<std::string(int64_t offset, int64_t count)> read;
};

inline constexpr std::string_view kModelConfigFile = "config.json";

struct ConfigFile {
  std::string name;
  std::string json;
};

// Where to learn how the weights of a checkpoint are quantised.
struct ConfigSource {
  std::string prefix;  // of the names of its tensors: empty, or ending in a separator
  // Called only if some tensors look like codes. Earlier files take precedence.
  std::function<std::vector<ConfigFile>()> read;
  bool is_loaded = false;  // the checkpoint is the one that a loader opens for this config.json
};

// All the tensors of one side, in the order in which reports list them.
struct TensorSet {
  std::vector<TensorSource> tensors;
  std::vector<std::string> passed_over;  // files that are known to hold no tensors
  bool keeps_order = true;               // the order is the writer's, and does not just come from sorting names
  bool can_hold_other_values = false;    // a pickle can, and safetensors cannot
  std::vector<OtherValue> other_values{};
  std::vector<SettingsFile> settings_files{};
  std::vector<GraphNode> nodes{};
  std::vector<UnreadFile> unread_files{};
  // Throws if a file is no longer the one that was listed. To be called after the last read.
  std::function<void()> check_unchanged = [] {};
  bool is_incomplete = false;  // it is a recording whose run did not finish
  std::vector<ConfigSource> configs{};
};

// For a set that is derived from another.
inline TensorSet without_tensors(const TensorSet& set) {
  // The bindings stop compiling when a member is added.
  const auto& [tensors, passed_over, keeps_order, can_hold, values, settings, nodes, unread, check, is_incomplete,
               configs] = set;
  return {{}, passed_over, keeps_order, can_hold, values, settings, nodes, unread, check, is_incomplete, configs};
}

}  // namespace tolera
