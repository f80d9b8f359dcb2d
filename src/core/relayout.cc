#include "core/relayout.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tolera {
namespace {

// Fused tensors, such as Q, K and V, have no more parts than this, and none that is a smaller share of the whole.
constexpr size_t kMostParts = 3;
constexpr size_t kSmallestPartOf = 64;

size_t end_of_run(const std::vector<int64_t>& order, size_t begin) {
  size_t end = begin + 1;
  while (end < order.size() && order[end] == order[end - 1] + 1) ++end;
  return end;
}

bool has_few_large_runs(const std::vector<int64_t>& order) {
  for (size_t begin = 0, end = 0, runs = 1; begin < order.size(); begin = end, ++runs) {
    end = end_of_run(order, begin);
    if (runs > kMostParts || end - begin == 1 || (end - begin) * kSmallestPartOf < order.size()) return false;
  }
  return true;
}

template <class Indices>
Indices inverse_order(const Indices& order) {
  Indices inverse = order;
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

std::optional<Dims> shape_after_step(const LayoutStep& step, const Dims& shape) {
  if (step.kind == LayoutStep::Kind::kTranspose) {
    return step.dims.size() == shape.size() ? std::optional(permute(shape, step.dims)) : std::nullopt;
  }
  if (step.kind == LayoutStep::Kind::kReshape) {
    return element_count(step.dims) == element_count(shape) ? std::optional(step.dims) : std::nullopt;
  }
  const bool fits = step.axis < shape.size() && shape[step.axis] == std::ssize(*step.order);
  return fits ? std::optional(shape) : std::nullopt;
}

}  // namespace

LayoutStep LayoutStep::transpose(const Dims& axes) {
  return {Kind::kTranspose, fmt::format("transpose({})", fmt::join(axes, ", ")), axes};
}

LayoutStep LayoutStep::reshape(const Dims& shape) {
  return {Kind::kReshape, fmt::format("reshape({})", fmt::join(shape, ", ")), shape};
}

LayoutStep LayoutStep::take(int axis, std::vector<int64_t> order, const std::string& formula) {
  const std::vector<std::string> runs = formula.empty() ? runs_of(order) : std::vector{formula};
  const bool is_arbitrary = formula.empty() && !has_few_large_runs(order);
  return {.kind = Kind::kTake,
          .text = fmt::format("take({}, {})", axis, fmt::join(runs, ", ")),
          .axis = axis,
          .order = std::make_shared<const std::vector<int64_t>>(std::move(order)),
          .is_arbitrary = is_arbitrary};
}

std::vector<std::string> runs_of(const std::vector<int64_t>& order, size_t most) {
  std::vector<std::string> runs;
  for (size_t begin = 0, end = 0; begin < order.size() && runs.size() < most; begin = end) {
    end = end_of_run(order, begin);
    const bool is_single = end - begin == 1;
    runs.push_back(is_single ? fmt::to_string(order[begin]) : fmt::format("{}:{}", order[begin], order[end - 1] + 1));
  }
  return runs;
}

bool Relayout::reorders() const {
  return std::ranges::any_of(steps, [](const LayoutStep& step) { return step.kind == LayoutStep::Kind::kTake; });
}

bool Relayout::is_arbitrary() const { return std::ranges::any_of(steps, &LayoutStep::is_arbitrary); }

Relayout Relayout::then(LayoutStep step) const {
  Relayout longer = *this;
  longer.steps.push_back(std::move(step));
  return longer;
}

std::string Relayout::text() const {
  std::string text;
  for (const LayoutStep& step : steps) text += (text.empty() ? "" : ".") + step.text;
  return text;
}

std::optional<Dims> Relayout::shape_after(Dims shape) const {
  for (const LayoutStep& step : steps) {
    const std::optional<Dims> next = shape_after_step(step, shape);
    if (!next) return std::nullopt;
    shape = *next;
  }
  return shape;
}

Relayout Relayout::undoing(Dims shape) const {
  Relayout back;
  for (const LayoutStep& step : steps) {
    if (step.kind == LayoutStep::Kind::kTranspose)
      back.steps.push_back(LayoutStep::transpose(inverse_order(step.dims)));
    if (step.kind == LayoutStep::Kind::kReshape) back.steps.push_back(LayoutStep::reshape(shape));
    if (step.kind == LayoutStep::Kind::kTake)
      back.steps.push_back(LayoutStep::take(step.axis, inverse_order(*step.order)));
    shape = shape_after_step(step, shape).value();
  }
  std::ranges::reverse(back.steps);
  return back;
}

}  // namespace tolera
