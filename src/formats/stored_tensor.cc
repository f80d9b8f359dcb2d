#include "formats/stored_tensor.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/elements.h"
#include "core/layout.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

// Reading through a gap of this size costs about as much as another system call.
constexpr int64_t kSmallGapBytes = 2048;
constexpr int64_t kWindowBytes = 64 << 10;

// A box as runs of neighbouring bytes, in the order of the storage.
struct Runs {
  int64_t bytes = 0;  // of one run
  Dims counts;        // the axes that lead from run to run, innermost first
  Dims steps;         // in bytes
  // The innermost axes, whose runs lie so close that they are read together with their gaps, and the bytes they span.
  int cluster_axes = 0;
  int64_t cluster_bytes = 0;
  Dims packed_strides;  // of the box once its runs lie end to end
};

Runs runs_of(const Dims& extent, const Layout& layout) {
  const int64_t element_bytes = size_of(layout.dtype);
  Runs runs{.bytes = element_bytes, .packed_strides = Dims::filled(extent.size(), 0)};
  const Dims axes = axes_by_stride(layout.strides);
  int64_t packed = 1;
  for (int k = axes.size() - 1; k >= 0; --k) {
    const int axis = static_cast<int>(axes[k]);
    if (layout.strides[axis] == 0) continue;
    runs.packed_strides[axis] = packed;
    packed *= extent[axis];
    if (extent[axis] == 1) continue;
    const int64_t step = layout.strides[axis] * element_bytes;
    if (runs.counts.empty() && step == runs.bytes) {
      runs.bytes *= extent[axis];
    } else {
      runs.counts.push_back(extent[axis]);
      runs.steps.push_back(step);
    }
  }
  runs.cluster_bytes = runs.bytes;
  for (int& k = runs.cluster_axes; k < runs.counts.size() && runs.bytes <= kWindowBytes / 2; ++k) {
    if (runs.steps[k] - runs.cluster_bytes > kSmallGapBytes) break;
    runs.cluster_bytes += (runs.counts[k] - 1) * runs.steps[k];
  }
  return runs;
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

void gather(const Bytes& bytes, int64_t offset, const Runs& runs, std::byte* to, std::byte* window) {
  for_each_offset(runs, runs.cluster_axes, runs.counts.size(), offset, [&](int64_t cluster) {
    if (runs.cluster_axes == 0) {
      bytes.read(cluster, runs.bytes, to);
      to += runs.bytes;
      return;
    }
    ByteRange held;
    for_each_offset(runs, 0, runs.cluster_axes, cluster, [&](int64_t run) {
      if (run < held.begin || run + runs.bytes > held.end) {
        held = {run, run + std::min(kWindowBytes, cluster + runs.cluster_bytes - run)};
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
        bytes_(within(label_, tensor.place.bytes)) {}

  View read(const Box& box, Scratch& scratch) const override {
    const DType dtype = layout().dtype;
    const Runs runs = runs_of(box.extent, layout());
    const int64_t packed_bytes = runs.bytes * element_count(runs.counts);
    const int64_t window_bytes = runs.cluster_axes == 0 ? 0 : std::min(kWindowBytes, runs.cluster_bytes);
    std::byte* data = scratch.reserve(packed_bytes + window_bytes);
    const int64_t offset = tensor_.place.offset + offset_of(box.origin, layout().strides) * size_of(dtype);
    within(label_, [&] { gather(*bytes_, offset, runs, data, data + packed_bytes); });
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
