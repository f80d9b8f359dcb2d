// Ways to see the stored parts of a weight, with which a layout is described. None of them reads before it is opened.
#pragma once

#include <vector>

#include "core/tensor_source.h"

namespace tolera::quantised {

// How fields of 1 to 8 bits lie along the last axis.
struct Packing {
  enum class Order {
    kLowFirst,     // one stream of bits, in which the first field has the lowest
    kHighFirst,    // two fields of 4 bits in a byte, the first in the high half
    kInterleaved,  // eight fields of 4 bits in 32, in the order 0, 2, 4, 6, 1, 3, 5, 7
    kWholeWords,   // low first, but no field crosses from one element into the next
  };

  int bits = 4;
  Order order = Order::kLowFirst;
  uint64_t added_to_words = 0;  // for kWholeWords, before the fields are taken apart
  int added_to_fields = 0;      // modulo their range

  // How many elements of a dtype hold `count` fields.
  int64_t words_for(int64_t count, DType dtype) const;
};

// The first `count` fields of each row, as u8. The last axis must have words_for(count) elements.
TensorSource unpacked(const TensorSource& words, const Packing& packing, int64_t count);

// With the last two axes swapped.
TensorSource transposed(const TensorSource& tensor);
// The shape must have as many elements.
TensorSource reshaped(const TensorSource& tensor, const Dims& shape);
// The same bytes as a dtype of the same size.
TensorSource retyped(const TensorSource& tensor, DType dtype);
TensorSource filled(const Dims& shape, float value);

// The layout of values that are made from `stored`. Its axes are in the same order, so that the same boxes are cheap.
Layout layout_like(const TensorReader& stored, DType dtype, const Dims& shape);

// A box as a dense array of a dtype, which is valid as long as this object.
class DenseBox {
 public:
  DenseBox(const TensorReader& reader, const Box& box, DType dtype);

  template <class T>
  const T* data() const {
    return static_cast<const T*>(data_);
  }

 private:
  Scratch stored_, gathered_, converted_;
  const void* data_;
};

// All values of a tensor that is known to be small.
std::vector<double> values_of(const TensorSource& tensor);

// The first element that `is_sought` accepts, in a tensor of any size.
struct Finding {
  Dims index;
  double value = 0;
};
std::optional<Finding> find_value(const TensorSource& tensor, const std::function<bool(double)>& is_sought);

}  // namespace tolera::quantised
