// Reads the tensors of a comparison side by side, as rows of doubles, whatever their dtypes and strides.
#pragma once

#include <vector>

#include "compare/views/scan.h"
#include "cpu/comparison/logit_kernels.h"

namespace tolera {

// If either side is complex, each element becomes its two parts.
int parts_of(const PairReaders& readers);

// A stretch of elements in row-major order.
struct Stretch {
  int64_t begin = 0;
  int64_t size = 0;
};

// Cuts a tensor into rows. A very long row is cut further, and each of its pieces counts as a row.
class RowGrid {
 public:
  // Rows along the last axis, in pieces that fit the cache. The tensor is not empty.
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
  RowGrid(int64_t elements, int64_t length, int64_t longest);

  int64_t length_;
  int64_t pieces_;
  int64_t width_;
  int64_t count_;
};

// For one thread. What it returns is valid until its next call.
class RowReader {
 public:
  // It reads ahead, but not past `end`.
  explicit RowReader(const PairReaders& readers, int64_t end = 0);

  cpu::RowValues read(const Stretch& stretch);

 private:
  double* load(const TensorReader& reader, Scratch& buffer, cpu::Lookahead& ahead);

  const PairReaders& readers_;
  int parts_;
  int64_t end_;
  int64_t batch_;
  Stretch loaded_;
  cpu::RowValues values_;
  Scratch actual_, expected_, kept_, stored_;
};

}  // namespace tolera
