// The rules that give the shape of an operator's output. Those of operators that are called by name also take
// kUnknownSize and kUnknownRank.
#pragma once

#include "ops/op_def.h"

namespace tolera::ops {

// NumPy's broadcasting over all inputs.
Dims broadcast(const Call& call);
// The inputs must have one shape, dimension for dimension.
Dims same_shape(const Call& call);
Dims same_shape_to_rank_zero(const Call& call);
Dims one_element(const Call& call);
// The output's own shape, to which the input must broadcast.
Dims shape_of_output(const Call& call);
// The kInts argument, to which the input must broadcast; -1 keeps a dimension.
Dims expanded(const Call& call);
// The input without its reduced axes, which the flag keeps with size 1.
Dims reduced(const Call& call);

// Bit k is set when axis k is reduced. An empty list names every axis.
uint64_t reduced_axes(const Call& call);

}  // namespace tolera::ops
