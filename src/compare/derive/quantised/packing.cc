#include "compare/derive/quantised/packing.h"

#include <cstring>
#include <numeric>

#include "compare/derive/relaid.h"
#include "core/boxes.h"
#include "core/elements.h"
#include "core/interruption.h"
#include "core/wide_vectors.h"
#include "cpu/staging.h"
#include "cpu/strided_copy.h"

namespace tolera::quantised {
namespace {

using FieldOrder = Packing::Order;

constexpr uint64_t kEveryByte = 0x0101010101010101;

// Eight fields go from the low bits of a word to its eight bytes, by halving the runs three times.
uint64_t spread_fields(uint64_t word, int bits) {
  const uint64_t four = (uint64_t{1} << 4 * bits) - 1;
  const uint64_t two = ((uint64_t{1} << 2 * bits) - 1) * 0x100000001;
  const uint64_t one = ((uint64_t{1} << bits) - 1) * 0x1000100010001;
  word = (word & four) | (word >> 4 * bits & four) << 32;
  word = (word & two) | (word >> 2 * bits & two) << 16;
  return (word & one) | (word >> bits & one) << 8;
}

// Four fields of 4 bits go to every other byte.
uint64_t spread_to_even_bytes(uint64_t word) {
  word = (word & 0xff) | (word & 0xff00) << 24;
  return (word | word << 12) & 0x000f000f000f000f;
}

uint64_t load_bytes(const uint8_t* from, int64_t count) {
  uint64_t word = 0;
  if (count >= 8) return load_element<uint64_t>(from);
  std::memcpy(&word, from, count);
  return word;
}

void unpack_nibbles(const uint8_t* __restrict from, int64_t bytes, bool is_high_first, uint8_t* __restrict to) {
  const int first = is_high_first ? 4 : 0;
  for (int64_t i = 0; i < bytes; ++i) {
    to[2 * i] = from[i] >> first & 15;
    to[2 * i + 1] = from[i] >> (4 - first) & 15;
  }
}

// It may write up to 8 bytes beyond the last whole field.
void unpack_row(const uint8_t* from, int64_t bytes, int word_bytes, const Packing& packing, uint8_t* to) {
  const int bits = packing.bits;
  if (packing.order == FieldOrder::kWholeWords) {
    for (int64_t at = 0; at < bytes; at += word_bytes) {
      const uint64_t word = load_bytes(from + at, word_bytes) + packing.added_to_words;
      for (int shift = 0; shift + bits <= 8 * word_bytes; shift += bits) *to++ = word >> shift & ((1U << bits) - 1);
    }
  } else if (packing.order == FieldOrder::kInterleaved) {
    for (int64_t i = 0; i < bytes / 4; ++i) {
      const auto word = load_element<uint32_t>(from, i);
      store_element(spread_to_even_bytes(word) | spread_to_even_bytes(word >> 16) << 8, to, i);
    }
  } else if (bits == 4 && packing.added_to_fields == 0) {
    with_wide_vectors([&] { unpack_nibbles(from, bytes, packing.order == FieldOrder::kHighFirst, to); });
  } else if (bits == 8) {
    for (int64_t i = 0; i < bytes; ++i) to[i] = static_cast<uint8_t>(from[i] + packing.added_to_fields);
  } else {
    const uint64_t added = packing.added_to_fields * kEveryByte, mask = ((1U << bits) - 1) * kEveryByte;
    for (int64_t at = 0; at < bytes; at += bits, to += 8) {
      store_element((spread_fields(load_bytes(from + at, bytes - at), bits) + added) & mask, to);
    }
  }
}

class UnpackingReader final : public TensorReader {
 public:
  UnpackingReader(std::unique_ptr<TensorReader> words, const Packing& packing, const Dims& shape)
      : TensorReader(layout_like(*words, DType::kU8, shape)), words_(std::move(words)), packing_(packing) {
    const int word_bits = 8 * size_of(words_->layout().dtype);
    unit_words_ = packing.order == FieldOrder::kWholeWords ? 1 : std::lcm(word_bits, packing.bits) / word_bits;
    unit_fields_ = unit_words_ * word_bits / packing.bits;
  }

  View read(const Box& box, Scratch& scratch) const override {
    const Layout& stored = words_->layout();
    const int64_t first_unit = box.origin.back() / unit_fields_;
    const int64_t units = ceil_div(box.origin.back() + box.extent.back(), unit_fields_) - first_unit;
    Box part = box;
    part.origin.back() = first_unit * unit_words_;
    part.extent.back() = std::min(units * unit_words_, stored.shape.back() - part.origin.back());
    const DenseBox words(*words_, part, stored.dtype);

    Dims padded = box.extent;
    padded.back() = units * unit_fields_;
    const int64_t rows = element_count(padded) / padded.back();
    const int64_t row_bytes = part.extent.back() * size_of(stored.dtype);
    auto* const fields = reinterpret_cast<uint8_t*>(scratch.reserve(element_count(padded) + 8));
    // Rows of whole units follow each other without a gap, on both sides.
    const int64_t rows_at_once = part.extent.back() == units * unit_words_ ? rows : 1;
    for (int64_t row = 0; row < rows; row += rows_at_once) {
      unpack_row(words.data<uint8_t>() + row * row_bytes, rows_at_once * row_bytes, size_of(stored.dtype), packing_,
                 fields + row * padded.back());
    }
    return {fields + box.origin.back() % unit_fields_, DType::kU8, box.extent, dense_strides(padded)};
  }

