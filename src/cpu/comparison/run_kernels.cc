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
  // So many bytes beyond a row lies what will be read next. It is fetched meanwhile, since these loops wait for no
  // memory.
  RunMeter(int64_t ahead, Word tiny) : ahead_(ahead), tiny_(tiny) {}

  // `length` rows that lie `stride` apart have one run in each column.
  void add_columns(const Word* first, int64_t stride, int64_t length, int64_t width) {
    if (width >= ln::kLanes<Word>) return add_columns(hn::ScalableTag<Word>(), first, stride, length, width);
    add_columns(hn::CappedTag<Word, kRunLength>(), first, stride, length, width);
  }

  void add_row(const Word* row, int64_t width) {
    int64_t start = 0;
    while (start < width) {
      start = skip_plain_runs(row, start, width);
      if (start < width) add_run(row + std::min(start, width - kRunLength));
      start += kRunLength;
    }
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

  // Nearly every run has a value that reaches the least peak so far.
  int64_t skip_plain_runs(const Word* row, int64_t start, int64_t width) {
    const hn::CappedTag<Word, kRunLength> tag;
    constexpr int kLanes = hn::MaxLanes(tag);
    const auto below = hn::Set(tag, least_ - 1), tiny = hn::Set(tag, tiny_);
    auto smallest = hn::Set(tag, kLargest);
    int64_t end = start;
#pragma GCC unroll 4
    for (; end + kRunLength <= width; end += kRunLength) {
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(row + end) + ahead_), 0, 2);
      auto peaks = magnitudes(tag, row + end);
      smallest = hn::Min(smallest, peaks);
      size_t tiny_or_zero = hn::CountTrue(tag, peaks < tiny);
#pragma GCC unroll 16
      for (int i = kLanes; i < kRunLength; i += kLanes) {
        const auto values = magnitudes(tag, row + end + i);
        peaks = hn::Max(peaks, values);
        smallest = hn::Min(smallest, values);
        tiny_or_zero += hn::CountTrue(tag, values < tiny);
      }
      const bool is_plain = !hn::AllFalse(tag, peaks > below) && tiny_or_zero < tally::kTinyValuesOfSmallRun;
      if (HWY_UNLIKELY(!is_plain) && !hn::AllTrue(tag, peaks == hn::Zero(tag))) break;
    }
    if (hn::AllFalse(tag, smallest == hn::Zero(tag))) return end;
    size_t zeros = 0;
    for (; start < end; start += kLanes) zeros += hn::CountTrue(tag, magnitudes(tag, row + start) == hn::Zero(tag));
    zeros_ += static_cast<int64_t>(zeros);
    return end;
  }

  void add_run(const Word* run) {
    Word peak = 0;
    int tiny = 0;
    for (int i = 0; i < kRunLength; ++i) {
      const auto size = static_cast<Word>(load_element<Word>(run, i) & kLargest);
      peak = std::max(peak, size);
      zeros_ += size == 0 ? 1 : 0;
      tiny += size > 0 && size < tiny_ ? 1 : 0;
    }
    if (peak > 0) least_ = std::min<Word>(least_, tiny < tally::kTinyValuesOfSmallRun ? peak : 0);
  }

  template <class Tag>
  void add_columns(Tag tag, const Word* first, int64_t stride, int64_t length, int64_t width) {
    constexpr int64_t kLanes = hn::MaxLanes(Tag());
    const auto zero = hn::Zero(tag);
    for (int64_t start = 0; start < width; start += kLanes) {
      const Word* const columns = first + std::min(start, width - kLanes);
      auto peaks = zero;
      int64_t row = 0;
      // Half of the rows mostly settle it.
      if (length == kRunLength) {
#pragma GCC unroll 8
        for (; row < kRunLength / 2; ++row) peaks = hn::Max(peaks, magnitudes(tag, columns + row * stride));
        if (hn::AllFalse(tag, peaks < hn::Set(tag, least_))) continue;
      }
      for (; row < length; ++row) peaks = hn::Max(peaks, magnitudes(tag, columns + row * stride));
      if (HWY_LIKELY(hn::AllFalse(tag, hn::And(peaks<hn::Set(tag, least_), peaks> zero)))) continue;
      Word each[kLanes];
      hn::StoreU(peaks, tag, each);
      for (const Word peak : each) least_ = peak > 0 ? std::min(least_, peak) : least_;
    }
  }

  int64_t ahead_;
  Word tiny_;
  Word least_ = kLargest;
  int64_t zeros_ = 0;
};

template <class Word>
tally::Runs measure_runs_of(const View& values, const Dims& axes, double tiny) {
  Word bits_of_tiny = 0;
  store_number(tiny, values.dtype, &bits_of_tiny);
  const bool is_contiguous = is_dense(values.shape, values.strides);
  RunMeter<Word> meter(is_contiguous ? element_count(values.shape) * size_of(values.dtype) : 0, bits_of_tiny);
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
  if (width % kRunLength == 0 && is_contiguous) {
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

tally::Runs measure_any_runs(const View& values, const Dims& axes, double tiny) {
  const int size = size_of(values.dtype);
  return (size == 2   ? measure_runs_of<int16_t>
          : size == 4 ? measure_runs_of<int32_t>
                      : measure_runs_of<int64_t>)(values, axes, tiny);
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
bool tolera::cpu::can_measure_runs(const Layout& layout) {
  return kFloats.contains(layout.dtype) && !layout.shape.empty() && layout.shape.back() >= tally::kRunLength &&
         layout.strides.back() == 1;
}

tolera::tally::Runs tolera::cpu::measure_runs(const View& values, const Dims& axes, double tiny) {
  static const auto kernel = TOLERA_FOR_TARGET(measure_any_runs);
  return kernel(values, axes, tiny);
}
#endif
