// A tensor for tests: any strides, with guard bytes around and between its elements.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/random.h"
#include "support/values.h"
#include "tolera/view.h"

namespace tolera::test {

int64_t count_of(const Dims& shape);
Dims index_of(int64_t position, const Dims& shape);
// For each position of the shape in row-major order, sum(index[k] * strides[k]).
std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides);
std::string text_of(const Dims& dims);

// Elements are addressed by their row-major position.
class Tensor {
 public:
  Tensor(DType dtype, const Dims& shape);
  Tensor(const Layout& layout, int64_t offset);
  // Dense, or any mix of offset, gapped, reversed and transposed.
  static Tensor with_any_strides(DType dtype, const Dims& shape, Random& random);
  static Tensor of(DType dtype, const std::vector<Value>& values);

  const Layout& layout() const { return layout_; }
  DType dtype() const { return layout_.dtype; }
  const Dims& shape() const { return layout_.shape; }
  int64_t count() const { return count_; }
  View view() const { return {storage_.data() + origin_, layout_}; }

  std::byte* at(int64_t position) { return storage_.data() + byte_of(position); }
  const std::byte* at(int64_t position) const { return storage_.data() + byte_of(position); }
  Value get(int64_t position) const { return decode(dtype(), at(position)); }
  void set(int64_t position, Value value) { encode(value, dtype(), at(position)); }
  void fill(Value value);

  std::vector<std::byte>& storage() { return storage_; }
  int64_t origin() const { return origin_; }  // of the first element in the storage, in bytes
  bool guards_are_intact() const;

  std::string text() const;

 private:
  int64_t byte_of(int64_t position) const {
    return origin_ + (offsets_.empty() ? position : offsets_[position]) * size_of(dtype());
  }

  Layout layout_;
  int64_t count_;
  int64_t origin_;
  std::vector<int64_t> offsets_;  // empty when dense
  std::vector<std::byte> storage_;
};

// Of rank 0 to 8, sometimes empty, and with sizes around the edges of vectors, tiles and tasks.
Dims any_shape(Random& random, int64_t most_elements);

}  // namespace tolera::test