 private:
  std::unique_ptr<TensorReader> words_;
  Packing packing_;
  // The shortest run of words that holds whole fields.
  int64_t unit_words_ = 1;
  int64_t unit_fields_ = 1;
};

class RetypingReader final : public TensorReader {
 public:
  RetypingReader(std::unique_ptr<TensorReader> base, DType dtype)
      : TensorReader({dtype, base->layout().shape, base->layout().strides}), base_(std::move(base)) {}

  View read(const Box& box, Scratch& scratch) const override {
    View view = base_->read(box, scratch);
    view.dtype = layout().dtype;
    return view;
  }

 private:
  std::unique_ptr<TensorReader> base_;
};

class FilledReader final : public TensorReader {
 public:
  FilledReader(const Dims& shape, float value) : TensorReader({DType::kF32, shape}), value_(value) {}

  View read(const Box& box, Scratch& /*scratch*/) const override {
    return {&value_, DType::kF32, box.extent, Dims::filled(box.extent.size(), 0)};
  }

 private:
  float value_;
};

}  // namespace

int64_t Packing::words_for(int64_t count, DType dtype) const {
  const int word_bits = 8 * size_of(dtype);
  return order == Order::kWholeWords ? ceil_div(count, word_bits / bits) : ceil_div(count * bits, word_bits);
}

TensorSource unpacked(const TensorSource& words, const Packing& packing, int64_t count) {
  Dims shape = words.shape;
  shape.back() = count;
  return {.dtype = DType::kU8, .shape = shape, .open = [words, packing](const Dims& own) {
            return std::make_unique<UnpackingReader>(words.open(words.shape), packing, own);
          }};
}

TensorSource transposed(const TensorSource& tensor) {
  Dims axes = Dims::filled(tensor.shape.size(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes.end()[-1], axes.end()[-2]);
  return relaid(tensor, {{LayoutStep::transpose(axes)}});
}

TensorSource reshaped(const TensorSource& tensor, const Dims& shape) {
  return tensor.shape == shape ? tensor : relaid(tensor, {{LayoutStep::reshape(shape)}});
}

TensorSource retyped(const TensorSource& tensor, DType dtype) {
  return {.dtype = dtype, .shape = tensor.shape, .open = [tensor, dtype](const Dims& shape) {
            return std::make_unique<RetypingReader>(tensor.open(shape), dtype);
          }};
}

TensorSource filled(const Dims& shape, float value) {
  return {.shape = shape, .open = [value](const Dims& own) { return std::make_unique<FilledReader>(own, value); }};
}

Layout layout_like(const TensorReader& stored, DType dtype, const Dims& shape) {
  const Dims order = axes_by_stride(stored.layout().strides), dense = dense_strides(permute(shape, order));
  Dims strides = shape;
  for (int k = 0; k < order.size(); ++k) strides[static_cast<int>(order[k])] = dense[k];
  return {dtype, shape, strides};
}

DenseBox::DenseBox(const TensorReader& reader, const Box& box, DType dtype) {
  const View view = reader.read(box, stored_);
  const int64_t count = element_count(box.extent);
  const int size = size_of(view.dtype);
  data_ = view.data;
  if (!is_dense(box.extent, view.strides) || reinterpret_cast<uintptr_t>(data_) % size != 0) {
    void* const dense = gathered_.reserve(count * size);
    cpu::copy_strided(box.extent, size, view.data, view.strides, dense, dense_strides(box.extent));
    data_ = dense;
  }
  if (view.dtype == dtype) return;
  void* const converted = converted_.reserve(count * size_of(dtype));
  cpu::Conversion(view.dtype, dtype, dtype).run(data_, converted, count);
  data_ = converted;
}

std::vector<double> values_of(const TensorSource& tensor) {
  const int64_t count = element_count(tensor.shape);
  if (count == 0) return {};
  const std::unique_ptr<TensorReader> reader = tensor.open(tensor.shape);
  const DenseBox values(*reader, whole_box(tensor.shape), DType::kF64);
  return {values.data<double>(), values.data<double>() + count};
}

std::optional<Finding> find_value(const TensorSource& tensor, const std::function<bool(double)>& is_sought) {
  constexpr int64_t kElementsAtOnce = 65536;
  const int64_t count = element_count(tensor.shape);
  const std::unique_ptr<TensorReader> reader = tensor.open(tensor.shape);
  for (int64_t done = 0; done < count;) {
    allow_interruption();
    const Box box = box_from(done, std::min(kElementsAtOnce, count - done), tensor.shape);
    const DenseBox values(*reader, box, DType::kF64);
    const double* const begin = values.data<double>();
    const double* const end = begin + element_count(box.extent);
    const double* const found = std::find_if(begin, end, is_sought);
    if (found != end) return Finding{unravel(done + (found - begin), tensor.shape), *found};
    done += end - begin;
  }
  return std::nullopt;
}

}  // namespace tolera::quantised
