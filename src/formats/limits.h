// What the readers accept. docs/formats.md lists the same limits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tolera::formats {

inline constexpr int64_t kMaxNpyHeaderBytes = 1 << 20;
inline constexpr int64_t kMaxSafetensorsHeaderBytes = 100'000'000;
inline constexpr int64_t kMaxGgufHeaderBytes = 1 << 30;
inline constexpr int64_t kMaxIndexBytes = 1 << 30;
inline constexpr int64_t kMaxPickleBytes = 1 << 30;
inline constexpr int64_t kMaxTensors = 10'000'000;
inline constexpr int64_t kMaxShards = 100'000;
inline constexpr int kMaxNesting = 256;
inline constexpr int kMaxObjectNesting = 128;
inline constexpr int64_t kMaxNameBytes = 64 << 10;
inline constexpr int64_t kMaxExpandedElements = int64_t{1} << 32;
inline constexpr int64_t kMaxSettingsFileBytes = 16 << 20;
inline constexpr int64_t kMaxScriptBytes = 256 << 20;
inline constexpr int64_t kMaxValues = 100'000;  // that are no tensors, in one file
inline constexpr size_t kMaxSettingNameBytes = 1000;
inline constexpr int64_t kMaxRoundedList = 4096;  // the numbers of a longer one must be equal

// These stop a small input from unfolding into a huge one.
inline constexpr int kMaxPathsToFolder = 256;
inline constexpr int64_t kMaxRevisitedFiles = 1'000'000;
inline constexpr int64_t kMaxExpandedElementsInFile = 2 * kMaxExpandedElements;
inline constexpr int64_t kMaxElementsPerStoredByte = 256;  // beyond kMaxExpandedElementsInFile
constexpr int64_t max_pickle_memory(int64_t file_bytes) {
  return (256 << 20) + 32 * (file_bytes < kMaxPickleBytes ? file_bytes : kMaxPickleBytes);
}
constexpr int64_t max_pickle_names(int64_t pickle_bytes) { return 250'000 + pickle_bytes / 2; }
constexpr int64_t max_pickle_steps(int64_t pickle_bytes) { return 100'000'000 + 16 * pickle_bytes; }
constexpr int64_t max_onnx_tensors(int64_t model_bytes) { return 250'000 + model_bytes / 16; }
constexpr int64_t max_graph_parts(int64_t file_bytes) {
  return 1'000'000 + (file_bytes < kMaxIndexBytes ? file_bytes : kMaxIndexBytes) / 64;
}
constexpr int64_t max_onnx_name_bytes(int64_t model_bytes) {
  return (64 << 20) + 16 * (model_bytes < kMaxIndexBytes ? model_bytes : kMaxIndexBytes);
}

}  // namespace tolera::formats
