#include "compare/derive/quantised/decoder.h"

#include <cmath>
#include <cstring>

#include "compare/derive/quantised/packing.h"
#include "core/layout.h"
#include "core/wide_vectors.h"
#include "cpu/staging.h"

namespace tolera::quantised {
namespace {

// The scales, zeros and biases for one row of a box.
struct RowFactors {
  const float* scales;
  const float* zeros;
  const float* biases;
};

void look_up_levels(const uint8_t* __restrict codes, int64_t count, const float* __restrict table,
                    float* __restrict values) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; ++i) values[i] = table[codes[i]];
}

// `phase` is where in its group the first value lies.
void scale_groups(float* __restrict values, int64_t count, int64_t size, int64_t phase, const RowFactors& factors) {
  for (int64_t group = 0, begin = 0; begin < count; ++group) {
    const int64_t end = std::min(count, (group + 1) * size - phase);
    const float scale = factors.scales[group], zero = factors.zeros[group], bias = factors.biases[group];
    for (; begin < end; ++begin) values[begin] = (values[begin] - zero) * scale + bias;
  }
}

void scale_each(float* __restrict values, int64_t count, const RowFactors factors) {
  for (int64_t i = 0; i < count; ++i)
    values[i] = (values[i] - factors.zeros[i]) * factors.scales[i] + factors.biases[i];
}

void scale_by_index(float* __restrict values, int64_t count, const int32_t* groups, const RowFactors factors) {
  for (int64_t i = 0; i < count; ++i) values[i] = (values[i] - factors.zeros[groups[i]]) * factors.scales[groups[i]];
}

class DecodingReader final : public TensorReader {
 public:
  DecodingReader(std::shared_ptr<const Decoding> decoding, std::unique_ptr<TensorReader> codes)
      : TensorReader(layout_like(*codes, DType::kF32, decoding->codes.shape)),
        decoding_(std::move(decoding)),
        table_(decoding_->table),
        codes_(std::move(codes)) {
    const auto open = [](const TensorSource& part) { return part.open(part.shape); };
    scales_ = open(decoding_->scales);
    if (decoding_->zeros) zeros_ = open(*decoding_->zeros);
    if (decoding_->biases) biases_ = open(*decoding_->biases);
    if (!table_.empty()) table_.resize(256, NAN);
  }

  View read(const Box& box, Scratch& scratch) const override {
    const Box blocks = blocks_of(box);
    const std::vector<float> scales = factors_in(scales_.get(), blocks, 0);
    const std::vector<float> zeros = factors_in(zeros_.get(), blocks, decoding_->fixed_zero);
    const std::vector<float> biases = factors_in(biases_.get(), blocks, 0);
    const DType dtype = codes_->layout().dtype;
    const DenseBox codes(*codes_, box, dtype);
    cpu::Conversion conversion(dtype, DType::kF32, DType::kF32);

    const int64_t width = box.extent.back();
    const int64_t rows = element_count(box.extent) / width;
    auto* const values = reinterpret_cast<float*>(scratch.reserve(rows * width * size_of(DType::kF32)));
    const Dims strides = dense_strides(blocks.extent);
    for (int64_t row = 0; row < rows; ++row) {
      const uint8_t* const from = codes.data<uint8_t>() + row * width * size_of(dtype);
      float* const to = values + row * width;
      if (!table_.empty()) {
        look_up_levels(from, width, table_.data(), to);
      } else if (conversion.is_needed()) {
        conversion.run(from, to, width);
      } else {
        std::memcpy(to, from, width * sizeof(float));
      }
      const int64_t at = offset_of_row(row, box, blocks, strides);
      const RowFactors factors{&scales[at], &zeros[zeros_ ? at : 0], &biases[biases_ ? at : 0]};
      with_wide_vectors([&] { scale_row(to, box, factors); });
    }
    return {values, DType::kF32, box.extent};
  }

 private:
  // The box of the scales that a box of values needs.
  Box blocks_of(const Box& box) const {
    Box blocks = box;
    for (int axis = 0; axis < box.origin.size(); ++axis) {
      blocks.origin[axis] = box.origin[axis] / decoding_->block[axis];
      blocks.extent[axis] = ceil_div(box.origin[axis] + box.extent[axis], decoding_->block[axis]) - blocks.origin[axis];
    }
    if (!decoding_->group_index.empty()) {
      blocks.origin.back() = 0;
      blocks.extent.back() = decoding_->scales.shape.back();
    }
    return blocks;
  }

  // Without a reader, one row that serves for all.
  std::vector<float> factors_in(const TensorReader* reader, const Box& blocks, float added) const {
    std::vector<float> factors(reader != nullptr ? element_count(blocks.extent) : blocks.extent.back(), added);
    if (reader == nullptr) return factors;
    const DenseBox stored(*reader, blocks, DType::kF32);
    for (size_t i = 0; i < factors.size(); ++i) factors[i] += stored.data<float>()[i];
    if (reader == scales_.get() && decoding_->divides) {
      for (float& factor : factors) factor = 1 / factor;
    }
    return factors;
  }

  int64_t offset_of_row(int64_t row, const Box& box, const Box& blocks, const Dims& strides) const {
    int64_t offset = 0;
    for (int axis = box.origin.size() - 2; axis >= 0; --axis) {
      const int64_t index = box.origin[axis] + row % box.extent[axis];
      offset += (index / decoding_->block[axis] - blocks.origin[axis]) * strides[axis];
      row /= box.extent[axis];
    }
    return offset;
  }

  void scale_row(float* values, const Box& box, const RowFactors& factors) const {
    const int64_t first = box.origin.back(), count = box.extent.back(), size = decoding_->block.back();
    if (!decoding_->group_index.empty()) {
      scale_by_index(values, count, &decoding_->group_index[first], factors);
    } else if (size == 1) {
      scale_each(values, count, factors);
    } else {
      scale_groups(values, count, size, first % size, factors);
    }
  }

  std::shared_ptr<const Decoding> decoding_;
  std::vector<float> table_;
  std::unique_ptr<TensorReader> codes_, scales_, zeros_, biases_;
};

}  // namespace

TensorSource decoded(Decoding decoding) {
  const auto own = std::make_shared<const Decoding>(std::move(decoding));
  return {.shape = own->codes.shape,
          .open = [own](const Dims& shape) { return std::make_unique<DecodingReader>(own, own->codes.open(shape)); }};
}

}  // namespace tolera::quantised
