#include "compare/views/rows.h"

#include <algorithm>
#include <cstring>

#include "core/dtypes.h"
#include "core/elements.h"
#include "core/layout.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

// Fewer elements estimate their own spread to worse than an eighth.
constexpr int64_t kShortestRow = 32;
// These two bound the memory that is kept for each column and for each row. The first holds any vocabulary.
constexpr int64_t kLongestRow = 1 << 18;
constexpr int64_t kMostRows = 1 << 23;
// A batch stays in the second-level cache. Scattered elements are read in larger ones, to keep each read long.
constexpr int64_t kBatchElements = 1 << 14;
constexpr int64_t kScatteredBatchElements = 1 << 19;

bool is_scattered(const TensorReader* reader) {
  return reader != nullptr && !is_dense(reader->layout().shape, reader->layout().strides);
}

}  // namespace

Box box_from(int64_t position, int64_t most, const Dims& shape) {
  Box box{unravel(position, shape), Dims::filled(shape.size(), 1)};
  int64_t inner = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    box.extent[axis] = std::min(shape[axis] - box.origin[axis], most / inner);
    inner *= shape[axis];
    if (box.extent[axis] < shape[axis]) break;
  }
  return box;
}

int RowSources::parts() const {
  return is_complex(actual.layout().dtype) || is_complex(expected.layout().dtype) ? 2 : 1;
}

RowGrid::RowGrid(int64_t elements, int64_t length)
    : length_(length),
      pieces_(length <= kLongestRow ? 1 : ceil_div(length, kBatchElements)),
      width_(ceil_div(length, pieces_)),
      count_(elements / length * pieces_) {}

RowGrid RowGrid::along_last_axis(const Dims& shape) { return {element_count(shape), shape.empty() ? 1 : shape.back()}; }

RowGrid RowGrid::for_statistics(const Dims& shape) {
  const int64_t elements = element_count(shape);
  const int64_t shortest = std::max(kShortestRow, elements / kMostRows);
  int64_t length = 1;
  for (int axis = shape.size() - 1; axis >= 0 && length < shortest; --axis) length *= shape[axis];
  return {elements, length};
}

Stretch RowGrid::at(int64_t row) const {
  if (pieces_ == 1) return {row * length_, length_};
  const int64_t offset = row % pieces_ * width_;
  return {row / pieces_ * length_ + offset, std::min(width_, length_ - offset)};
}

std::vector<Stretch> RowGrid::sample(int64_t rows, int64_t elements) const {
  rows = std::min(rows, count_);
  std::vector<Stretch> stretches(rows);
  for (int64_t i = 0; i < rows; ++i) {
    // Where a sample lies within its share varies, so that it favours no head and no position.
    const int64_t first = count_ * i / rows;
    const int64_t share = count_ * (i + 1) / rows - first;
    stretches[i] = at(first + i % share);
    stretches[i].size = std::min(stretches[i].size, elements / rows);
  }
  return stretches;
}

template <class T>
RowReaderOf<T>::RowReaderOf(const RowSources& sources, int64_t end)
    : sources_(sources), parts_(sources.parts()), end_(end) {
  const bool scattered =
      is_scattered(&sources.actual) || is_scattered(&sources.expected) || is_scattered(sources.baseline);
  batch_ = scattered ? kScatteredBatchElements : kBatchElements;
}

template <class T>
cpu::RowOf<T> RowReaderOf<T>::read(const Stretch& stretch) {
  if (stretch.begin < loaded_.begin || stretch.begin + stretch.size > loaded_.begin + loaded_.size) {
    const int64_t whole_rows = batch_ / stretch.size * stretch.size;
    loaded_ = {stretch.begin, std::max(stretch.size, std::min(whole_rows, end_ - stretch.begin))};
    load(loaded_.size, [&](const TensorReader& reader, T* out) {
      cpu::Lookahead ahead;
      for (int64_t done = 0; done < loaded_.size;) {
        const Box box = box_from(loaded_.begin + done, loaded_.size - done, sources_.shape());
        ahead = copy(reader, box, out + done * parts_);
        done += element_count(box.extent);
      }
      return ahead;
    });
  }
  return slice(values_, (stretch.begin - loaded_.begin) * parts_, stretch.size * parts_);
}

template <class T>
cpu::RowOf<T> RowReaderOf<T>::read(const Box& box) {
  loaded_ = {};
  load(element_count(box.extent), [&](const TensorReader& reader, T* out) { return copy(reader, box, out); });
  return values_;
}

template <class T>
template <class Fill>
void RowReaderOf<T>::load(int64_t elements, const Fill& fill) {
  if (sources_.progress) sources_.progress(0);
  const int64_t size = elements * parts_;
  std::array<cpu::Lookahead, 4> ahead;
  const auto loaded = [&](const TensorReader* reader, int side) -> T* {
    if (reader == nullptr) return nullptr;
    auto* const values = reinterpret_cast<T*>(buffers_[side].reserve((size + cpu::kRowGranule) * sizeof(T)));
    ahead[side] = fill(*reader, values);
    std::fill_n(values + size, cpu::kRowGranule, 0);
    return values;
  };
  T* const kept = loaded(sources_.mask, 3);
  for (int64_t i = 0; kept != nullptr && parts_ == 2 && i < size; i += 2) kept[i + 1] = kept[i];
  values_ = {size, loaded(&sources_.actual, 0), loaded(&sources_.expected, 1), loaded(sources_.baseline, 2), kept};
  // Even a fetch from nowhere takes time.
  values_.ahead = {ahead[0], ahead[1], sources_.baseline != nullptr ? ahead[2] : ahead[0]};
}

template <class T>
cpu::Lookahead RowReaderOf<T>::copy(const TensorReader& reader, const Box& box, T* out) {
  const View view = reader.read(box, stored_);
  cpu::InputStage stage(view, view.dtype, view.dtype);
  const void* const dense = stage.fetch({Dims::filled(box.extent.size(), 0), box.extent});
  const DType wide = parts_ == 2 ? kDTypeOf<Complex<T>> : kDTypeOf<T>;
  if (view.dtype == wide) {
    std::memcpy(out, dense, element_count(box.extent) * size_of(wide));
  } else {
    cpu::find_conversion(view.dtype, wide).run_map(&dense, out, element_count(box.extent), {});
  }
  const auto start = reinterpret_cast<uintptr_t>(dense);
  const bool lies_in_place = dense == view.data && dense != stored_.reserve(0);
  if (!lies_in_place) return {start, 0};
  return {start + element_count(box.extent) * size_of(view.dtype), size_of(view.dtype) / parts_};
}

template class RowReaderOf<float>;
template class RowReaderOf<double>;

}  // namespace tolera
