#pragma once

#include <cstdint>
#include <functional>

namespace tolera::cpu {

inline constexpr int kMaxThreads = 4096;

// TOLERA_THREADS, or else one for each core that the process may use. In a forked child it is 1.
int thread_count();
void set_thread_count(int count);

using RangeBody = std::function<void(int64_t begin, int64_t end)>;

// Covers [0, count) with calls of `body`, on several threads and in IEEE float mode. Calls may nest. If a body throws,
// the ranges not yet begun are dropped and the exception is thrown here.
void parallel_for(int64_t count, const RangeBody& body);

}  // namespace tolera::cpu
