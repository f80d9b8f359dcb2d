#include "compare/views/copying_readers.h"

#include <algorithm>
#include <cstring>

#include "core/boxes.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

// A read of its own costs about as much as this many more elements in another.
constexpr int64_t kElementsPerRead = 512;

template <class Use>
void with_dense(const TensorReader& reader, const Box& box, Scratch& scratch, const Use& use) {
  const View view = reader.read(box, scratch);
  cpu::InputStage stage(view, view.dtype, view.dtype);
  use(static_cast<const std::byte*>(stage.fetch(whole_box(box.extent))));
}

// Copies pieces of `bytes` each. A constant size makes a move of the call.
template <class Size>
void take_pieces(const std::byte* from, const std::vector<int64_t>& sources, int64_t first, Size bytes, std::byte* to) {
  for (const int64_t source : sources) {
    std::memcpy(to, from + (source - first) * bytes, bytes);
    to += bytes;
  }
}

void take(const std::byte* from, const std::vector<int64_t>& sources, int64_t first, int64_t bytes, std::byte* to) {
  if (bytes == 1) return take_pieces(from, sources, first, std::integral_constant<int, 1>(), to);
  if (bytes == 2) return take_pieces(from, sources, first, std::integral_constant<int, 2>(), to);
  if (bytes == 4) return take_pieces(from, sources, first, std::integral_constant<int, 4>(), to);
  take_pieces(from, sources, first, bytes, to);
}

}  // namespace

ReshapedReader::ReshapedReader(const TensorReader& base, const Dims& shape)
    : TensorReader({base.layout().dtype, shape}), base_(base) {}

View ReshapedReader::read(const Box& box, Scratch& scratch) const {
  const Layout& own = layout();
  const int64_t size = size_of(own.dtype);
  const int64_t count = element_count(box.extent);
  // A run of neighbours is the last axis that the box cuts, with those after it.
  int64_t run = 1;
  for (int axis = own.shape.size() - 1; axis >= 0 && run == own.strides[axis]; --axis) run *= box.extent[axis];
  std::byte* const out = scratch.reserve(count * size);
  Scratch stored;
  for (int64_t done = 0; done < count;) {
    const int64_t start = offset_of(box.origin, own.strides) + offset_of(unravel(done, box.extent), own.strides);
    const Box piece = box_from(start, run - done % run, base_.layout().shape);
    const int64_t length = element_count(piece.extent);
    with_dense(base_, piece, stored,
               [&](const std::byte* data) { std::memcpy(out + done * size, data, length * size); });
    done += length;
  }
  return {out, own.dtype, box.extent};
}

TakenReader::TakenReader(const TensorReader& base, int axis, std::vector<int64_t> order)
    : TensorReader(base.layout()), base_(base), axis_(axis), order_(std::move(order)) {}

std::vector<int64_t> TakenReader::sources_of(int64_t begin, int64_t count) const {
  const int64_t period = std::ssize(order_);
  const int64_t size = layout().shape[axis_];
  std::vector<int64_t> sources(count);
  int64_t phase = begin % period;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t source = begin + i - phase + order_[phase];
    sources[i] = source < size ? source : begin + i;
    if (++phase == period) phase = 0;
  }
  return sources;
}

View TakenReader::read(const Box& box, Scratch& scratch) const {
  const int64_t count = box.extent[axis_];
  const std::vector<int64_t> sources = sources_of(box.origin[axis_], count);
  int64_t outer = 1;
  for (int axis = 0; axis < axis_; ++axis) outer *= box.extent[axis];
  const int64_t slice = element_count(box.extent) / count;
  const int64_t bytes = slice / outer * size_of(layout().dtype);
  std::byte* const out = scratch.reserve(outer * count * bytes);

  int64_t runs = 1;
  int64_t first = sources[0];
  int64_t last = first;
  for (int64_t i = 1; i < count; ++i) {
    runs += sources[i] != sources[i - 1] + 1 ? 1 : 0;
    first = std::min(first, sources[i]);
    last = std::max(last, sources[i]);
  }
  Scratch stored;
  Box part = box;
  const int64_t span = last - first + 1;
  if ((span - count) * slice <= runs * kElementsPerRead) {
    part.origin[axis_] = first;
    part.extent[axis_] = span;
    with_dense(base_, part, stored, [&](const std::byte* data) {
      for (int64_t k = 0; k < outer; ++k) take(data + k * span * bytes, sources, first, bytes, out + k * count * bytes);
    });
    return {out, layout().dtype, box.extent};
  }
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    for (end = begin + 1; end < count && sources[end] == sources[end - 1] + 1;) ++end;
    part.origin[axis_] = sources[begin];
    part.extent[axis_] = end - begin;
    const int64_t run = (end - begin) * bytes;
    with_dense(base_, part, stored, [&](const std::byte* data) {
      for (int64_t k = 0; k < outer; ++k) std::memcpy(out + (k * count + begin) * bytes, data + k * run, run);
    });
  }
  return {out, layout().dtype, box.extent};
}

}  // namespace tolera
