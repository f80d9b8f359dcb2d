// Finds the values of a tile that share a scale, whichever way the groups lie in the tensor.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "compare/budget/tile.h"
#include "core/encoding.h"
#include "cpu/comparison/group_kernels.h"

namespace tolera {

using cpu::ValueRange;

// The groups of one tile, numbered from 0.
struct GroupsInTile {
  int64_t count = 0;
  std::vector<cpu::GroupRun> runs;
  std::span<const int64_t> columns;  // if there are any, a run counts in these, and not in the row itself

  int64_t offset_of(const cpu::GroupRun& run, int64_t i) const {
    return run.row + (columns.empty() ? run.first + i : columns[run.first + i]);
  }
  // One of a tile's arrays with the values of each run side by side: the array itself, or else a copy in `buffer`.
  float* arranged(float* values, const cpu::TileShape& shape, std::vector<float>& buffer) const;
  // Undoes that.
  void put_back(const float* arranged, const cpu::TileShape& shape, float* values) const;
};

// The groups of one encoded tensor. Its const functions may be called from any thread.
class ScaleGroups {
 public:
  // `truth` is read only if a group, or a second scale, covers more than a tile.
  ScaleGroups(Groups groups, const Dims& shape, TensorSource truth);

  // Tiles that hold whole groups of each, as far as they can, and have rows of about `width` values.
  static TilePlan plan_for(std::span<ScaleGroups* const> all, const Dims& shape, int64_t width);

  GroupsInTile in(const Tile& tile) const;
  // Of the truth in each whole group, in the tile's units.
  std::vector<ValueRange> ranges_in(const Tile& tile, const GroupsInTile& groups) const;

  struct Survey {
    std::vector<ValueRange> ranges;  // of the groups that no tile holds, or else one of the tensor
    double peak = 0;
    double rms = 0;
  };
  const Survey& survey() const;

 private:
  Dims least_box() const;
  void follow(const TilePlan& plan);
  void sort_columns() const;
  Box grid_of(const Tile& tile) const;

  Groups groups_;  // with an extent for every axis
  Dims shape_;
  TensorSource truth_;
  Dims order_;
  bool fits_tiles_ = true;

  mutable std::once_flag is_sorted_, is_surveyed_;
  mutable std::vector<int64_t> columns_, group_ends_;
  mutable Survey survey_;
};

}  // namespace tolera
