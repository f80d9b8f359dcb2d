#include "support/tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tolera::test {
namespace {

constexpr int64_t kGuardBytes = 256;
constexpr std::byte kGuard{0x5a};

}  // namespace

int64_t count_of(const Dims& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Dims index_of(int64_t position, const Dims& shape) {
  Dims index = shape;
  for (int axis = shape.size(); axis-- > 0; position /= shape[axis]) index[axis] = position % shape[axis];
  return index;
}

std::vector<int64_t> offsets_of(const Dims& shape, const Dims& strides) {
  std::vector<int64_t> offsets(count_of(shape));
  int64_t done = 1;
  for (int axis = shape.size() - 1; axis >= 0 && !offsets.empty(); --axis) {
    const int64_t stride = strides[axis];
    const int64_t end = done * shape[axis];
    for (int64_t i = done; i < end; ++i) offsets[i] = offsets[i - done] + stride;
    done = end;
  }
  return offsets;
}

std::string text_of(const Dims& dims) {
  std::string text = "[";
  for (const int64_t value : dims) text.append(text.size() == 1 ? "" : ", ").append(std::to_string(value));
  return text + "]";
}

Tensor::Tensor(DType dtype, const Dims& shape) : Tensor(Layout(dtype, shape), 0) {}

Tensor::Tensor(const Layout& layout, int64_t offset) : layout_(layout), count_(count_of(layout.shape)) {
  int64_t before = offset;
  int64_t after = 1;
  bool dense = true;
  for (int axis = shape().size() - 1; axis >= 0 && count_ > 0; --axis) {
    const int64_t reach = (shape()[axis] - 1) * layout.strides[axis];
    dense &= shape()[axis] == 1 || layout.strides[axis] == after;
    (reach < 0 ? before : after) += std::abs(reach);
  }
  if (!dense) offsets_ = offsets_of(shape(), layout.strides);
  origin_ = kGuardBytes + before * size_of(dtype());
  storage_.assign(origin_ + after * size_of(dtype()) + kGuardBytes, kGuard);
}

Tensor Tensor::with_any_strides(DType dtype, const Dims& shape, Random& random) {
  const int64_t offset = random.one_in(2) ? random.between(1, 17) : 0;
  if (shape.empty() || random.between(0, 4) < 2) return {Layout(dtype, shape), offset};
  const int rank = shape.size();
  const bool transposed = random.one_in(2);
  const Dims order = random.shuffled_axes(rank);
  const int64_t gapped = random.between(-rank, rank - 1);
  const int64_t padded = random.between(-rank, rank - 1);
  Dims strides = shape;
  int64_t stride = 1;
  for (int step = rank - 1; step >= 0; --step) {
    const int64_t axis = transposed ? order[step] : step;
    if (axis == gapped) stride *= random.between(2, 3);
    strides[axis] = random.one_in(2 * rank + 1) ? -stride : stride;
    stride *= std::max<int64_t>(shape[axis], 1) + (axis == padded ? 1 : 0);
  }
  return {Layout(dtype, shape, strides), offset};
}

Tensor Tensor::of(DType dtype, const std::vector<Value>& values) {
  Tensor tensor(dtype, {std::ssize(values)});
  for (int64_t i = 0; i < tensor.count(); ++i) tensor.set(i, values[i]);
  return tensor;
}

void Tensor::fill(Value value) {
  std::byte element[16];
  encode(value, dtype(), element);
  for (int64_t i = 0; i < count_; ++i) std::memcpy(at(i), element, size_of(dtype()));
}

bool Tensor::guards_are_intact() const {
  std::vector<std::byte> rest = storage_;
  for (int64_t i = 0; i < count_; ++i) std::fill_n(rest.begin() + byte_of(i), size_of(dtype()), kGuard);
  return rest[0] == kGuard && std::memcmp(rest.data(), rest.data() + 1, rest.size() - 1) == 0;
}

std::string Tensor::text() const {
  return std::string(name_of(dtype())) + " " + text_of(shape()) + " strides " + text_of(layout_.strides);
}

Dims any_shape(Random& random, int64_t most_elements) {
  const int rank = random.pick({0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8});
  int64_t room = std::min(most_elements, random.pick<int64_t>({300, 300, 300, 5000, 5000, 5000, 70000, most_elements}));
  Dims shape = Dims::filled(rank, 1);
  const Dims axes = random.shuffled_axes(rank);
  for (int left = rank - 1; left >= 0; --left) {
    const int64_t axis = axes[rank - 1 - left];
    const int most_bits = std::ilogb(static_cast<double>(room));
    const int bits = left == 0 ? most_bits - random.between(0, std::min(most_bits, 2))
                               : random.between(0, std::min(most_bits, 2 * most_bits / (left + 2) + 2));
    const int64_t power = int64_t{1} << bits;
    shape[axis] =
        std::clamp<int64_t>(power + (random.one_in(3) ? random.between(0, power) : random.between(-1, 1)), 1, room);
    room /= shape[axis];
  }
  if (rank > 0 && random.one_in(20)) shape[random.between(0, rank - 1)] = 0;
  return shape;
}

}  // namespace tolera::test
