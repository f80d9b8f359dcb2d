// Other ways of seeing an open tensor, with which a guess becomes an ordinary comparison.
#pragma once

#include "core/dtypes.h"
#include "core/layout.h"
#include "core/tensor_source.h"

namespace tolera {

// transpose(base, axes)
class PermutedReader final : public TensorReader {
 public:
  PermutedReader(const TensorReader& base, const Dims& axes)
      : TensorReader({base.layout().dtype, permute(base.layout().shape, axes), permute(base.layout().strides, axes)}),
        base_(base),
        axes_(axes),
        inverse_(axes) {
    for (int k = 0; k < axes.size(); ++k) inverse_[axes[k]] = k;
  }

  View read(const Box& box, Scratch& scratch) const override {
    const View view = base_.read({permute(box.origin, inverse_), permute(box.extent, inverse_)}, scratch);
    return {view.data, view.dtype, box.extent, permute(view.strides, axes_)};
  }

 private:
  const TensorReader& base_;
  Dims axes_;
  Dims inverse_;
};

// A box of the base as a tensor of its own.
class SlicedReader final : public TensorReader {
 public:
  SlicedReader(const TensorReader& base, const Box& slice)
      : TensorReader({base.layout().dtype, slice.extent, base.layout().strides}), base_(base), origin_(slice.origin) {}

  View read(const Box& box, Scratch& scratch) const override {
    Box moved = box;
    for (int axis = 0; axis < origin_.size(); ++axis) moved.origin[axis] += origin_[axis];
    return base_.read(moved, scratch);
  }

 private:
  const TensorReader& base_;
  Dims origin_;
};

// flip(base, axes)
class ReversedReader final : public TensorReader {
 public:
  ReversedReader(const TensorReader& base, const Dims& axes) : TensorReader(base.layout()), base_(base), axes_(axes) {}

  View read(const Box& box, Scratch& scratch) const override {
    Box mirrored = box;
    Box corner{Dims::filled(box.origin.size(), 0), box.extent};
    for (const int64_t axis : axes_) {
      mirrored.origin[axis] = layout().shape[axis] - box.origin[axis] - box.extent[axis];
      corner.origin[axis] = box.extent[axis] - 1;
    }
    View view = subview(base_.read(mirrored, scratch), corner);
    for (const int64_t axis : axes_) view.strides[axis] *= -1;
    return view;
  }

 private:
  const TensorReader& base_;
  Dims axes_;
};

// base.view(dtype), for a dtype of the same size.
class RetypedReader final : public TensorReader {
 public:
  RetypedReader(const TensorReader& base, DType dtype)
      : TensorReader({dtype, base.layout().shape, base.layout().strides}), base_(base) {}

  View read(const Box& box, Scratch& scratch) const override {
    View view = base_.read(box, scratch);
    view.dtype = layout().dtype;
    return view;
  }

 private:
  const TensorReader& base_;
};

// A complex tensor as a real one, with a last axis for the two parts.
class PartsReader final : public TensorReader {
 public:
  explicit PartsReader(const TensorReader& base) : TensorReader(parts_of(base.layout())), base_(base) {}

  View read(const Box& box, Scratch& scratch) const override {
    const auto outer = [](const Dims& dims) { return Dims(std::span(dims.begin(), dims.end() - 1)); };
    const View whole = base_.read({outer(box.origin), outer(box.extent)}, scratch);
    Box part{Dims::filled(box.origin.size(), 0), box.extent};
    part.origin.back() = box.origin.back();
    return subview({whole.data, parts_of(whole)}, part);
  }

 private:
  static Layout parts_of(Layout layout) {
    for (int64_t& stride : layout.strides) stride *= 2;
    layout.dtype = real_dtype(layout.dtype);
    layout.shape.push_back(2);
    layout.strides.push_back(1);
    return layout;
  }

  const TensorReader& base_;
};

}  // namespace tolera
