// The harness for operators that see indices. A test draws a call's arguments and works out its whole results; the
// harness runs it on the device under test, with any strides and with guard bytes.
//
//   TEST(Sweep, flip) {
//     for_samples(ops::kFlip, Devices::kAll, [](Sample& sample) {
//       Tensor* x = sample.input(sample.dtype(), {sample.random.between(0, 9)});
//       const auto flipped = [&](const Dims& at) { return x->get(x->count() - 1 - at[0]); };
//       sample.check({x}, {whole(x->dtype(), x->shape(), flipped)});
//     });
//   }
#pragma once

#include <deque>
#include <functional>

#include "support/device_under_test.h"
#include "support/sweep.h"

namespace tolera::test {

// The right result, before it is rounded to its dtype.
struct Whole {
  DType dtype;
  Dims shape;
  std::vector<Expected> values;  // in row-major order
};

Whole whole(DType dtype, const Dims& shape, const std::function<Expected(const Dims& index)>& value_at);

// Reads as broadcasting does: `index` may have more axes, and any place on an axis of size 1.
Value element_at(const Tensor& tensor, const Dims& index);

Dims first_of(const Dims& dims, int count);
Dims last_of(const Dims& dims, int count);
Dims with(Dims dims, const Dims& more);
// Calls `visit` with each index of the shape, in row-major order.
void for_each_index(const Dims& shape, const std::function<void(const Dims&)>& visit);

inline Argument or_omitted(Tensor* tensor) { return tensor != nullptr ? Argument(tensor) : Argument(); }

// A floating result that was computed in f32 or f64 from terms of that total size, and so may be some roundings off.
Expected from_terms(Value value, Real size, DType dtype, Real roundings = 8);

// The other devices must refuse the operator by name.
enum class Devices { kAll, kOnlyCpu };

class Sample {
 public:
  Sample(const ops::OpDef& op, Devices devices, Random& random) : random(random), op_(op), devices_(devices) {}

  Random& random;

  // One of the operator's.
  DType dtype() const { return random.pick(op_.dtypes.members()); }
  Dims shape(int least_rank, int64_t most_elements = 20'000) const;
  // Of that rank, with sizes in the range.
  Dims sizes(int rank, int64_t least, int64_t most) const;
  // An axis as a caller may write it: from the front or from the back.
  Scalar spelled(int axis, int rank) const { return random.one_in(2) ? axis - std::max(rank, 1) : axis; }

  // With any strides. Its values are of a size near 1 and repeat; wild ones have a taste for edges.
  Tensor* input(DType dtype, const Dims& shape, bool wild = false);

  // `arguments` lacks the outputs, and `results` has one for each. An optional output is sometimes omitted.
  void check(const std::vector<Argument>& arguments, const std::vector<Whole>& results);
  // For an operator whose first parameter is its only output, which it also reads.
  void check_in_place(Tensor* self, std::vector<Argument> arguments, const Whole& result);

  // Runs the operator on all its arguments. False if the device has rightly refused it.
  bool run(const std::vector<Argument>& arguments) const;

 private:
  std::string text() const;
  void require(const Tensor& got, const Whole& right, std::string_view name) const;

  const ops::OpDef& op_;
  Devices devices_;
  std::deque<Tensor> tensors_;
};

void for_samples(const ops::OpDef& op, Devices devices, const std::function<void(Sample&)>& draw_and_check);

}  // namespace tolera::test
