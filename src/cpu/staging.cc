#include "cpu/staging.h"

#include "core/layout.h"
#include "cpu/strided_copy.h"

namespace tolera::cpu {
namespace {

// In elements. Tiles that need no buffer only have to be few, buffers should stay in the first-level cache, and a
// transposed tile needs sides of several cache lines.
constexpr int64_t kDirectTile = 32768;
constexpr int64_t kBufferedTile = 2048;
constexpr int64_t kTransposedTile = 65536;
constexpr int64_t kShortestDirectRow = 512;

}  // namespace

Conversion::Conversion(DType from, DType by_way_of, DType to) {
  const bool rounds_halfway = by_way_of != to && !holds_exactly(by_way_of, from);
  if (rounds_halfway) casts_.push_back(&find_conversion(from, by_way_of));
  if (rounds_halfway || from != to) casts_.push_back(&find_conversion(rounds_halfway ? by_way_of : from, to));
}

void Conversion::run(const void* from, void* to, int64_t count) {
  for (int i = 0; i < casts_.size(); ++i) {
    void* const next = i + 1 == casts_.size() ? to : halfway_.reserve(count * size_of(casts_[i]->output));
    casts_[i]->run_map(&from, next, count, {});
    from = next;
  }
}

InputStage::InputStage(const View& tensor, DType compute, DType kernel_dtype, std::optional<int64_t> first_position)
    : tensor_(tensor),
      first_position_(first_position),
      kernel_dtype_(kernel_dtype),
      conversion_(tensor.dtype, compute, kernel_dtype) {}

const void* InputStage::fetch(const Box& box) {
  if (first_position_) return fetch_positions(box);
  const int size = size_of(tensor_.dtype);
  const void* const source =
      static_cast<const std::byte*>(tensor_.data) + offset_of(box.origin, tensor_.strides) * size;
  const bool dense = is_dense(box.extent, tensor_.strides);
  if (dense && !conversion_.is_needed()) return source;
  if (source == last_source_ && box.extent == last_extent_) return last_result_;

  const int64_t count = element_count(box.extent);
  last_source_ = last_result_ = source;
  last_extent_ = box.extent;
  if (!dense) {
    void* const buffer = gathered_.reserve(count * size);
    copy_strided(box.extent, size, source, tensor_.strides, buffer, dense_strides(box.extent));
    last_result_ = buffer;
  }
  last_result_ = converted(last_result_, count);
  return last_result_;
}

const void* InputStage::fetch_positions(const Box& box) {
  const int64_t count = element_count(box.extent);
  auto* const positions = reinterpret_cast<int64_t*>(gathered_.reserve(count * size_of(DType::kI64)));
  positions[0] = *first_position_ + offset_of(box.origin, tensor_.strides);
  // Each axis repeats what the axes inside it have filled, one stride further on each time.
  int64_t filled = 1;
  for (int axis = box.extent.size() - 1; axis >= 0; --axis) {
    const int64_t stride = tensor_.strides[axis];
    const int64_t end = filled * box.extent[axis];
    for (int64_t i = filled; i < end; ++i) positions[i] = positions[i - filled] + stride;
    filled = end;
  }
  return converted(positions, count);
}

const void* InputStage::converted(const void* stored, int64_t count) {
  if (!conversion_.is_needed()) return stored;
  void* const buffer = converted_.reserve(count * size_of(kernel_dtype_));
  conversion_.run(stored, buffer, count);
  return buffer;
}

OutputStage::OutputStage(const MutableView& tensor, DType result, DType kernel_dtype)
    : tensor_(tensor), kernel_dtype_(kernel_dtype), conversion_(kernel_dtype, result, tensor.dtype) {}

void* OutputStage::address_of(const Box& box) const {
  return static_cast<std::byte*>(tensor_.data) + offset_of(box.origin, tensor_.strides) * size_of(tensor_.dtype);
}

void* OutputStage::target(const Box& box) {
  if (!conversion_.is_needed() && is_dense(box.extent, tensor_.strides)) return address_of(box);
  return written_.reserve(element_count(box.extent) * size_of(kernel_dtype_));
}

void OutputStage::deliver(const Box& box, const void* results) {
  void* const destination = address_of(box);
  if (conversion_.is_needed()) {
    const int64_t count = element_count(box.extent);
    void* const converted =
        is_dense(box.extent, tensor_.strides) ? destination : converted_.reserve(count * size_of(tensor_.dtype));
    conversion_.run(results, converted, count);
    results = converted;
  }
  if (results == destination) return;
  copy_strided(box.extent, size_of(tensor_.dtype), results, dense_strides(box.extent), destination, tensor_.strides);
}

Dims tile_for(const Dims& shape, std::span<const Dims> strides, bool converts) {
  if (element_count(shape) <= kBufferedTile) return shape;
  bool rows_are_contiguous = true;
  bool transposed = false;
  for (const Dims& own : strides) {
    if (own.back() == 1) continue;
    rows_are_contiguous = false;
    transposed |= own.back() != 0 && std::find(own.begin(), own.end(), 1) != own.end();
  }
  if (rows_are_contiguous && !converts && shape.back() >= kShortestDirectRow) {
    Dims row = Dims::filled(shape.size(), 1);
    row.back() = std::min(shape.back(), kDirectTile);
    return row;
  }
  return choose_tile(shape, strides, transposed ? kTransposedTile : kBufferedTile);
}

}  // namespace tolera::cpu
