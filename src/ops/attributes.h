// What definitions and kernels share. Kernels include no definition, so that editing one recompiles none of them.
#pragma once

#include <array>
#include <cstdint>

#include "core/fixed_list.h"
#include "tolera/dtype.h"

namespace tolera::ops {

// Of one kernel. An operator that has more is lowered to several steps.
inline constexpr int kMaxInputs = 4;

using DTypeList = FixedList<DType, kMaxInputs>;

// An operator's attributes are its parameters that are no operands or outputs. It reads them as a struct that has a
// member of one word for each, in their order: a double for a tolerance or a float, an int64_t for an integer or an
// enum, a Flag, or one of the types in call.h. A kernel gets the first four words.
using Attributes = std::array<double, 4>;

struct Flag {
  double word;
  constexpr operator bool() const { return word != 0; }
};

// Stands for an attribute that only the operator's rules read.
struct Skipped {
  double word;
};

// A group of Loop::kScaledProduct is a whole number of blocks of this many weights.
inline constexpr int kScaledBlock = 32;

// The primitive that runs a step. A back end has one driver for each.
enum class Loop : uint8_t {
  kMap,            // one result per element
  kCopy,           // a map that only converts its input, or gives zeros when there is none
  kCount,          // the number of elements for which the functor is true
  kNoneTrue,       // whether the shapes are the same and the functor is true for no element
  kReduce,         // the functor folds axes away
  kRows,           // the functor gets whole rows
  kGather,         // an index picks where each element comes from
  kScatter,        // an index picks where each element goes
  kProduct,        // products of matrices
  kScaledProduct,  // the same, where the right one is small integers with a scale for each group
};

}  // namespace tolera::ops
