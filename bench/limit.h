// The speed limit of an operation: a plain loop that moves the same bytes on the same threads.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace tolera::bench {

struct Bytes {
  void* data = nullptr;
  int64_t size = 0;
};

// Reads the inputs and writes the output side by side. Sizes are multiples of 4 KiB, and powers of two apart.
void move_bytes(const std::vector<Bytes>& inputs, Bytes output = {});

// Times the two in turn and reports medians: `ms` for the work, `base_ms`, and `ratio` as the base's time over the
// work's. Only a ratio of neighbouring runs means anything on a machine that others share.
void time_against(benchmark::State& state, const std::function<void()>& work, const std::function<void()>& base);

}  // namespace tolera::bench
