// A dense stretch of two tensors that is small enough for the cache, in whichever form a step of the report needs.
#pragma once

#include <span>
#include <vector>

#include "cpu/comparison/pair_kernels.h"
#include "cpu/staging.h"
#include "ops/exact.h"
#include "tolera/criterion.h"
#include "tolera/scalar.h"

namespace tolera::cpu {

// One side of a block. Each form is made when it is first asked for, and lasts until the next reset.
class BlockSide {
 public:
  explicit BlockSide(DType dtype) : dtype_(dtype) {}
  void reset(const void* stored, int64_t count);

  DType dtype() const { return dtype_; }
  const void* stored() const { return stored_; }
  Number at(int64_t index) const;
  ops::Exact exact_at(int64_t index) const;
  // Followed by zeros up to a multiple of kMaxGranule. Of complex values, the real parts.
  const double* doubles();
  std::span<const ops::Exact> exact_values();
  const void* as(DType dtype);

  // Whether doubles() loses nothing, and neither does the difference of two integers in it.
  bool fits_doubles();

 private:
  DType dtype_;
  const void* stored_ = nullptr;
  int64_t count_ = 0;
  const double* doubles_ = nullptr;
  std::vector<ops::Exact> exact_values_;
  Scratch double_buffer_;
  Scratch cast_buffer_;
};

class PairBlock {
 public:
  PairBlock(DType actual, DType expected, const Criterion& criterion);
  void reset(const void* actual, const void* expected, int64_t count);

  int64_t size() const { return count_; }
  int64_t padded_size() const;
  BlockSide& actual() { return actual_; }
  BlockSide& expected() { return expected_; }
  const Criterion& criterion() const { return criterion_; }
  bool fits_doubles() { return actual_.fits_doubles() && expected_.fits_doubles(); }

  // The verdict: 1 where the pair agrees under the criterion, else 0. The caller may overwrite it.
  uint8_t* mark_close();
  int64_t count_close();
  // Of a block that fits doubles.
  int64_t count_nonfinite_mismatches();
  // The whole verdict on a pair of which a value is NaN or infinite.
  bool same_or_right_overflow(const ops::Exact& a, const ops::Exact& e) const;

  struct Gaps {
    double* values;  // the caller may overwrite them
    double largest;
  };
  // |actual - expected|, given the marks. Where a value is not finite it is infinite for a mismatch, and else -0.
  Gaps gaps(const uint8_t* close);

  // The loops for a block that fits doubles, and the arrays of padded_size() elements to give them.
  struct InDoubleLanes {
    const DoubleLoops& loops;
    const void* actual;
    const void* expected;
  };
  InDoubleLanes in_double_lanes();

 private:
  std::array<const void*, 2> is_close_inputs();
  ops::Attributes is_close_attributes() const;
  void mark_by_steps(uint8_t* close);
  void mark_right_overflows(DType grid, uint8_t* close);

  BlockSide actual_;
  BlockSide expected_;
  Criterion criterion_;
  const Kernel* is_close_;
  int64_t count_ = 0;
  Scratch marks_;
  Scratch gaps_;
};

// Calls `visit(tile, actual, expected)` with dense arrays for each tile of two views of one shape.
using TileVisitor = std::function<void(const Box& tile, const void* actual, const void* expected)>;
void for_each_tile(const View& actual, const View& expected, int64_t tile_elements, const TileVisitor& visit);

}  // namespace tolera::cpu
