#include "formats/stored_tensor.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/elements.h"
#include "core/layout.h"
#include "formats/encodings/codec.h"
#include "formats/refuse.h"
#include "formats/runs.h"

namespace tolera::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int64_t kWindowBytes = 64 << 10;

// The innermost axes, whose runs lie so close that they are read together with their gaps, and the bytes they span.
struct Cluster {
  int axes = 0;
  int64_t bytes = 0;
};

Cluster cluster_of(const Runs& runs) {
  Cluster cluster{.bytes = runs.bytes};
  for (int& k = cluster.axes; k < runs.counts.size() && runs.bytes <= kWindowBytes / 2; ++k) {
    if (runs.steps[k] - cluster.bytes > kSmallGapBytes) break;
    cluster.bytes += (runs.counts[k] - 1) * runs.steps[k];
  }
  return cluster;
}

// Visits the offsets that the axes [first, last) reach from `offset`.
template <class Visit>
void for_each_offset(const Runs& runs, int first, int last, int64_t offset, const Visit& visit) {
  if (first == last) return visit(offset);
  const int64_t count = runs.counts[last - 1];
  const int64_t step = runs.steps[last - 1];
  for (int64_t i = 0; i < count; ++i) {
    if (first + 1 == last) {
      visit(offset + i * step);
    } else {
      for_each_offset(runs, first, last - 1, offset + i * step, visit);
    }
  }
}

void gather(const Bytes& bytes, int64_t offset, const Runs& runs, Cluster cluster, std::byte* to, std::byte* window) {
  for_each_offset(runs, cluster.axes, runs.counts.size(), offset, [&](int64_t start) {
    if (cluster.axes == 0) {
      bytes.read(start, runs.bytes, to);
      to += runs.bytes;
      return;
    }
    ByteRange held;
    for_each_offset(runs, 0, cluster.axes, start, [&](int64_t run) {
      if (run < held.begin || run + runs.bytes > held.end) {
        held = {run, run + std::min(kWindowBytes, start + cluster.bytes - run)};
        bytes.read(held.begin, held.end - held.begin, window);
      }
      std::memcpy(to, window + (run - held.begin), runs.bytes);
      to += runs.bytes;
    });
  });
}

template <class Word>
Word swap_bytes(Word word) {
  return static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof(Word)));
}

// A word is an element, or half of a complex one.
template <class Word>
void restore_words(const StoredTensor& tensor, std::byte* data, int64_t bytes) {
  const DType dtype = tensor.layout.dtype;
  const bool integral = is_integral(dtype);
  const bool negate[2] = {tensor.negated, tensor.negated != (tensor.conjugated && is_complex(dtype))};
  constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
  for (int64_t i = 0; i < bytes / static_cast<int64_t>(sizeof(Word)); ++i) {
    auto word = load_element<Word>(data, i);
    if (tensor.big_endian) word = swap_bytes(word);
    if (negate[i & 1]) word = integral ? Word{0} - word : word ^ kSign;
    store_element(word, data, i);
  }
}

// Turns stored bytes into the values that they stand for.
void restore(const StoredTensor& tensor, std::byte* data, int64_t bytes) {
  if (!tensor.big_endian && !tensor.conjugated && !tensor.negated) return;
  switch (size_of(real_dtype(tensor.layout.dtype))) {
    case 1:
      return restore_words<uint8_t>(tensor, data, bytes);
    case 2:
      return restore_words<uint16_t>(tensor, data, bytes);
    case 4:
      return restore_words<uint32_t>(tensor, data, bytes);
    default:
      return restore_words<uint64_t>(tensor, data, bytes);
  }
}

class StoredReader final : public TensorReader {
 public:
  StoredReader(const StoredTensor& tensor, std::string label)
      : TensorReader(tensor.layout),
        tensor_(tensor),
        label_(std::move(label)),
        bytes_(within(label_, tensor.place.bytes)) {
    if (tensor.codec != nullptr) bytes_ = decoded_bytes(bytes_, std::exchange(tensor_.place.offset, 0), *tensor.codec);
  }

  View read(const Box& box, Scratch& scratch) const override {
    const DType dtype = layout().dtype;
    const Runs runs = runs_of(box.extent, layout());
    const Cluster cluster = cluster_of(runs);
    const int64_t packed_bytes = runs.packed_bytes();
    const int64_t window_bytes = cluster.axes == 0 ? 0 : std::min(kWindowBytes, cluster.bytes);
    std::byte* data = scratch.reserve(packed_bytes + window_bytes);
    const int64_t offset = tensor_.place.offset + offset_of(box.origin, layout().strides) * size_of(dtype);
    within(label_, [&] { gather(*bytes_, offset, runs, cluster, data, data + packed_bytes); });
    restore(tensor_, data, packed_bytes);
    return {data, dtype, box.extent, runs.packed_strides};
  }

 private:
  StoredTensor tensor_;
  std::string label_;
  std::shared_ptr<const Bytes> bytes_;
};

}  // namespace

int64_t dense_byte_count(DType dtype, const Dims& shape) {
  if (const auto problem = layout_problem({dtype, shape})) refuse("it {}", *problem);
  return element_count(shape) * size_of(dtype);
}

StoredTensor encoded_tensor(const Codec& codec, const Dims& shape, FileLocation place) {
  return {.layout = {codec.dtype, shape}, .place = std::move(place), .codec = &codec};
}

int64_t encoded_byte_count(const Codec& codec, const Dims& shape) {
  const int64_t elements = dense_byte_count(codec.dtype, shape) / size_of(codec.dtype);
  return ceil_div(elements, codec.block_elements) * codec.block_bytes;
}

Dims fortran_strides(const Dims& shape) {
  Dims reversed = shape;
  std::reverse(reversed.begin(), reversed.end());
  Dims strides = dense_strides(reversed);
  std::reverse(strides.begin(), strides.end());
  return strides;
}

std::unique_ptr<TensorReader> open_stored(const StoredTensor& tensor, std::string label) {
  return std::make_unique<StoredReader>(tensor, std::move(label));
}

}  // namespace tolera::formats
