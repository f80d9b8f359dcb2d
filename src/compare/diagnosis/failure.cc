#include "compare/diagnosis/failure.h"

#include <atomic>

#include "core/layout.h"
#include "cpu/strided_copy.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kAgreementTile = 65536;
constexpr int64_t kBlockElements = 4096;
// Both sides stay in the second-level cache as doubles.
constexpr int64_t kTileOfDoubles = 16384;

bool fits_model(cpu::PairBlock& block, const cpu::ValueModel& model) {
  // A model computed in doubles would prove nothing about wider values.
  if (!block.fits_doubles()) return false;
  const auto [loops, actual, expected] = block.in_double_lanes();
  if (block.size() == block.padded_size()) return loops.fits(actual, expected, block.size(), model, block.criterion());
  // The zeros that pad a block need not fit the model, so its last pair is repeated instead.
  std::vector<double> a(block.actual().doubles(), block.actual().doubles() + block.size());
  std::vector<double> e(block.expected().doubles(), block.expected().doubles() + block.size());
  a.resize(block.padded_size(), double{a.back()});
  e.resize(block.padded_size(), double{e.back()});
  return loops.fits(a.data(), e.data(), block.padded_size(), model, block.criterion());
}

constexpr int64_t kMarkedTile = 8192;

// Calls `holds` with dense arrays for each tile of one thread's share of a scan, until it returns false.
template <class Test>
bool all_tiles(Scan::Cursor& cursor, int64_t tile_elements, const Test& holds) {
  bool has_held = true;
  const auto visit = [&](Box tile, const void* actual, const void* expected) {
    for (int axis = 0; axis < tile.origin.size(); ++axis) tile.origin[axis] += cursor.box().origin[axis];
    has_held = has_held && holds(tile, actual, expected);
  };
  while (cursor.next_chunk()) {
    while (has_held && cursor.next_box()) cpu::for_each_tile(cursor.actual(), cursor.expected(), tile_elements, visit);
  }
  return has_held;
}

}  // namespace

Scan scan_of(const Failure& failure) {
  return {failure.actual, failure.expected, failure.scored ? std::optional(failure.scored->tile()) : std::nullopt};
}

void all_marked_tiles(const Failure& failure, Scan::Cursor& cursor, const MarkedTileTest& holds) {
  cpu::PairBlock block(failure.actual.layout().dtype, failure.expected.layout().dtype, failure.report.criterion);
  std::vector<uint8_t> of_box;
  Dims marked_origin;
  Scratch of_tile;
  all_tiles(cursor, kMarkedTile, [&](const Box& tile, const void* actual, const void* expected) {
    block.reset(actual, expected, element_count(tile.extent));
    if (failure.scored == nullptr) return holds(tile, block, block.mark_close());
    const Box& box = cursor.box();
    if (of_box.empty() || marked_origin != box.origin) of_box = failure.scored->mark_close(box);
    marked_origin = box.origin;
    const Dims strides = dense_strides(box.extent);
    auto* const close = reinterpret_cast<uint8_t*>(of_tile.reserve(block.padded_size()));
    std::fill_n(close, block.padded_size(), 1);
    cpu::copy_strided(tile.extent, 1, &of_box[offset_of(tile.origin, strides) - offset_of(box.origin, strides)],
                      strides, close, dense_strides(tile.extent));
    return holds(tile, block, close);
  });
}

bool all_values(const Failure& failure, const ValuesTest& holds) {
  std::atomic<bool> has_held = true;
  const auto work = [&](Scan::Cursor& cursor) {
    cpu::PairBlock block(failure.actual.layout().dtype, failure.expected.layout().dtype, {});
    const auto test = [&](const Box& tile, const void* actual, const void* expected) {
      block.reset(actual, expected, element_count(tile.extent));
      return has_held && holds(tile, block.actual().doubles(), block.expected().doubles());
    };
    if (!all_tiles(cursor, kTileOfDoubles, test)) has_held = false;
  };
  Scan(failure.actual, failure.expected).share(work, failure.progress);
  return has_held;
}

bool agree_everywhere(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                      const Progress& progress, const std::optional<cpu::ValueModel>& model) {
  std::atomic<bool> agree = true;
  const auto work = [&](Scan::Cursor& cursor) {
    cpu::PairBlock block(actual.layout().dtype, expected.layout().dtype, criterion);
    const auto test = [&](const Box& tile, const void* a, const void* e) {
      const int64_t count = element_count(tile.extent);
      for (int64_t start = 0; start < count; start += kBlockElements) {
        block.reset(static_cast<const std::byte*>(a) + start * size_of(actual.layout().dtype),
                    static_cast<const std::byte*>(e) + start * size_of(expected.layout().dtype),
                    std::min(kBlockElements, count - start));
        if (!(model ? fits_model(block, *model) : block.count_close() == block.size())) return false;
      }
      return agree.load();
    };
    if (agree && !all_tiles(cursor, kAgreementTile, test)) agree = false;
  };
  Scan(actual, expected).share(work, progress);
  return agree;
}

}  // namespace tolera::diagnosis
