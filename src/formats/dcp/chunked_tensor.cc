#include "formats/dcp/chunked_tensor.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "core/interruption.h"
#include "core/layout.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

std::optional<Box> common_box(const Box& first, const Box& second) {
  Box common;
  for (int axis = 0; axis < first.origin.size(); ++axis) {
    const int64_t begin = std::max(first.origin[axis], second.origin[axis]);
    const int64_t end = std::min(first.origin[axis] + first.extent[axis], second.origin[axis] + second.extent[axis]);
    if (begin >= end) return std::nullopt;
    common.origin.push_back(begin);
    common.extent.push_back(end - begin);
  }
  return common;
}

Dims relative_to(Dims index, const Dims& origin) {
  for (int axis = 0; axis < index.size(); ++axis) index[axis] -= origin[axis];
  return index;
}

void check_inside(const Dims& shape, const Box& box) {
  bool is_inside = box.origin.size() == shape.size() && box.extent.size() == shape.size();
  for (int axis = 0; is_inside && axis < shape.size(); ++axis) {
    is_inside = box.origin[axis] >= 0 && box.extent[axis] > 0 && box.extent[axis] <= shape[axis] - box.origin[axis];
  }
  if (!is_inside) refuse("its chunk of {} at {} lies outside its shape {}", box.extent, box.origin, shape);
}

int most_divided_axis(const std::vector<Box>& boxes) {
  int best_axis = 0;
  size_t most_cuts = 0;
  for (int axis = 0; axis < boxes.front().origin.size(); ++axis) {
    std::unordered_set<int64_t> cuts;
    for (const Box& box : boxes) cuts.insert(box.origin[axis]);
    if (cuts.size() <= most_cuts) continue;
    most_cuts = cuts.size();
    best_axis = axis;
  }
  return best_axis;
}

void check_apart(std::vector<Box> boxes) {
  if (boxes.size() < 2) return;
  const int axis = most_divided_axis(boxes);
  std::sort(boxes.begin(), boxes.end(), [&](const Box& a, const Box& b) { return a.origin[axis] < b.origin[axis]; });
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    allow_interruption();
    const int64_t end = box->origin[axis] + box->extent[axis];
    for (auto later = box + 1; later != boxes.end() && later->origin[axis] < end; ++later) {
      if (common_box(*box, *later)) refuse("its chunks at {} and {} overlap", box->origin, later->origin);
    }
  }
}

void copy_axes_from(int axis, const View& from, const std::byte* source, const Dims& strides, std::byte* target) {
  const int64_t element_bytes = size_of(from.dtype);
  const bool is_run = axis == from.shape.size() - 1 && from.strides[axis] == 1;
  if (is_run || axis == from.shape.size()) {
    std::memcpy(target, source, (is_run ? from.shape[axis] : 1) * element_bytes);
    return;
  }
  for (int64_t i = 0; i < from.shape[axis]; ++i) {
    copy_axes_from(axis + 1, from, source + i * from.strides[axis] * element_bytes, strides,
                   target + i * strides[axis] * element_bytes);
  }
}

class ChunkedReader final : public TensorReader {
 public:
  ChunkedReader(const Layout& layout, std::vector<StoredChunk> chunks, std::string label)
      : TensorReader(layout), chunks_(std::move(chunks)), label_(std::move(label)) {}

  View read(const Box& box, Scratch& scratch) const override {
    const DType dtype = layout().dtype;
    const Dims strides = dense_strides(box.extent);
    std::byte* data = nullptr;
    Scratch piece_scratch;
    for (const StoredChunk& chunk : chunks_) {
      const std::optional<Box> common = common_box(box, chunk.box);
      if (!common) continue;
      const Box inside{relative_to(common->origin, chunk.box.origin), common->extent};
      const auto reader = open_stored(chunk.tensor, label_);
      if (common->extent == box.extent) return reader->read(inside, scratch);

      if (data == nullptr) data = scratch.reserve(element_count(box.extent) * size_of(dtype));
      const View piece = reader->read(inside, piece_scratch);
      std::byte* target = data + offset_of(relative_to(common->origin, box.origin), strides) * size_of(dtype);
      copy_axes_from(0, piece, static_cast<const std::byte*>(piece.data), strides, target);
    }
    return {data, dtype, box.extent, strides};
  }

 private:
  std::vector<StoredChunk> chunks_;
  std::string label_;
};

}  // namespace

void check_cover(const Dims& shape, std::vector<Box> boxes) {
  int64_t uncovered = element_count(shape);
  for (const Box& box : boxes) {
    check_inside(shape, box);
    uncovered -= element_count(box.extent);
    if (uncovered < 0) refuse("its chunks overlap");
  }
  if (uncovered > 0) {
    refuse("{} of its {} elements lie in no chunk; did every rank save?", uncovered, element_count(shape));
  }
  check_apart(std::move(boxes));
}

std::unique_ptr<TensorReader> open_chunked(const Layout& layout, std::vector<StoredChunk> chunks, std::string label) {
  if (chunks.size() == 1) return open_stored(chunks[0].tensor, std::move(label));
  return std::make_unique<ChunkedReader>(layout, std::move(chunks), std::move(label));
}

}  // namespace tolera::formats
