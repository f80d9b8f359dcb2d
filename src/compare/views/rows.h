// Reads the tensors of a comparison side by side, as rows of doubles or floats, whatever their dtypes and strides.
#pragma once

#include <vector>

#include "compare/views/scan.h"
#include "cpu/comparison/noise_kernels.h"

namespace tolera {

// Attention masks are filled with -1e4, -1e9 or a dtype's lowest value: at least this large, and far beyond the data.
inline constexpr double kLeastFill = 9e3;

// Tensors of one shape.
struct RowSources {
  const TensorReader& actual;
  const TensorReader& expected;
  const TensorReader* baseline = nullptr;
  const TensorReader* mask = nullptr;
  Progress progress;  // only a chance to cancel

  const Dims& shape() const { return expected.layout().shape; }
  // If either side is complex, each element becomes its two parts.
  int parts() const;
};

// A stretch of elements in row-major order.
struct Stretch {
  int64_t begin = 0;
  int64_t size = 0;
};

// Cuts a tensor into rows. A very long row is cut further, and each of its pieces counts as a row.
class RowGrid {
 public:
  // Rows along the last axis. The tensor is not empty.
  static RowGrid along_last_axis(const Dims& shape);
  // The same, but with further axes joined to the last until a row is long enough to tell its own noise.
  static RowGrid for_statistics(const Dims& shape);

  int64_t count() const { return count_; }
  int64_t width() const { return width_; }
  int64_t pieces_per_row() const { return pieces_; }
  Stretch at(int64_t row) const;
  int64_t row_of(int64_t position) const { return position / length_ * pieces_ + position % length_ / width_; }

  // At most `rows` rows, spread over the tensor and cut to about `elements` in all.
  std::vector<Stretch> sample(int64_t rows, int64_t elements) const;

 private:
  RowGrid(int64_t elements, int64_t length);

  int64_t length_;
  int64_t pieces_;
  int64_t width_;
  int64_t count_;
};

// For one thread. What it returns is valid until its next call.
template <class T>
class RowReaderOf {
 public:
  // It reads ahead, but not past `end`.
  explicit RowReaderOf(const RowSources& sources, int64_t end = 0);

  cpu::RowOf<T> read(const Stretch& stretch);
  cpu::RowOf<T> read(const Box& box);

 private:
  template <class Fill>
  void load(int64_t elements, const Fill& fill);
  cpu::Lookahead copy(const TensorReader& reader, const Box& box, T* out);

  const RowSources& sources_;
  int parts_;
  int64_t end_;
  int64_t batch_;
  Stretch loaded_;
  cpu::RowOf<T> values_;
  Scratch buffers_[4];
  Scratch stored_;
};
using RowReader = RowReaderOf<double>;
extern template class RowReaderOf<float>;
extern template class RowReaderOf<double>;

// The largest box that starts at `position` and covers no more than the next `most` elements.
Box box_from(int64_t position, int64_t most, const Dims& shape);

// The part of a row from `offset` on.
template <class T>
cpu::RowOf<T> slice(const cpu::RowOf<T>& row, int64_t offset, int64_t size) {
  const auto moved = [&](const T* values) { return values == nullptr ? nullptr : values + offset; };
  cpu::RowOf<T> part{size, moved(row.actual), moved(row.expected), moved(row.baseline), moved(row.kept), row.ahead};
  for (cpu::Lookahead& side : part.ahead) side.address += offset * side.element_size;
  return part;
}

}  // namespace tolera
