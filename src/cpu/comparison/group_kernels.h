// The vector loops over the groups of a tile whose scales are stored apart from their codes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace tolera::cpu {

// The part of a group that lies in one row.
struct GroupRun {
  int64_t group;
  int64_t row;  // its offset in the tile
  int64_t first;
  int64_t length;
};

// Of some values and 0.
struct ValueRange {
  float lowest = 0;
  float highest = 0;

  float peak() const { return std::max(highest, -lowest); }
};

struct GroupNoise {
  float peak;
  float span;       // of its levels, if they are even and their scale is about exact; else 0
  float step;       // the least
  float per_value;  // the relative variance of the scale
};

// A value has been moved if its error is more than so many times its noise. The outer values are those of at least half
// their group's peak.
struct MostErrors {
  float inner;
  float outer;
};

struct GroupSums {
  float count = 0;
  float errors = 0;
  float error_squares = 0;
  float noises = 0;
  float moved = 0;
  // Over the values of a step or more, which rounding cannot lose: the truth times itself, the error and the noise.
  float truth = 0;
  float products = 0;
  float reach = 0;
  // Over the others: the truth times the error that rounding to 0 or to a step gives, towards zero.
  float lost = 0;
  float sizes = 0;   // of all, as the bias counts them: each truth over its noise
  float lowest = 0;  // of the decoded values and 0
  float highest = 0;
  float padding[4]{};  // g++ vectorises a loop over structs only if their size is a power of two
};

// Arrays of floats are those of a tile, and the others have an entry for each group.
struct GroupKernels {
  using Runs = std::span<const GroupRun>;

  void (*widen_ranges)(Runs runs, const float* truth, ValueRange* ranges);
  // A variance starts as relative x truth^2 + least.
  void (*start_variances)(const float* truth, int64_t size, float relative, float least, float* variances);
  // The step at a value t is per_value x |t|, or its group's if that is more.
  void (*add_variances)(Runs runs, const float* truth, const GroupNoise* noise, float per_value, float* variances);
  void (*take_roots)(float* variances, int64_t size);
  void (*add_sums)(Runs runs, const float* truth, const float* error, const float* own, const GroupNoise* noise,
                   MostErrors most, GroupSums* sums);
};

const GroupKernels& group_kernels();

}  // namespace tolera::cpu
