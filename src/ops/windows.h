// Windows that slide over the last axes of a tensor: what convolution, unfolding and pooling share.
#pragma once

#include "ops/padding.h"

namespace tolera::ops {

// One entry for each of `count` axes. A single entry is for all, and none means `otherwise`.
inline Dims per_axis(const Call& call, std::string_view name, const Dims& given, int count, int64_t otherwise,
                     int64_t least) {
  Dims values = given.size() > 1 ? given : Dims::filled(count, given.empty() ? otherwise : given[0]);
  call.require(values.size() == count, "{} is {}; it needs 1 or {} entries", name, given, count);
  for (const int64_t value : values)
    call.require(value >= least, "{} is {}; each entry must be at least {}", name, given, least);
  return values;
}

struct Windows {
  Dims size;
  Dims stride;
  Dims padding;
  Dims dilation;
  bool rounds_up = false;  // a last window may hang over the end of the padding

  Windows(const Call& call, int count, const Dims& size, const Dims& stride, const Dims& padding, const Dims& dilation)
      : size(per_axis(call, "the kernel's size", size, count, 0, 1)),
        stride(per_axis(call, "stride", stride, count, 1, 1)),
        padding(per_axis(call, "padding", padding, count, 0, 0)),
        dilation(per_axis(call, "dilation", dilation, count, 1, 1)) {}

  int rank() const { return size.size(); }

  // From a window's first element to its last.
  int64_t reach(const Call& call, int axis) const { return checked_product(call, size[axis] - 1, dilation[axis]); }

  // How many windows there are along each of the last axes.
  Dims counts(const Call& call, const Dims& shape) const {
    Dims counts = back_dims(shape, rank());
    for (int axis = 0; axis < rank(); ++axis) {
      const int64_t last_start = checked_sum(call, counts[axis], padding[axis]) - 1;
      const int64_t room = checked_sum(call, last_start, padding[axis]) - reach(call, axis);
      const bool hangs_over = rounds_up && room % stride[axis] != 0;
      call.require(room >= 0 || (hangs_over && room > -stride[axis]),
                   "a window of {} does not fit input {} with padding {}", size, shape, padding);
      counts[axis] = room < 0 ? 0 : room / stride[axis] + 1;
      if (hangs_over && counts[axis] <= last_start / stride[axis]) ++counts[axis];
    }
    return counts;
  }

  // What the windows need around a tensor of that shape.
  Margins margins(const Call& call, const Dims& shape) const {
    const int outer = shape.size() - rank();
    const Dims count = counts(call, shape);
    Margins margins{joined_dims(Dims::filled(outer, 0), padding), Dims::filled(shape.size(), 0)};
    for (int axis = 0; axis < rank(); ++axis) {
      const int64_t last = checked_sum(call, (count[axis] - 1) * stride[axis], reach(call, axis));
      margins.after[outer + axis] = std::max<int64_t>(last - padding[axis] - shape[outer + axis] + 1, 0);
    }
    return margins;
  }

  // A view [..., counts..., size...] of a tensor that has its margins already.
  TensorRef view_of(TensorRef padded, const Dims& counts) const {
    const int outer = padded.shape.size() - rank();
    for (int axis = 0; axis < rank(); ++axis)
      padded = padded.windows(outer + axis, counts[axis], stride[axis], size[axis], dilation[axis]);
    return padded;
  }

  // The same of any tensor, with `filler` around it.
  TensorRef over(const Call& call, const TensorRef& tensor, const Scalar& filler, Lowering& steps) const {
    const Margins around = margins(call, tensor.shape);
    const Dims shape = with_margins(call, tensor.shape, around);
    if (shape == tensor.shape) return view_of(tensor, counts(call, tensor.shape));
    const TensorRef padded = steps.temporary(tensor.dtype, shape);
    copy_padded(tensor, padded, around, TensorRef::constant(filler), steps);
    return view_of(padded, counts(call, tensor.shape));
  }

  // From [..., counts..., size...] to [..., size..., counts...].
  TensorRef by_place_in_window(TensorRef view) const {
    const int first = view.shape.size() - 2 * rank();
    for (int axis = 0; axis < rank(); ++axis) view = view.with_axis_last(first);
    return view;
  }
};

}  // namespace tolera::ops
