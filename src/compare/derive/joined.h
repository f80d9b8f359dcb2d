// A tensor that is made of others, and a part of one. Nothing is read until a box is asked for.
#pragma once

#include <memory>
#include <vector>

#include "core/tensor_source.h"

namespace tolera {

struct Join;
using JoinPtr = std::shared_ptr<const Join>;

// It borrows the tensors at its leaves.
struct Join {
  enum class Kind {
    kTensor,
    kConcat,  // along `axis`
    kStack,   // along a new first axis
    kCopies,  // each part stands for the whole, which is read from the first
  };

  // `number` is the caller's name for the tensor.
  static JoinPtr of(const TensorSource& tensor, size_t number);
  // Null if the shapes do not fit.
  static JoinPtr of(Kind kind, int axis, std::vector<JoinPtr> parts);

  Kind kind;
  Dims shape;
  int axis = 0;
  std::vector<JoinPtr> parts{};
  const TensorSource* tensor = nullptr;
  size_t number = 0;
};

// A leaf, and where it lies in the whole. The box has a leading 1 for each stack that the leaf is in.
struct Piece {
  const Join* leaf;
  Box place;
};

std::vector<Piece> pieces_of(const Join& join);

// These two keep an encoding where it describes the result. Parts of several dtypes are read as f64.
TensorSource joined(const JoinPtr& join);
// `shape` is the box's extent, less any leading axes of size 1.
TensorSource sliced(const TensorSource& whole, const Box& place, const Dims& shape);

}  // namespace tolera
