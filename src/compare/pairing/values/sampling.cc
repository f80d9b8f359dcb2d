#include "compare/pairing/values/sampling.h"

#include <algorithm>
#include <random>

#include "compare/views/copying_readers.h"
#include "compare/views/sample.h"
#include "core/encoding.h"
#include "core/interruption.h"
#include "core/layout.h"
#include "cpu/staging.h"

namespace tolera::pairing {
namespace {

constexpr int64_t kPrintValues = 256;
constexpr int64_t kStretchValues = 8;
// Up to this many elements, one read costs less than a read for each stretch.
constexpr int64_t kMostReadWhole = 16384;
constexpr int64_t kFoldBins = 251;  // a prime, so that rows do not line up
constexpr int64_t kFoldedAtOnce = 256 * kFoldBins;
// This share of a sample is clipped at each end, so that neither outliers nor one bad row outweigh the rest.
constexpr size_t kClippedOneIn = 16;
// Sums of squares must fit a float.
constexpr float kLargestValue = 1e15F;
// Weights have heavier tails than the normal values for which an encoding states its error.
constexpr double kEncodingMargin = 1.5;

constexpr int64_t kMostSliceWidth = 64;
constexpr int64_t kMostSliceValues = 1 << 21;
// Fewer sums than this tell too little.
constexpr int64_t kLeastWidthToSum = 16;

std::unique_ptr<TensorReader> opened(const Seen& tensor) {
  allow_interruption();
  if (tensor.layout.empty()) return tensor.source.open(tensor.source.shape);
  const TensorSource source = relaid(tensor.source, tensor.layout);
  return source.open(source.shape);
}

void append_values(const TensorReader& reader, const Box& box, Scratch& scratch, std::vector<float>& values) {
  cpu::InputStage stage(reader.read(box, scratch), DType::kF32, DType::kF32);
  const auto* const read = static_cast<const float*>(stage.fetch({Dims::filled(box.extent.size(), 0), box.extent}));
  values.insert(values.end(), read, read + element_count(box.extent));
}

std::vector<float> tamed(std::vector<float> values) {
  for (float& value : values) value = std::isnan(value) ? 0 : std::clamp(value, -kLargestValue, kLargestValue);
  return values;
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

// One in each of equal parts, at random, since even steps would meet the same columns of every row.
std::vector<int64_t> stretch_starts(int64_t elements) {
  constexpr int64_t kStretches = kPrintValues / kStretchValues;
  const int64_t part = elements / kStretches;
  std::minstd_rand random;
  std::vector<int64_t> starts(kStretches);
  for (int64_t i = 0; i < kStretches; ++i) {
    starts[i] = i * part + static_cast<int64_t>(random()) % (part / kStretchValues) * kStretchValues;
  }
  return starts;
}

std::vector<float> sample_of(const TensorReader& reader) {
  const Dims& shape = reader.layout().shape;
  const int64_t elements = element_count(shape);
  Scratch scratch;
  std::vector<float> whole;
  if (elements > 0 && elements <= kMostReadWhole) {
    append_values(reader, {Dims::filled(shape.size(), 0), shape}, scratch, whole);
  }
  if (elements <= kPrintValues) return whole;

  const ReshapedReader flat(reader, {element_count(reader.layout().shape)});
  std::vector<float> sample;
  sample.reserve(kPrintValues);
  for (const int64_t start : stretch_starts(elements)) {
    if (whole.empty()) {
      append_values(flat, {{start}, {kStretchValues}}, scratch, sample);
    } else {
      sample.insert(sample.end(), whole.begin() + start, whole.begin() + start + kStretchValues);
    }
  }
  return sample;
}

// Sums of roots are not zero for centred or normalised slices, and one bad slice does not swamp them.
std::vector<float> sums_across(const Slices& slices) {
  std::vector<float> sums(slices.width);
  for (int64_t slice = 0; slice < slices.count; ++slice) {
    const float* const values = slices.at(slice);
    for (int64_t i = 0; i < slices.width; ++i) sums[i] += std::copysign(std::sqrt(std::abs(values[i])), values[i]);
  }
  return sums;
}

std::vector<float> quantiles_of(std::vector<float> values) {
  std::ranges::sort(values);
  std::vector<float> quantiles(std::min<size_t>(values.size(), kPrintValues));
  for (size_t i = 0; i < quantiles.size(); ++i)
    quantiles[i] = values[(2 * i + 1) * values.size() / (2 * quantiles.size())];
  return quantiles;
}

}  // namespace

double rounding_of(const TensorSource& source) {
  const double own = is_integral(source.dtype) ? 0 : epsilon_of(real_dtype(source.dtype)) / 2;
  return source.encoding == nullptr ? own : std::max(own, kEncodingMargin * source.encoding->typical_error);
}

Print sampled_print(const Seen& tensor) {
  return {clipped(tamed(sample_of(*opened(tensor)))), rounding_of(tensor.source)};
}

Print folded_print(const Seen& tensor) {
  const std::unique_ptr<TensorReader> reader = opened(tensor);
  const ReshapedReader flat(*reader, {element_count(reader->layout().shape)});
  const int64_t elements = flat.layout().shape[0];
  std::vector<double> sums(std::min(elements, kFoldBins));
  Scratch scratch;
  std::vector<float> values;
  std::minstd_rand random;
  for (int64_t start = 0; start < elements; start += kFoldedAtOnce) {
    allow_interruption();
    values.clear();
    append_values(flat, {{start}, {std::min(kFoldedAtOnce, elements - start)}}, scratch, values);
    values = tamed(std::move(values));
    for (size_t row = 0; row < values.size(); row += kFoldBins) {
      // With both signs, a small bias does not add up.
      const double weight = std::uniform_real_distribution<double>(-1, 1)(random);
      const size_t bins = std::min(sums.size(), values.size() - row);
      for (size_t bin = 0; bin < bins; ++bin) sums[bin] += weight * values[row + bin];
    }
  }
  return {tamed({sums.begin(), sums.end()}), rounding_of(tensor.source)};
}

Slices slices_of(const Seen& tensor, int axis) {
  const std::unique_ptr<TensorReader> reader = opened(tensor);
  Dims across = reader->layout().shape;
  const int64_t count = std::exchange(across[axis], 1);
  Dims middle = across;
  for (int64_t& index : middle) index /= 2;
  Box box = box_around(middle, across, std::min(kMostSliceWidth, kMostSliceValues / count));
  box.extent[axis] = count;
  Scratch scratch;
  std::vector<float> read;
  append_values(*reader, box, scratch, read);

  const int64_t inner = dense_strides(box.extent)[axis];
  Slices slices{count, std::ssize(read) / count, std::vector<float>(read.size())};
  const float* next = read.data();
  for (int64_t start = 0; start < slices.width; start += inner) {
    for (int64_t slice = 0; slice < count; ++slice, next += inner) {
      std::copy_n(next, inner, &slices.values[slice * slices.width + start]);
    }
  }
  slices.values = tamed(std::move(slices.values));
  return slices;
}

Print orderless_print(const Seen& tensor, int axis) {
  Slices slices = slices_of(tensor, axis);
  const bool is_wide = slices.width >= kLeastWidthToSum;
  return {is_wide ? sums_across(slices) : quantiles_of(std::move(slices.values)), rounding_of(tensor.source)};
}

}  // namespace tolera::pairing
