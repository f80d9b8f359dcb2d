#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/fail.h"
#include "core/layout.h"
#include "core/relayout.h"

namespace tolera {
namespace {

// Each step is a reader that calls the one before, and an order takes 8 bytes an index.
constexpr size_t kMostSteps = 16;
constexpr int64_t kLongestTakenAxis = 1 << 24;

template <class Indices>
bool has_each_index_once(const Indices& indices, int64_t count) {
  std::vector<bool> is_seen(count);
  for (const int64_t index : indices) {
    if (index >= count || is_seen[index]) return false;
    is_seen[index] = true;
  }
  return std::ssize(indices) == count;
}

class LayoutParser {
 public:
  LayoutParser(std::string_view text, Dims shape) : rest_(text), shape_(std::move(shape)) {}

  Relayout run() {
    Relayout layout;
    for (skip_spaces(); !rest_.empty(); skip_spaces()) {
      if (!layout.empty()) expect(".");
      if (layout.steps.size() == kMostSteps) fail(ErrorKind::kValue, "it has more than {} steps", kMostSteps);
      layout.steps.push_back(step());
      shape_ = Relayout{{layout.steps.back()}}.shape_after(shape_).value();
    }
    return layout;
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    constexpr size_t kShownBytes = 24;
    if (rest_.empty()) fail(ErrorKind::kValue, "it ends where {} should follow", wanted);
    fail(ErrorKind::kValue, "it has '{}' where {} should be", rest_.substr(0, kShownBytes), wanted);
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("'{}'", token));
  }

  int64_t number() {
    skip_spaces();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) refuse("a number from 0 up");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  // "(2, 3)"
  Dims numbers() {
    expect("(");
    Dims values;
    while (!accept(")")) {
      if (!values.empty() && !accept(",")) refuse("',' or ')'");
      if (values.size() == kMaxRank) fail(ErrorKind::kValue, "it has more than {} axes", kMaxRank);
      values.push_back(number());
    }
    return values;
  }

  Dims shape_of(int64_t elements) {
    Dims shape = numbers();
    if (checked_byte_count(DType::kU8, shape) == elements) return shape;
    fail(ErrorKind::kValue, "the shape {} does not have {} elements", shape, elements);
  }

  static int axis_among(int64_t axis, const Dims& shape) {
    if (axis >= shape.size()) fail(ErrorKind::kValue, "the shape {} has no axis {}", shape, axis);
    return static_cast<int>(axis);
  }

  LayoutStep step() {
    if (accept("reshape")) return LayoutStep::reshape(shape_of(element_count(shape_)));
    if (accept("take")) return take();
    if (!accept("transpose")) refuse("transpose, reshape or take");
    const Dims axes = numbers();
    if (has_each_index_once(axes, shape_.size())) return LayoutStep::transpose(axes);
    fail(ErrorKind::kValue, "transpose needs each axis of the shape {} once, not {}", shape_, axes);
  }

  LayoutStep take() {
    expect("(");
    const int axis = axis_among(number(), shape_);
    const int64_t size = shape_[axis];
    if (size > kLongestTakenAxis)
      fail(ErrorKind::kValue, "take orders up to {} indices, not {}", kLongestTakenAxis, size);
    expect(",");
    std::string formula;
    std::vector<int64_t> order;
    if (accept("reshape")) {
      order = regrouped(size, formula);
    } else if (accept("i")) {
      expect("^");
      const int64_t mask = number();
      formula = fmt::format("i ^ {}", mask);
      for (int64_t i = 0; i < size; ++i) order.push_back(i ^ mask);
    } else {
      order = listed(size);
    }
    expect(")");
    if (has_each_index_once(order, size)) return LayoutStep::take(axis, std::move(order), formula);
    fail(ErrorKind::kValue, "take needs each of the {} indices of axis {} once", size, axis);
  }

  // arange(size).reshape(...), with two axes swapped or one flipped.
  std::vector<int64_t> regrouped(int64_t size, std::string& formula) {
    Dims shape = shape_of(size);
    Dims strides = dense_strides(shape);
    formula = fmt::format("reshape({})", fmt::join(shape, ", "));
    expect(".");
    const bool swaps = accept("swapaxes");
    if (!swaps && !accept("flip")) refuse("swapaxes or flip");
    const Dims axes = numbers();
    if (axes.size() != (swaps ? 2 : 1)) fail(ErrorKind::kValue, "swapaxes takes two axes, and flip one");
    formula += fmt::format(".{}({})", swaps ? "swapaxes" : "flip", fmt::join(axes, ", "));
    const int first = axis_among(axes[0], shape);
    const int last = axis_among(axes.back(), shape);
    std::swap(shape[first], shape[last]);
    std::swap(strides[first], strides[last]);
    const int64_t start = swaps ? 0 : (shape[first] - 1) * strides[first];
    if (!swaps) strides[first] *= -1;
    std::vector<int64_t> order(size);
    for (int64_t i = 0; i < size; ++i) order[i] = start + offset_of(unravel(i, shape), strides);
    return order;
  }

  // "4:8, 1, 0, 2:4". It stops listing when there are too many.
  std::vector<int64_t> listed(int64_t size) {
    std::vector<int64_t> order;
    do {
      const int64_t begin = number();
      const int64_t last = accept(":") ? number() - 1 : begin;
      for (int64_t i = 0; i <= last - begin && std::ssize(order) <= size; ++i) order.push_back(begin + i);
    } while (accept(","));
    return order;
  }

  std::string_view rest_;
  Dims shape_;  // after the steps so far
};

}  // namespace

Relayout parse_layout(std::string_view text, Dims shape) { return LayoutParser(text, std::move(shape)).run(); }

}  // namespace tolera
