#include "cpu/comparison/run_kernels.h"

#include "core/layout.h"
#include "core/number.h"
#include "core/tiling.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/run_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
namespace tolera::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using tally::kRunLength;

// Magnitudes are in the order of their bits, so floats are read as integers of their size.
template <class Word>
class RunMeter {
 public:
  // `length` rows that lie `stride` apart have one run in each column.
  void add_columns(const Word* first, int64_t stride, int64_t length, int64_t width) {
    if (width >= ln::kLanes<Word>) return add_columns(hn::ScalableTag<Word>(), first, stride, length, width);
    add_columns(hn::CappedTag<Word, kRunLength>(), first, stride, length, width);
  }

  void add_row(const Word* row, int64_t width) {
    const hn::CappedTag<Word, kRunLength> tag;
    auto below = hn::Set(tag, least_ - 1);
    size_t zeros = 0;
    for (int64_t start = 0; start < width; start += kRunLength) {
      const Word* const run = row + std::min(start, width - kRunLength);
      auto peaks = hn::Zero(tag);
      for (int i = 0; i < kRunLength; i += hn::MaxLanes(tag)) {
        const auto values = magnitudes(tag, run + i);
        peaks = hn::Max(peaks, values);
        zeros += hn::CountTrue(tag, values == hn::Zero(tag));
      }
      if (HWY_LIKELY(!hn::AllFalse(tag, peaks > below)) || hn::AllTrue(tag, peaks == hn::Zero(tag))) continue;
      least_ = 0;
      for (int i = 0; i < kRunLength; ++i) least_ = std::max<Word>(least_, load_element<Word>(run, i) & kLargest);
      below = hn::Set(tag, least_ - 1);
    }
    zeros_ += static_cast<int64_t>(zeros);
  }

  tally::Runs result(DType dtype) const {
    return {least_ == kLargest ? INFINITY : to_double(load_number(dtype, &least_)), zeros_};
  }

 private:
  static constexpr Word kLargest = std::numeric_limits<Word>::max();

  template <class Tag>
  HWY_INLINE static auto magnitudes(Tag tag, const Word* words) {
    return hn::And(hn::LoadU(tag, words), hn::Set(tag, kLargest));
  }

  template <class Tag>
  void add_columns(Tag tag, const Word* first, int64_t stride, int64_t length, int64_t width) {
    constexpr int64_t kLanes = hn::MaxLanes(Tag());
    const auto zero = hn::Zero(tag);
    for (int64_t start = 0; start < width; start += kLanes) {
      const Word* const columns = first + std::min(start, width - kLanes);
      auto peaks = zero;
      for (int64_t row = 0; row < length; ++row) peaks = hn::Max(peaks, magnitudes(tag, columns + row * stride));
      if (HWY_LIKELY(hn::AllFalse(tag, hn::And(peaks<hn::Set(tag, least_), peaks> zero)))) continue;
      Word each[kLanes];
      hn::StoreU(peaks, tag, each);
      for (const Word peak : each) least_ = peak > 0 ? std::min(least_, peak) : least_;
    }
  }

  Word least_ = kLargest;
  int64_t zeros_ = 0;
};

template <class Word>
tally::Runs measure_runs_of(const View& values, const Dims& axes) {
  RunMeter<Word> meter;
  const auto* const data = static_cast<const Word*>(values.data);
  const int last = values.shape.size() - 1;
  const int64_t width = values.shape[last];
  const auto for_each_band = [&](int axis, const auto& visit) {
    Dims extent = Dims::filled(last + 1, 1);
    const int64_t length = extent[axis] = std::min(kRunLength, values.shape[axis]);
    extent[last] = width;
    const Tiling bands(values.shape, extent);
    Box band = bands.at(0);
    for (int64_t left = bands.count(); left > 0; --left, bands.advance(band)) {
      const int64_t overlap = axis == last ? 0 : (length - band.extent[axis]) * values.strides[axis];
      visit(data + offset_of(band.origin, values.strides) - overlap, length);
    }
  };
  if (width % kRunLength == 0 && is_dense(values.shape, values.strides)) {
    meter.add_row(data, element_count(values.shape));
  } else {
    for_each_band(last, [&](const Word* first, int64_t /*length*/) { meter.add_row(first, width); });
  }
  for (const int64_t axis : axes) {
    for_each_band(static_cast<int>(axis), [&](const Word* first, int64_t length) {
      meter.add_columns(first, values.strides[axis], length, width);
    });
  }
  return meter.result(values.dtype);
}

}  // namespace

tally::Runs measure_any_runs(const View& values, const Dims& axes) {
  const int size = size_of(values.dtype);
  return (size == 2   ? measure_runs_of<int16_t>
          : size == 4 ? measure_runs_of<int32_t>
                      : measure_runs_of<int64_t>)(values, axes);
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
bool tolera::cpu::can_measure_runs(const Layout& layout) {
  return kFloats.contains(layout.dtype) && !layout.shape.empty() && layout.shape.back() >= tally::kRunLength &&
         layout.strides.back() == 1;
}

tolera::tally::Runs tolera::cpu::measure_runs(const View& values, const Dims& axes) {
  static const auto kernel = TOLERA_FOR_TARGET(measure_any_runs);
  return kernel(values, axes);
}
#endif
