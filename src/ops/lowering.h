// How an operator says what it is made of: primitives and other operators, on views and temporaries.
#pragma once

#include <initializer_list>
#include <optional>
#include <variant>

#include "ops/call.h"

namespace tolera::ops {

enum class Place : uint8_t {
  kArgument,
  kWorkspace,
  kConstant,
  kPosition,  // no memory: each element is the i64 that says how many elements from the start it would lie
  kNowhere,   // an optional output that was omitted
};

// A view of memory whose address is not yet known.
struct TensorRef : Layout {
  Place place = Place::kNowhere;
  int slot = 0;        // of an argument
  int64_t offset = 0;  // in bytes
  Number value;        // of a constant
  std::string_view name;

  // A scalar becomes a constant of rank 0.
  static TensorRef of(const Call::Operand& operand);
  static TensorRef constant(const Scalar& scalar);
  // With dense strides it counts the elements; with 1 on one axis and 0 on the others it gives that coordinate.
  static TensorRef positions(const Dims& shape, const Dims& strides);

  // These must stay inside the tensor, which the operator's rules have made sure of.
  TensorRef slice(int axis, int64_t start, int64_t length, int64_t step = 1) const;
  TensorRef permuted(const Dims& axes) const;
  TensorRef broadcast_to(const Dims& target) const;
  TensorRef with_new_axis(int axis) const;
  // For a shape that differs only in its axes of size 1.
  TensorRef reshaped(const Dims& target) const;
  // For a dense tensor, and any shape with as many elements.
  TensorRef viewed_as(const Dims& target) const;
  // The axis as several, in row-major order.
  TensorRef split(int axis, const Dims& sizes) const;
  TensorRef flipped(int axis) const { return slice(axis, shape[axis] - 1, shape[axis], -1); }
  TensorRef swapped(int axis, int other) const;
  TensorRef transposed() const { return swapped(shape.size() - 2, shape.size() - 1); }
  // A tensor of rank 0 gains the axis.
  TensorRef with_axis_last(int axis) const;
  // The axis counts `count` windows that lie `step` apart, and a new last axis runs along each.
  TensorRef windows(int axis, int64_t count, int64_t step, int64_t length, int64_t dilation) const;

  bool is_empty() const;
  bool is_given() const { return place != Place::kNowhere; }
};

// The functor of a step. `op` need only have a name, and must never be destroyed.
struct Math {
  const OpDef& op;
  Attributes attributes{};

  static Math of(const Call& call) { return {call.op(), call.attributes<Attributes>()}; }
};

// Steps run in the order in which they are listed. One that has no elements to write is left out.
class Lowering {
 public:
  using Argument = std::variant<std::monostate, TensorRef, Scalar, DType, Dims>;

  // Dense, and in the workspace until the operator ends.
  virtual TensorRef temporary(DType dtype, const Dims& shape) = 0;

  // Any operator, with one argument for each of its parameters.
  virtual void apply(const OpDef& op, std::initializer_list<Argument> arguments) = 0;
  // Broadcasts and converts.
  void copy(const TensorRef& from, const TensorRef& to);

  // The functor on each element. Inputs broadcast and convert to `compute`, which is also the result's dtype.
  virtual void map(const Math& math, std::initializer_list<TensorRef> inputs, const TensorRef& out, DType compute) = 0;

  // The functor on each row, which is the last `core_rank` axes of the first output in row-major order.
  // Inputs broadcast. A further output has the same shape, or size 1 on those axes.
  virtual void rows(const Math& math, std::initializer_list<TensorRef> inputs, std::initializer_list<TensorRef> outputs,
                    int core_rank, DType compute) = 0;

  // to[i, j, k] = from[i, index[i, j, k], k], and to[i, index[i, j, k], k] = from[i, j, k], for `axis` 1. The index is
  // i32 or i64 and broadcasts; the other two have one dtype. Of several writes to one element, the last stays.
  virtual void gather(const TensorRef& from, int axis, const TensorRef& index, const TensorRef& to) = 0;
  virtual void scatter(const TensorRef& from, int axis, const TensorRef& index, const TensorRef& to) = 0;

  // [..., m, k] times [..., k, n]. The leading axes broadcast to those of `out`.
  virtual void product(const TensorRef& a, const TensorRef& b, const TensorRef& out, DType compute) = 0;
  // [m, k] times [k, n] in f32, where each row of `scales` [groups, n] is for a group of whole kScaledBlocks. The
  // weights are contiguous along k: i8, or u8 [k / 2, n] with two of 4 bits in each, the earlier one in the low half.
  virtual void scaled_product(const TensorRef& a, const TensorRef& weights, const TensorRef& scales,
                              const TensorRef& out) = 0;

 protected:
  ~Lowering() = default;
};

// The tensor itself if it is dense, and otherwise a copy that is.
TensorRef dense(const TensorRef& tensor, Lowering& steps);

// The call's tensor or scalar of that name. One that was omitted is `otherwise`, or else lies nowhere.
TensorRef tensor_named(const Call& call, std::string_view name, const std::optional<Scalar>& otherwise = {});

}  // namespace tolera::ops
