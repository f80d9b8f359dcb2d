// What the decoding of quantised weights accepts. docs/quantised-formats.md lists the same limits.
#pragma once

#include <cstdint>

namespace tolera::quantised {

// So that no count of bits overflows.
inline constexpr int64_t kMaxElements = int64_t{1} << 48;
// A g_idx is held in memory while its weight is read.
inline constexpr int64_t kMaxIndexedColumns = 1 << 22;
// The quant_state of bitsandbytes has about 100 bytes.
inline constexpr int64_t kMaxStateBytes = 64 << 10;
// These bound the memory and the stack that a parsed config takes.
inline constexpr int64_t kMaxJsonValues = 500'000;
inline constexpr int kMaxJsonDepth = 256;
// Every weight is tried against each of them.
inline constexpr int64_t kMaxConfigPatterns = 10'000;
inline constexpr int64_t kMaxConfigGroups = 1000;

}  // namespace tolera::quantised
