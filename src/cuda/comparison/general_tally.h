// The report's pass over tensors of any strides and dtypes.
#pragma once

#include "cuda/comparison/measures.h"
#include "cuda/kernels/values.h"
#include "tally/runs.h"

namespace tolera::cuda {

TOLERA_OUT_OF_LINE ops::Exact exact_of(Value value, DType dtype) {
  return visit_dtype(dtype, [&](auto zero) { return ops::exact(element_of<decltype(zero)>(value)); });
}

TOLERA_ELEMENT void add_pair(FirstPositions& first, const ops::Exact& a, const ops::Exact& e, int64_t position,
                             const Rule& rule) {
  if (position < first.positions[FirstPositions::kCount - 1] && !agrees(a, e, rule)) first.add(position);
}

// T is anything that add_pair() adds to.
template <class T>
struct FoldPairs {
  using Args = PairArgs;
  using Total = T;

  TOLERA_ELEMENT static T fold(const Args& args, Thread thread) {
    T total;
    for (int64_t index = thread.index; index < args.axes.elements; index += thread.count) {
      const auto offsets = args.axes.offsets(index);
      const Value a = load_stored(args.actual, offsets[0]);
      const Value e = load_stored(args.expected, offsets[1]);
      add_pair(total, exact_of(a, args.actual.stored), exact_of(e, args.expected.stored), offsets[2], args.rule);
    }
    return total;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int block, const T& total) {
    static_cast<T*>(args.totals)[block] = total;
  }
};

// For real floats.
struct FoldRuns {
  using Args = RunArgs;
  using Total = tally::Runs;

  TOLERA_ELEMENT static Total fold(const Args& args, Thread thread) {
    Total total;
    for (int64_t index = thread.index; index < args.axes.elements; index += thread.count) {
      const int64_t first = args.axes.offsets(index)[0];
      double peak = 0;
      int tiny = 0;
      TOLERA_NO_UNROLL
      for (int64_t i = 0; i < args.length; ++i) {
        const double size =
            std::fabs(exact_of(load_stored(args.values, first + i * args.stride), args.values.stored).real.hi);
        raise_to(peak, size);
        total.zeros += args.is_along_last_axis && size == 0 ? 1 : 0;
        tiny += args.is_along_last_axis && size > 0 && size < args.tiny ? 1 : 0;
      }
      if (peak > 0) total.merge({tiny < tally::kTinyValuesOfSmallRun ? peak : 0});
    }
    return total;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int block, const Total& total) {
    static_cast<Total*>(args.totals)[block] = total;
  }
};

// For one block. The result may take the place of one of the totals.
template <class T>
struct MergeTotals {
  using Args = MergeArgs;
  using Total = T;

  TOLERA_ELEMENT static T fold(const Args& args, Thread thread) {
    T total;
    TOLERA_NO_UNROLL
    for (int64_t index = thread.index; index < args.count; index += thread.count) {
      total.merge(static_cast<const T*>(args.totals)[index]);
    }
    return total;
  }
  TOLERA_ELEMENT static void finish(const Args& args, int /*block*/, const T& total) {
    *static_cast<T*>(args.result) = total;
  }
};

}  // namespace tolera::cuda
