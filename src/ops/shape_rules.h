// The rules that give the shape of an operator's output. Those of operators that are called by name also take
// kUnknownSize and kUnknownRank.
#pragma once

#include "ops/op_def.h"

namespace tolera::ops {

// NumPy's broadcasting; none if the shapes do not fit.
std::optional<Dims> broadcast_pair(const Dims& a, const Dims& b);

// The strides with which a tensor is read as one of a higher or the same rank: 0 on new axes and those of size 1.
Dims broadcast_strides(const Layout& layout, int rank);

// Of all inputs.
Dims broadcast_shape(const Call& call);
inline constexpr ShapeRule broadcast{broadcast_shape, ShapeRule::Stretch::kEachOther};

// The output's own shape, to which the input must broadcast.
Dims output_shape(const Call& call);
inline constexpr ShapeRule shape_of_output{output_shape, ShapeRule::Stretch::kOutput};

// The first attribute, to which the input must broadcast; -1 keeps a dimension.
Dims listed_shape(const Call& call);
inline constexpr ShapeRule expanded{listed_shape, ShapeRule::Stretch::kListedShape};

// The inputs must have one shape, dimension for dimension.
Dims same_shape(const Call& call);
Dims same_shape_to_rank_zero(const Call& call);
Dims one_element(const Call& call);

// The input without its reduced axes. The attributes are the axes, and a flag that keeps them with size 1.
Dims reduced(const Call& call);

struct Folding {
  uint64_t axes;  // a bit for each; an empty list names them all
  bool keeps_axes;

  bool folds(int axis) const { return (axes >> axis & 1) != 0; }
};
Folding folding_of(const Call& call);

// An axis of the first input, counted from the front. As in PyTorch, rank 0 answers to the axes 0 and -1.
int checked_axis(const Call& call, int64_t axis);
// The same for any shape.
int checked_axis(const Call& call, int64_t axis, std::string_view name, const Dims& shape);

// For an operator whose first attribute is an axis of its first input.
int chosen_axis(const Call& call);

// The first input's own shape.
Dims first_shape(const Call& call);

// For a further output that is like the first.
Layout like_the_result(const Call& call, const Types& types);

// Sizes that overflow are an error.
int64_t checked_sum(const Call& call, int64_t a, int64_t b);
int64_t checked_product(const Call& call, int64_t a, int64_t b);
int64_t checked_count(const Call& call, const Dims& shape);

void require_rank(const Call& call, std::string_view name, int least, int most = kMaxRank);

}  // namespace tolera::ops
