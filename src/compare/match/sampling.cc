#include "compare/match/sampling.h"

#include <algorithm>
#include <random>

#include "compare/views/copying_readers.h"
#include "compare/views/sample.h"
#include "core/boxes.h"
#include "core/encoding.h"
#include "core/interruption.h"
#include "cpu/staging.h"
#include "cpu/threads.h"

namespace tolera {
namespace {

constexpr int64_t kFingerprintValues = 256;
constexpr int64_t kStretchValues = 8;
// A read of its own costs about as much as this many more elements in another.
constexpr int64_t kElementsPerStretch = 512;
constexpr int64_t kFoldBins = 251;  // a prime, so that rows do not line up
constexpr int64_t kFoldedAtOnce = 256 * kFoldBins;
// This share of a sample is clipped at each end, so that neither outliers nor one bad row outweigh the rest.
constexpr size_t kClippedOneIn = 16;
// Sums of squares must fit a float.
constexpr double kLargestValue = 1e15;
// Weights have heavier tails than the normal values for which an encoding states its error.
constexpr double kEncodingMargin = 1.5;

constexpr int64_t kMostSliceWidth = 64;
constexpr int64_t kMostSliceValues = 1 << 21;
constexpr int64_t kSlicesPerRead = 1024;
// Fewer sums than this tell too little.
constexpr int64_t kLeastWidthToSum = 16;

// Copies are told by their bits, so there is only one zero.
float tamed(double value) {
  return std::isnan(value) || value == 0 ? 0 : static_cast<float>(std::clamp(value, -kLargestValue, kLargestValue));
}

void append_values(const TensorReader& reader, const Box& box, Scratch& scratch, std::vector<float>& values) {
  cpu::InputStage stage(reader.read(box, scratch), DType::kF32, DType::kF32);
  const auto* const read = static_cast<const float*>(stage.fetch(whole_box(box.extent)));
  values.insert(values.end(), read, read + element_count(box.extent));
}

std::vector<float> clipped(std::vector<float> values) {
  const auto outliers = static_cast<ptrdiff_t>(values.size() / kClippedOneIn);
  if (outliers == 0) return values;
  std::vector<float> sorted = values;
  std::nth_element(sorted.begin(), sorted.begin() + outliers, sorted.end());
  const float low = sorted[outliers];
  std::nth_element(sorted.begin() + outliers, sorted.end() - 1 - outliers, sorted.end());
  const float high = sorted.end()[-1 - outliers];
  if (low == high) return values;  // sparse: the outliers are all that there is
  for (float& value : values) value = std::clamp(value, low, high);
  return values;
}

// Sums of roots are not zero for centred or normalised slices, and one bad slice does not swamp them.
std::vector<float> sums_across(const SliceSamples& slices) {
  std::vector<float> sums(slices.width);
  for (int64_t slice = 0; slice < slices.count; ++slice) {
    const std::span<const float> values = slices[slice];
    for (int64_t i = 0; i < slices.width; ++i) sums[i] += std::copysign(std::sqrt(std::abs(values[i])), values[i]);
  }
  return sums;
}

std::vector<float> quantiles_of(std::vector<float> values) {
  std::ranges::sort(values);
  std::vector<float> quantiles(std::min<size_t>(values.size(), kFingerprintValues));
  for (size_t i = 0; i < quantiles.size(); ++i)
    quantiles[i] = values[(2 * i + 1) * values.size() / (2 * quantiles.size())];
  return quantiles;
}

}  // namespace

double relative_rounding(const TensorSource& source) {
  const double own = is_integral(source.dtype) ? 0 : epsilon_of(real_dtype(source.dtype)) / 2;
  return source.encoding == nullptr ? own : std::max(own, kEncodingMargin * source.encoding->typical_error);
}

std::vector<float> sampled_values(const TensorReader& reader, int64_t count) {
  allow_interruption();
  const Dims& shape = reader.layout().shape;
  const int64_t elements = element_count(shape);
  const int64_t stretches = count / kStretchValues;
  Scratch scratch;
  std::vector<float> whole;
  if (elements > 0 && elements <= stretches * kElementsPerStretch) {
    append_values(reader, whole_box(shape), scratch, whole);
  }
  std::vector<float> sample = elements <= count ? whole : std::vector<float>();
  const ReshapedReader flat(reader, {elements});
  std::minstd_rand random;
  for (int64_t i = 0; i < stretches && elements > count; ++i) {
    // One in each of equal parts, at random, since even steps would meet the same columns of every row.
    const int64_t part = elements / stretches;
    const int64_t start = i * part + static_cast<int64_t>(random()) % (part / kStretchValues) * kStretchValues;
    if (whole.empty()) {
      append_values(flat, {{start}, {kStretchValues}}, scratch, sample);
    } else {
      sample.insert(sample.end(), whole.begin() + start, whole.begin() + start + kStretchValues);
    }
  }
  for (float& value : sample) value = tamed(value);
  return sample;
}

Fingerprint sampled_fingerprint(const TensorSource& source, const Relayout& layout) {
  return {clipped(sampled_values(*open_relaid(source, layout), kFingerprintValues)), relative_rounding(source)};
}

Fingerprint short_fingerprint(const TensorSource& source, const Relayout& layout) {
  return {clipped(sampled_values(*open_relaid(source, layout), kFingerprintValues / 2)), relative_rounding(source)};
}

Fingerprint folded_fingerprint(const TensorSource& source, const Relayout& layout) {
  const std::unique_ptr<TensorReader> reader = open_relaid(source, layout);
  const int64_t elements = element_count(source.shape);
  const ReshapedReader flat(*reader, {elements});
  std::vector<double> sums(std::min(elements, kFoldBins));
  Scratch scratch;
  std::vector<float> values;
  std::minstd_rand random;
  for (int64_t start = 0; start < elements; start += kFoldedAtOnce) {
    allow_interruption();
    values.clear();
    append_values(flat, {{start}, {std::min(kFoldedAtOnce, elements - start)}}, scratch, values);
    for (size_t row = 0; row < values.size(); row += kFoldBins) {
      // With both signs, a small bias does not add up.
      const double weight = std::uniform_real_distribution<double>(-1, 1)(random);
      const size_t bins = std::min(sums.size(), values.size() - row);
      for (size_t bin = 0; bin < bins; ++bin) sums[bin] += weight * tamed(values[row + bin]);
    }
  }
  values.resize(sums.size());
  std::ranges::transform(sums, values.begin(), tamed);
  return {{values.begin(), values.end()}, relative_rounding(source)};
}

Fingerprint orderless_fingerprint(const TensorSource& source, const Relayout& layout, int axis) {
  const std::unique_ptr<TensorReader> reader = open_relaid(source, layout);
  const Dims& shape = reader->layout().shape;
  SliceSamples slices(*reader, SliceSamples::box_of(shape, axis, middle_of(shape), 0, shape[axis]), axis);
  const bool is_wide = slices.width >= kLeastWidthToSum;
  return {is_wide ? sums_across(slices) : quantiles_of(std::move(slices.values)), relative_rounding(source)};
}

Box SliceSamples::box_of(Dims shape, int axis, const Dims& around, int64_t first, int64_t count) {
  shape[axis] = 1;
  Box box = box_around(around, shape, std::min(kMostSliceWidth, kMostSliceValues / count));
  box.origin[axis] = first;
  box.extent[axis] = count;
  return box;
}

SliceSamples::SliceSamples(const TensorReader& reader, const Box& box, int axis, double scale)
    : count(box.extent[axis]), width(element_count(box.extent) / count), values(count * width) {
  allow_interruption();
  const int64_t inner = dense_strides(box.extent)[axis];
  cpu::parallel_for(ceil_div(count, kSlicesPerRead), [&](int64_t first_read, int64_t last_read) {
    for (int64_t first = first_read * kSlicesPerRead; first < last_read * kSlicesPerRead; first += kSlicesPerRead) {
      Box part = box;
      part.origin[axis] += first;
      part.extent[axis] = std::min(kSlicesPerRead, count - first);
      const std::vector<double> read = values_in(reader, part);
      const double* next = read.data();
      for (int64_t start = 0; start < width; start += inner) {
        for (int64_t slice = first; slice < first + part.extent[axis]; ++slice) {
          for (int64_t i = 0; i < inner; ++i) values[slice * width + start + i] = tamed(scale * *next++);
        }
      }
    }
  });
}

Dims middle_of(Dims shape) {
  for (int64_t& size : shape) size /= 2;
  return shape;
}

}  // namespace tolera
