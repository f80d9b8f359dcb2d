// A kernel is a functor's loop over dense arrays of fixed dtypes. The driver brings everything else to that form.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ops/attributes.h"

namespace tolera::ops {
struct OpDef;
}

namespace tolera::cpu {

// `out` may be one of the inputs. No pointer need be aligned.
using MapLoop = void (*)(const void* const* inputs, void* out, int64_t count, const ops::Attributes& attributes);
using CountLoop = int64_t (*)(const void* const* inputs, int64_t count, const ops::Attributes& attributes);

// One row of each input and output.
using RowLoop = void (*)(const void* const* inputs, void* const* outputs, int64_t length, const ops::Attributes&);

// Adds a [rows, depth] times b [depth, columns] to sums [rows, columns].
using ProductLoop = void (*)(const void* a, const void* b, void* sums, int64_t rows, int64_t depth, int64_t columns);

// A right operand that is read where it lies. Its elements are contiguous along one axis.
struct Weights {
  const void* first;
  int64_t stride;                // along the other axis
  const void* scales = nullptr;  // f32 [columns, depth / ops::kScaledBlock]
};
using InPlaceLoop = void (*)(const void* a, const Weights& b, void* sums, int64_t rows, int64_t depth, int64_t columns);

// The ProductLoop for weights of one dtype, by the axis along which they are contiguous.
struct InPlaceLoops {
  DType stored;
  InPlaceLoop along_depth = nullptr;
  InPlaceLoop along_columns = nullptr;
};

// They take any sizes. A total is a number of the kernel's output dtype, or else a state, which `finish` turns into
// one.
struct ReduceLoops {
  int total_bytes = 0;
  void (*start)(void* totals, int64_t count) = nullptr;
  // Folds each row of a dense matrix, or each column, into its total.
  void (*fold_rows)(const void* matrix, int64_t rows, int64_t columns, void* totals) = nullptr;
  void (*fold_columns)(const void* matrix, int64_t rows, int64_t columns, void* totals) = nullptr;
  void (*merge)(const void* other_totals, int64_t rows, int64_t count, void* totals) = nullptr;
  void (*finish)(void* totals, int64_t count, int64_t elements_per_total) = nullptr;
  // In place of fold_rows and fold_columns, for states. `positions` has an i64 for each element of one fold.
  using FoldAt = void (*)(const void* matrix, const void* positions, int64_t count, int64_t length, void* totals);
  FoldAt fold_rows_at = nullptr;
  FoldAt fold_columns_at = nullptr;
};

using ops::DTypeList;

inline constexpr int kMaxGranule = 64;

struct Kernel {
  std::string_view op;
  DTypeList inputs;
  DType output = DType::kBool;
  std::string_view engine = "scalar";
  int granule = 1;  // `map` and `count` take only multiples of this many elements; a power of two
  MapLoop map = nullptr;
  CountLoop count = nullptr;
  ReduceLoops reduce;
  RowLoop row = nullptr;
  DTypeList further_outputs;
  ProductLoop product = nullptr;
  std::span<const InPlaceLoops> in_place;

  // For any number of elements: the last few go through padded copies.
  void run_map(const void* const* in, void* out, int64_t elements, const ops::Attributes& attributes) const;
  int64_t run_count(const void* const* in, int64_t elements, const ops::Attributes& attributes) const;
};

// The operator's first kernel that takes each input as it is or widened; null if there is none.
const Kernel* kernel_for(const ops::OpDef& op, const DTypeList& inputs);
// The same, but none is an error.
const Kernel& find_kernel(const ops::OpDef& op, const DTypeList& inputs);

// The Cast operator between any two dtypes.
const Kernel& find_conversion(DType from, DType to);

// For operators defined outside the library.
void register_kernel(const Kernel& kernel);

}  // namespace tolera::cpu
