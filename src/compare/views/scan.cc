#include "compare/views/scan.h"

#include <algorithm>

#include "core/layout.h"
#include "cpu/threads.h"

namespace tolera {
namespace {

// Boxes that a file is read into should stay in the second-level cache. When one side is transposed they are squares,
// and larger, so that each read is still long.
constexpr int64_t kBoxElements = 65536;
constexpr int64_t kSquareBoxElements = 1 << 20;
constexpr int64_t kBoxOfTilesElements = 1 << 18;
constexpr int64_t kMostChunks = 1024;

Tiling boxes_for(const Layout& actual, const Layout& expected, const std::optional<Dims>& tile) {
  const Dims strides[] = {actual.strides, expected.strides};
  Dims box = choose_tile(actual.shape, strides, kBoxElements);
  const bool in_rows = is_dense(box, dense_strides(actual.shape));
  if (!in_rows) box = choose_tile(actual.shape, strides, kSquareBoxElements);
  if (!tile) return {actual.shape, box};
  if (in_rows) {
    const bool has_long_reads = is_dense(*tile, actual.strides) && is_dense(*tile, expected.strides);
    return {actual.shape, box_of_tiles(actual.shape, *tile, has_long_reads ? kBoxElements : kBoxOfTilesElements)};
  }
  // As near to the square as whole tiles come, and no larger.
  Dims tiles = *tile;
  for (int axis = 0; axis < tiles.size(); ++axis) {
    const int64_t room = kSquareBoxElements / element_count(tiles);
    tiles[axis] *= std::max<int64_t>(std::min(ceil_div(box[axis], tiles[axis]), room), 1);
  }
  return {actual.shape, tiles};
}

}  // namespace

// Each chunk has results of its own to keep and merge, so chunks are long once there are enough of them.
Scan::Scan(const TensorReader& actual, const TensorReader& expected, const std::optional<Dims>& tile)
    : actual_(actual),
      expected_(expected),
      boxes_(boxes_for(actual.layout(), expected.layout(), tile)),
      chunk_count_(std::clamp(boxes_.count() / 16, std::min<int64_t>(boxes_.count(), 8), kMostChunks)) {}

int64_t Scan::first_box_of(int64_t chunk) const { return boxes_.count() * chunk / chunk_count_; }

void Scan::share(const std::function<void(Cursor&)>& work, const Progress& progress) const {
  cpu::parallel_for(chunk_count_, [&](int64_t begin, int64_t end) {
    Cursor cursor(*this, begin, end, progress);
    work(cursor);
  });
}

bool Scan::Cursor::next_chunk() {
  if (++chunk_ >= end_chunk_) return false;
  next_box_ = scan_.first_box_of(chunk_);
  return true;
}

bool Scan::Cursor::next_box() {
  if (next_box_ == scan_.first_box_of(chunk_ + 1)) return false;
  box_ = scan_.boxes_.at(next_box_++);
  if (progress_) progress_(element_count(box_.extent));
  actual_ = scan_.actual_.read(box_, actual_scratch_);
  expected_ = scan_.expected_.read(box_, expected_scratch_);
  return true;
}

}  // namespace tolera
