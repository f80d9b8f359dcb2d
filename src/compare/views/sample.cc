#include "compare/views/sample.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/boxes.h"
#include "cpu/comparison/pair_block.h"

namespace tolera {
namespace {

// Few and long, because each box of a file is a read of its own.
constexpr int64_t kSpreadBoxes = 16;
constexpr int64_t kSampleBox = 256;

int64_t number_of_tile_near(const Dims& index, const Dims& shape, const Dims& tile) {
  int64_t number = 0;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t inside = std::clamp<int64_t>(index[axis], 0, shape[axis] - 1);
    number = number * ceil_div(shape[axis], tile[axis]) + inside / tile[axis];
  }
  return number;
}

std::vector<Box> choose_boxes(const Layout& actual, const Layout& expected, const std::vector<Dims>& near) {
  const Dims& shape = expected.shape;
  const Dims strides[] = {actual.strides, expected.strides};
  const Tiling tiles(shape, choose_tile(shape, strides, kSampleBox));
  const int64_t count = std::min(tiles.count(), kSpreadBoxes);
  const int64_t gap = tiles.count() / count;
  std::set<int64_t> numbers;
  // The second term keeps the boxes from all lying in the same columns.
  for (int64_t i = 0; i < count; ++i) numbers.insert(gap * i + i % gap);
  for (const Dims& index : near) numbers.insert(number_of_tile_near(index, shape, tiles.tile()));
  std::vector<Box> boxes;
  boxes.reserve(numbers.size());
  for (const int64_t number : numbers) boxes.push_back(tiles.at(number));
  return boxes;
}

std::vector<double> values_of_boxes(const TensorReader& reader, std::span<const Box> boxes, bool with_imag) {
  const DType dtype = reader.layout().dtype;
  Scratch scratch;
  cpu::BlockSide block(dtype);
  std::vector<double> values;
  for (const Box& box : boxes) {
    const int64_t count = element_count(box.extent);
    cpu::InputStage stage(reader.read(box, scratch), dtype, dtype);
    block.reset(stage.fetch(whole_box(box.extent)), count);
    if (with_imag) {
      for (const ops::Exact& value : block.exact_values()) values.insert(values.end(), {value.real.hi, value.imag});
    } else {
      values.insert(values.end(), block.doubles(), block.doubles() + count);
    }
  }
  return values;
}

}  // namespace

Pairs Pairs::finite() const {
  return where([&](int64_t i) { return std::isfinite(actual[i]) && std::isfinite(expected[i]); });
}

Sample::Sample(const TensorReader& actual, const TensorReader& expected, const std::vector<Dims>& near)
    : boxes_(choose_boxes(actual.layout(), expected.layout(), near)),
      with_imag_(is_complex(actual.layout().dtype) || is_complex(expected.layout().dtype)),
      pairs_{values_of(actual), values_of(expected)} {}

std::vector<double> Sample::values_of(const TensorReader& reader) const {
  return values_of_boxes(reader, boxes_, with_imag_);
}

std::vector<Dims> Sample::indices() const {
  std::vector<Dims> indices;
  indices.reserve(pairs_.size());
  for (const Box& box : boxes_) {
    Dims index = box.origin;
    for (int64_t left = element_count(box.extent); left > 0; --left) {
      indices.insert(indices.end(), with_imag_ ? 2 : 1, index);
      for (int axis = index.size() - 1; axis >= 0 && ++index[axis] == box.origin[axis] + box.extent[axis]; --axis) {
        index[axis] = box.origin[axis];
      }
    }
  }
  return indices;
}

std::vector<double> values_in(const TensorReader& reader, const Box& box, bool with_imag) {
  return values_of_boxes(reader, {&box, 1}, with_imag);
}

double quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

double median_size(std::span<const double> values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (value != 0) sizes.push_back(std::fabs(value));
  }
  return quantile_of(std::move(sizes), 0.5);
}

Number number_at(const TensorReader& reader, const Dims& index) {
  Scratch scratch;
  const View element = reader.read({index, Dims::filled(index.size(), 1)}, scratch);
  return load_number(element.dtype, element.data);
}

bool varies(const TensorReader& reader) {
  const std::vector<double> values = Sample(reader, reader, {}).pairs().finite().actual;
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end();
}

std::vector<Dims> indices_of(const std::vector<Element>& elements) {
  std::vector<Dims> indices;
  indices.reserve(elements.size());
  for (const Element& element : elements) indices.push_back(element.index);
  return indices;
}

Pairs pairs_of(const std::vector<Element>& elements) {
  Pairs pairs;
  for (const Element& element : elements) {
    const std::complex<double> a = complex_of(element.actual);
    const std::complex<double> e = complex_of(element.expected);
    pairs.actual.push_back(a.real());
    pairs.expected.push_back(e.real());
    if (a.imag() == 0 && e.imag() == 0) continue;
    pairs.actual.push_back(a.imag());
    pairs.expected.push_back(e.imag());
  }
  return pairs;
}

}  // namespace tolera
