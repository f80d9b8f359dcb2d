// What the host hands to each kernel: plain data, under the 4 KiB that a launch can carry.
//
// A kernel is a struct of host-and-device functions, so that a simulated grid can run it too. It has an `Args` and
// either `run(args, thread)`, or else a `Total` with `merge`, `fold(args, thread)` which gives one thread's total, and
// `finish(args, block, total)` which takes the merged totals of a block. Threads share nothing else.
#pragma once

#include <array>
#include <cstdint>

#include "ops/attributes.h"
#include "ops/exact_measures.h"
#include "tolera/criterion.h"
#include "tolera/dims.h"

namespace tolera::cuda {

inline constexpr int kBlockThreads = 256;
inline constexpr int kPacketBytes = 16;
// Of the functors that are built for a GPU. Each costs every general kernel registers.
inline constexpr int kMaxInputs = 3;

struct Thread {
  int64_t index;  // in the whole grid
  int64_t count;
};

// One element of any dtype, in the low bytes.
struct Value {
  uint64_t low = 0;
  uint64_t high = 0;
};

// An operand. Its elements are converted from `stored` by way of `via` to `kernel`; an output's go the other way.
struct Access {
  std::byte* address = nullptr;  // null for a constant, and for positions, which count on from the constant
  Value constant;
  int size = 0;  // of a stored element
  DType stored = DType::kBool;
  DType via = DType::kBool;
  DType kernel = DType::kBool;
};

template <int kOperands>
struct Axes {
  int rank = 0;
  int64_t elements = 1;
  int64_t shape[kMaxRank];
  int64_t strides[kMaxRank][kOperands];

  // As the innermost axis.
  void add(int64_t size, const std::array<int64_t, kOperands>& own_strides) {
    elements *= size;
    shape[rank] = size;
    std::copy(own_strides.begin(), own_strides.end(), strides[rank++]);
  }

  // Where each operand has the element at a row-major index, in elements.
  TOLERA_ELEMENT std::array<int64_t, kOperands> offsets(int64_t index) const {
    std::array<int64_t, kOperands> result{};
    for (int axis = rank - 1; axis >= 0; --axis) {
      const int64_t outer = axis == 0 ? 0 : index / shape[axis];
      const int64_t own = index - outer * shape[axis];
      for (int i = 0; i < kOperands; ++i) result[i] += own * strides[axis][i];
      index = outer;
    }
    return result;
  }
};

// Any strides and casts. The output's strides come last; a counting kernel's output is an array of Counts.
struct StepArgs {
  Axes<kMaxInputs + 1> axes;
  int arity;
  int variant;
  Access inputs[kMaxInputs];
  Access output;
  ops::Attributes attributes;
};

// Dense arrays that start on a multiple of kPacketBytes.
struct DenseArgs {
  const void* inputs[2];
  void* output;
  int64_t elements;
  ops::Attributes attributes;
};

struct Count {
  int64_t value = 0;
  TOLERA_ELEMENT void merge(const Count& other) { value += other.value; }
};

struct CountArgs {
  const Count* counts;
  int blocks;
  bool asks_if_none;
  Access output;
};

// Each result is folded in `parts` interleaved parts, one a thread. With several parts the output is a dense array of
// their totals, in the order of the threads.
struct ReduceArgs {
  Axes<2> kept;  // the input's strides, and the output's
  Axes<1> reduced;
  int64_t parts;
  bool parts_are_adjacent;  // neighbouring threads share a result, rather than a part number
  int64_t elements_per_result;
  int variant;
  Access input;
  Access output;
};

struct MergeArgs {
  const void* totals;
  int count;
  void* result;
};

// A criterion, with what follows from it and the two dtypes.
struct Rule {
  Criterion criterion;
  ops::Grid grid;          // of the report's max_ulp
  ops::Grid verdict_grid;  // of a criterion that counts steps
  ops::DoubleDouble allowed_steps;
  bool imag_must_be_zero;  // rounding to a real dtype must not lose an imaginary part
  double largest_plain;    // beyond it, doubles do not suffice
};

// Any strides and dtypes. The third strides give the row-major position.
struct PairArgs {
  Axes<3> axes;
  Access actual;
  Access expected;
  Rule rule;
  void* totals;
};

// The runs along one axis. `axes` gives the first element of each.
struct RunArgs {
  Axes<1> axes;
  Access values;
  int64_t length;
  int64_t stride;
  bool is_along_last_axis;
  double tiny;
  void* totals;
};

// What a packet must stay within for f32 alone to show that it has no mismatch.
struct Screen {
  float rtol;  // a little less than the criterion's
  float excess;
  float gap;
  uint32_t steps;
};

// The elements [begin, end) of two dense arrays, as for DenseArgs. `begin` is a multiple of the packet's length.
struct DenseTallyArgs {
  const void* actual;
  const void* expected;
  int64_t begin;
  int64_t end;
  Rule rule;
  Screen screen;
  const void* before;  // the figures of [0, begin), or null
  void* totals;
};

static_assert(sizeof(StepArgs) <= 4096 && sizeof(ReduceArgs) <= 4096 && sizeof(PairArgs) <= 4096);

}  // namespace tolera::cuda
