#include "compare/views/rows.h"

#include <algorithm>
#include <cstring>

#include "core/boxes.h"
#include "core/dtypes.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

// Fewer elements estimate their own spread to worse than an eighth.
constexpr int64_t kShortestRow = 32;
// It bounds the memory.
constexpr int64_t kLongestRow = 1 << 18;
// A batch stays in the second-level cache. Scattered elements are read in larger ones, to keep each read long.
constexpr int64_t kBatchElements = 1 << 14;
constexpr int64_t kScatteredBatchElements = 1 << 19;

bool is_scattered(const TensorReader& reader) { return !is_dense(reader.layout().shape, reader.layout().strides); }

}  // namespace

int parts_of(const PairReaders& readers) {
  return is_complex(readers.actual.layout().dtype) || is_complex(readers.expected.layout().dtype) ? 2 : 1;
}

RowGrid::RowGrid(int64_t elements, int64_t length, int64_t longest)
    : length_(length),
      pieces_(length <= longest ? 1 : ceil_div(length, kBatchElements)),
      width_(ceil_div(length, pieces_)),
      count_(elements / length * pieces_) {}

RowGrid RowGrid::along_last_axis(const Dims& shape) {
  return {element_count(shape), shape.empty() ? 1 : shape.back(), kBatchElements};
}

RowGrid RowGrid::for_statistics(const Dims& shape) {
  const int64_t elements = element_count(shape);
  int64_t length = 1;
  for (int axis = shape.size() - 1; axis >= 0 && length < kShortestRow; --axis) length *= shape[axis];
  return {elements, length, kLongestRow};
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

RowReader::RowReader(const PairReaders& readers, int64_t end)
    : readers_(readers),
      parts_(parts_of(readers)),
      end_(end),
      batch_(is_scattered(readers.actual) || is_scattered(readers.expected) ? kScatteredBatchElements
                                                                            : kBatchElements) {}

cpu::RowValues RowReader::read(const Stretch& stretch) {
  if (stretch.begin < loaded_.begin || stretch.begin + stretch.size > loaded_.begin + loaded_.size) {
    if (readers_.progress) readers_.progress(0);
    const int64_t whole_rows = batch_ / stretch.size * stretch.size;
    loaded_ = {stretch.begin, std::max(stretch.size, std::min(whole_rows, end_ - stretch.begin))};
    if (readers_.mask != nullptr) {
      double* const kept = load(*readers_.mask, kept_, values_.ahead[0]);
      for (int64_t i = 0; parts_ == 2 && i < loaded_.size; ++i) kept[2 * i + 1] = kept[2 * i];
      values_.kept = kept;
    }
    values_.actual = load(readers_.actual, actual_, values_.ahead[0]);
    values_.expected = load(readers_.expected, expected_, values_.ahead[1]);
  }
  const int64_t offset = (stretch.begin - loaded_.begin) * parts_;
  cpu::RowValues row{stretch.size * parts_, values_.actual + offset, values_.expected + offset,
                     values_.kept != nullptr ? values_.kept + offset : nullptr, values_.ahead};
  for (cpu::Lookahead& side : row.ahead) side.address += offset * side.element_size;
  return row;
}

double* RowReader::load(const TensorReader& reader, Scratch& buffer, cpu::Lookahead& ahead) {
  const int64_t size = loaded_.size * parts_;
  auto* const values = reinterpret_cast<double*>(buffer.reserve((size + cpu::kRowGranule) * sizeof(double)));
  const DType wide = parts_ == 2 ? DType::kC128 : DType::kF64;
  for (int64_t done = 0; done < loaded_.size;) {
    const Box box = box_from(loaded_.begin + done, loaded_.size - done, readers_.shape());
    const int64_t count = element_count(box.extent);
    const View view = reader.read(box, stored_);
    cpu::InputStage stage(view, view.dtype, view.dtype);
    const void* const dense = stage.fetch(whole_box(box.extent));
    if (view.dtype == wide) {
      std::memcpy(values + done * parts_, dense, count * size_of(wide));
    } else {
      cpu::find_conversion(view.dtype, wide).run_map(&dense, values + done * parts_, count, {});
    }
    const int element_size = dense == view.data && dense != stored_.reserve(0) ? size_of(view.dtype) : 0;
    ahead = {reinterpret_cast<uintptr_t>(dense) + count * element_size, element_size / parts_};
    done += count;
  }
  std::fill_n(values + size, cpu::kRowGranule, 0);
  return values;
}

}  // namespace tolera
