#include "compare/pairing/layouts/relayout.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "compare/views/adapted_readers.h"
#include "compare/views/copying_readers.h"

namespace tolera::pairing {
namespace {

// Fused tensors, such as Q, K and V, have no more parts than this, and none that is a smaller share of the whole.
constexpr size_t kMostParts = 3;
constexpr int64_t kSmallestPartOf = 64;

// It owns readers of which each borrows the one before.
class ChainedReader final : public TensorReader {
 public:
  explicit ChainedReader(std::vector<std::unique_ptr<TensorReader>> readers)
      : TensorReader(readers.back()->layout()), readers_(std::move(readers)) {}

  View read(const Box& box, Scratch& scratch) const override { return readers_.back()->read(box, scratch); }

 private:
  std::vector<std::unique_ptr<TensorReader>> readers_;
};

std::unique_ptr<TensorReader> reader_after(const Step& step, const TensorReader& base) {
  if (step.kind == Step::Kind::kTranspose) return std::make_unique<PermutedReader>(base, step.dims);
  if (step.kind == Step::Kind::kReshape) return std::make_unique<ReshapedReader>(base, step.dims);
  return std::make_unique<TakenReader>(base, step.axis, *step.order);
}

template <class Indices>
Indices inverse_order(const Indices& order) {
  Indices inverse = order;
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

std::optional<Dims> shape_after_step(const Step& step, const Dims& shape) {
  if (step.kind == Step::Kind::kTranspose) {
    return step.dims.size() == shape.size() ? std::optional(permute(shape, step.dims)) : std::nullopt;
  }
  if (step.kind == Step::Kind::kReshape) {
    return element_count(step.dims) == element_count(shape) ? std::optional(step.dims) : std::nullopt;
  }
  const bool fits = step.axis < shape.size() && shape[step.axis] == std::ssize(*step.order);
  return fits ? std::optional(shape) : std::nullopt;
}

}  // namespace

Step Step::transpose(const Dims& axes) {
  return {Kind::kTranspose, fmt::format("transpose({})", fmt::join(axes, ", ")), axes};
}

Step Step::reshape(const Dims& shape) {
  return {Kind::kReshape, fmt::format("reshape({})", fmt::join(shape, ", ")), shape};
}

Step Step::take(int axis, std::vector<int64_t> order, const std::string& formula) {
  const int64_t size = std::ssize(order);
  std::vector<std::string> runs;
  int64_t shortest = size;
  for (int64_t begin = 0, end = 0; formula.empty() && begin < size; begin = end) {
    for (end = begin + 1; end < size && order[end] == order[end - 1] + 1;) ++end;
    const bool is_single = end - begin == 1;
    runs.push_back(is_single ? fmt::to_string(order[begin]) : fmt::format("{}:{}", order[begin], order[end - 1] + 1));
    shortest = std::min(shortest, end - begin);
  }
  return {.kind = Kind::kTake,
          .text = fmt::format("take({}, {}{})", axis, formula, fmt::join(runs, ", ")),
          .axis = axis,
          .order = std::make_shared<const std::vector<int64_t>>(std::move(order)),
          .is_arbitrary = runs.size() > kMostParts || shortest == 1 || shortest * kSmallestPartOf < size};
}

bool Relayout::reorders() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.kind == Step::Kind::kTake; });
}

bool Relayout::is_arbitrary() const { return std::ranges::any_of(steps, &Step::is_arbitrary); }

Relayout Relayout::then(Step step) const {
  Relayout longer = *this;
  longer.steps.push_back(std::move(step));
  return longer;
}

std::string Relayout::text() const {
  std::string text;
  for (const Step& step : steps) text += (text.empty() ? "" : ".") + step.text;
  return text;
}

std::optional<Dims> Relayout::shape_after(Dims shape) const {
  for (const Step& step : steps) {
    const std::optional<Dims> next = shape_after_step(step, shape);
    if (!next) return std::nullopt;
    shape = *next;
  }
  return shape;
}

Relayout Relayout::undoing(Dims shape) const {
  Relayout back;
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::kTranspose) back.steps.push_back(Step::transpose(inverse_order(step.dims)));
    if (step.kind == Step::Kind::kReshape) back.steps.push_back(Step::reshape(shape));
    if (step.kind == Step::Kind::kTake) back.steps.push_back(Step::take(step.axis, inverse_order(*step.order)));
    shape = shape_after_step(step, shape).value();
  }
  std::ranges::reverse(back.steps);
  return back;
}

TensorSource relaid(const TensorSource& source, const Relayout& layout) {
  if (layout.empty()) return source;
  const auto open = [source, layout](const Dims& /*shape*/) -> std::unique_ptr<TensorReader> {
    std::vector<std::unique_ptr<TensorReader>> readers;
    readers.push_back(source.open(source.shape));
    for (const Step& step : layout.steps) readers.push_back(reader_after(step, *readers.back()));
    return std::make_unique<ChainedReader>(std::move(readers));
  };
  return {.name = source.name,
          .pairing_name = source.pairing_name,
          .dtype = source.dtype,
          .shape = layout.shape_after(source.shape).value(),
          .open = open};
}

}  // namespace tolera::pairing
