#include "compare/views/mask.h"

#include <algorithm>
#include <cstring>

#include "core/advice.h"
#include "core/boxes.h"
#include "core/dtypes.h"
#include "core/fail.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

constexpr int64_t kMaskBox = 65536;

// Repeats a tensor along its axes of size 1, and along further ones at the end.
class BroadcastReader final : public TensorReader {
 public:
  BroadcastReader(std::unique_ptr<TensorReader> base, const Dims& shape)
      : TensorReader({base->layout().dtype, shape, spread(base->layout(), shape.size())}), base_(std::move(base)) {}

  View read(const Box& box, Scratch& scratch) const override {
    const Dims& own_shape = base_->layout().shape;
    Box own;
    for (int axis = 0; axis < own_shape.size(); ++axis) {
      const bool repeats = own_shape[axis] == 1;
      own.origin.push_back(repeats ? 0 : box.origin[axis]);
      own.extent.push_back(repeats ? 1 : box.extent[axis]);
    }
    const View view = base_->read(own, scratch);
    return {view.data, view.dtype, box.extent, spread(view, box.extent.size())};
  }

 private:
  static Dims spread(const Layout& layout, int rank) {
    Dims strides = Dims::filled(rank, 0);
    for (int axis = 0; axis < layout.shape.size(); ++axis) {
      if (layout.shape[axis] != 1) strides[axis] = layout.strides[axis];
    }
    return strides;
  }

  std::unique_ptr<TensorReader> base_;
};

class ZeroedReader final : public TensorReader {
 public:
  ZeroedReader(const TensorReader& mask, const TensorReader& base)
      : TensorReader(base.layout()), mask_(mask), base_(base) {}

  View read(const Box& box, Scratch& scratch) const override {
    Scratch stored_values;
    Scratch stored_mask;
    return zeroed_by(mask_.read(box, stored_mask), base_.read(box, stored_values), scratch);
  }

 private:
  const TensorReader& mask_;
  const TensorReader& base_;
};

}  // namespace

Mask::Mask(TensorSource source) : source_(std::move(source)) {
  if (is_complex(source_.dtype)) fail(ErrorKind::kType, "{} must not be complex", advice::name("--mask"));
  const std::unique_ptr<TensorReader> reader = source_.open(shape());
  const Dims strides = dense_strides(shape());
  const Tiling boxes(shape(), choose_tile(shape(), {&strides, 1}, kMaskBox));
  Scratch scratch;
  bool has_negative = false, has_positive = false;
  for (int64_t number = 0; number < boxes.count(); ++number) {
    const Box box = boxes.at(number);
    const View view = reader->read(box, scratch);
    cpu::InputStage as_doubles(view, DType::kF64, DType::kF64);
    const std::span values(static_cast<const double*>(as_doubles.fetch(whole_box(view.shape))),
                           element_count(box.extent));
    const auto is_kept = [](double value) { return value != 0; };
    const int64_t first = std::find_if(values.begin(), values.end(), is_kept) - values.begin();
    if (kept_ == 0) first_kept_ = offset_of(box.origin, strides) + first;
    kept_ += std::count_if(values.begin(), values.end(), is_kept);
    has_negative |= std::ranges::any_of(values, [](double value) { return value < 0; });
    has_positive |= std::ranges::any_of(values, [](double value) { return value > 0; });
  }
  // It would keep just what it means to leave out.
  if (has_negative && !has_positive) {
    fail(ErrorKind::kValue, "{} looks like a mask that is added to scores; give one that is 1 where positions count",
         advice::name("--mask"));
  }
  if (kept_ == 0)
    fail(ErrorKind::kValue, "{} is zero everywhere, so nothing would be compared", advice::name("--mask"));
}

bool Mask::fits(const Dims& shape) const {
  const Dims& own = source_.shape;
  const auto fits_axis = [](int64_t own_size, int64_t size) { return own_size == size || own_size == 1; };
  return own.size() <= shape.size() && std::equal(own.begin(), own.end(), shape.begin(), fits_axis);
}

bool Mask::fits_other_axes(const Dims& shape) const {
  const Dims& own = source_.shape;
  const auto is_own = [&](int64_t size) { return size > 1 && !own.empty() && size == own.back(); };
  return std::any_of(shape.begin() + own.size(), shape.end(), is_own);
}

int64_t Mask::left_out_of(const Dims& shape) const {
  const int64_t own_elements = element_count(source_.shape);
  return element_count(shape) / own_elements * (own_elements - kept_);
}

Dims Mask::first_kept_of(const Dims& shape) const {
  Dims index = unravel(first_kept_, source_.shape);
  while (index.size() < shape.size()) index.push_back(0);
  return index;
}

std::unique_ptr<TensorReader> Mask::open(const Dims& shape) const {
  return std::make_unique<BroadcastReader>(source_.open(source_.shape), shape);
}

View zeroed_by(const View& mask, const View& values, Scratch& scratch) {
  const int64_t count = element_count(values.shape);
  const int size = size_of(values.dtype);
  std::byte* const out = scratch.reserve(count * size);
  std::memcpy(out, cpu::InputStage(values, values.dtype, values.dtype).fetch(whole_box(values.shape)), count * size);

  cpu::InputStage as_flags(mask, DType::kBool, DType::kBool);
  const auto* const kept = static_cast<const uint8_t*>(as_flags.fetch(whole_box(mask.shape)));
  const auto is_kept = [](uint8_t flag) { return flag != 0; };
  for (const uint8_t* run = std::find(kept, kept + count, 0); run != kept + count;) {
    const uint8_t* const end = std::find_if(run, kept + count, is_kept);
    std::memset(out + (run - kept) * size, 0, (end - run) * size);
    run = std::find(end, kept + count, 0);
  }
  return {out, values.dtype, values.shape};
}

std::unique_ptr<TensorReader> zeroed_by(const TensorReader& mask, const TensorReader& tensor) {
  return std::make_unique<ZeroedReader>(mask, tensor);
}

}  // namespace tolera
