// Products of a few rows with weights that are read where they lie, in their own dtype: memory sets their speed.
// Included once per target.

#undef TOLERA_UNROLLED
// Sums stay in registers only if their loops are unrolled. With one lane there is little to gain.
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
#define TOLERA_UNROLLED
#else
#define TOLERA_UNROLLED _Pragma("GCC unroll 24")
#endif

namespace tolera::HWY_NAMESPACE {

template <class T, class Void>
HWY_INLINE Void* element_at(Void* array, int64_t index) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return static_cast<Byte*>(array) + index * static_cast<int64_t>(sizeof(T));
}

template <class T>
HWY_INLINE void add_row(const T* terms, void* sums, int64_t count) {
  int64_t i = 0;
  for (; i + ln::kLanes<T> <= count; i += ln::kLanes<T>)
    ln::Store<T>(ln::Add(ln::Load<T, T>(sums, i), ln::Load<T, T>(terms, i)), sums, i);
  for (; i < count; ++i) store_element(load_element<T>(sums, i) + terms[i], sums, i);
}

// As an integer, because the address may lie outside the array.
HWY_INLINE void prefetch_at(const void* address, int64_t bytes) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + bytes));
}

// How many columns are read side by side, and how many of their weights at a time.
inline constexpr int kColumnsAtOnce = 4;
inline constexpr int kBlock = ops::kScaledBlock;
// In bytes: enough to cover the latency of memory.
inline constexpr int64_t kStreamAhead = 2048;

// How weights are stored. `load` gives a vector of those in a block, from `first` on.
template <class T, class Weight>
struct FloatColumns {
  using Stored = Weight;
  static constexpr int kBlockBytes = kBlock * sizeof(Stored);
  static constexpr bool kIsScaled = false;

  static HWY_INLINE ln::Vec<T> load(const void* block, int first) { return ln::Load<T, Stored>(block, first); }
};

// A block of u8 gives the low halves of its bytes, and then the high ones.
template <class Weight>
struct ScaledColumns {
  using Stored = Weight;
  static constexpr int kBlockBytes = std::is_signed_v<Stored> ? kBlock : kBlock / 2;
  static constexpr bool kIsScaled = true;

  static HWY_INLINE ln::Vec<float> load(const void* block, int first) {
    if constexpr (std::is_signed_v<Stored>) {
      return ln::Load<float, int8_t>(block, first);
    } else {
      const auto bytes = ln::Load<int32_t, int8_t>(block, first % kBlockBytes);
      const auto low = ln::hn::ShiftRight<28>(ln::hn::ShiftLeft<28>(bytes));
      return ln::FromIntegers<float>(first < kBlockBytes ? low : ln::hn::ShiftRight<4>(bytes));
    }
  }
};

template <class T, class Columns, int kRows, int kColumns>
struct DotTile {
  using V = ln::Vec<T>;
  static constexpr int kLanes = ln::kLanes<T>;
  V totals[kRows][kColumns];

  HWY_INLINE void add_block(const void* a, int64_t depth, const void* block, int column, float scale) {
    // For one row it is cheaper to scale the block's sum than its weights.
    constexpr bool kScalesSum = Columns::kIsScaled && kRows == 1;
    V own = kScalesSum ? ln::Splat<V>(0) : totals[0][column];
    TOLERA_UNROLLED
    for (int first = 0; first < kBlock; first += kLanes) {
      V weights = Columns::load(block, first);
      if constexpr (Columns::kIsScaled && !kScalesSum) weights = ln::Mul(weights, ln::Splat<V>(scale));
      own = ln::MulAdd(ln::Load<T, T>(a, first), weights, own);
      TOLERA_UNROLLED
      for (int row = 1; row < kRows; ++row)
        totals[row][column] = ln::MulAdd(ln::Load<T, T>(a, row * depth + first), weights, totals[row][column]);
    }
    totals[0][column] = kScalesSum ? ln::MulAdd(own, ln::Splat<V>(scale), totals[0][column]) : own;
  }

  // For the columns from `left` on. Past the last one, that is read again and dropped.
  HWY_INLINE void add(const void* a, const cpu::Weights& b, void* sums, int64_t depth, int64_t left, int64_t columns) {
    using Stored = typename Columns::Stored;
    const int64_t blocks = depth / kBlock;
    const void* starts[kColumns];
    const void* scales[kColumns] = {};
    TOLERA_UNROLLED
    for (int column = 0; column < kColumns; ++column) {
      const int64_t own = std::min(left + column, columns - 1);
      starts[column] = element_at<Stored>(b.first, own * b.stride);
      if constexpr (Columns::kIsScaled) scales[column] = element_at<float>(b.scales, own * blocks);
      TOLERA_UNROLLED
      for (int row = 0; row < kRows; ++row) totals[row][column] = ln::Splat<V>(0);
    }
    // Columns are often too short for the processor to notice them, so the next ones are fetched meanwhile.
    const auto ahead = kColumns == 1 ? kStreamAhead : static_cast<int64_t>(kColumns * sizeof(Stored) * b.stride);
    for (int64_t block = 0; block < blocks; ++block) {
      TOLERA_UNROLLED
      for (int column = 0; column < kColumns; ++column) {
        const void* const weights = element_at<std::byte>(starts[column], block * Columns::kBlockBytes);
        for (int line = 0; line < Columns::kBlockBytes; line += 64) prefetch_at(weights, ahead + line);
        const float scale = Columns::kIsScaled ? load_element<float>(scales[column], block) : 1;
        add_block(element_at<T>(a, block * kBlock), depth, weights, column, scale);
      }
    }
    T results[kRows][kColumns];
    TOLERA_UNROLLED
    for (int i = 0; i < kRows * kColumns; ++i) {
      results[i / kColumns][i % kColumns] =
          ln::FirstLane(ln::hn::SumOfLanes(ln::Tag<T>(), totals[i / kColumns][i % kColumns]));
    }
    for (int row = 0; row < kRows; ++row) {
      for (int column = 0; column < std::min<int64_t>(kColumns, columns - left); ++column) {
        T& result = results[row][column];
        for (int64_t k = blocks * kBlock; k < depth; ++k)
          result += load_element<T>(a, row * depth + k) * convert<T>(load_element<Stored>(starts[column], k));
        const int64_t i = row * columns + left + column;
        store_element(load_element<T>(sums, i) + result, sums, i);
      }
    }
  }
};

// For weights that are contiguous along the depth.
template <class T, class Columns>
void add_dots(const void* a, const cpu::Weights& b, void* sums, int64_t rows, int64_t depth, int64_t columns) {
  // With kColumnsAtOnce, their totals leave AVX2 four registers.
  constexpr int kRowsAtOnce = 3;
  // Scaled blocks have sums of their own, which hide the latency. So one row can take the weights as a single stream.
  constexpr int kColumnsForOneRow = Columns::kIsScaled ? 1 : kColumnsAtOnce;
  for (int64_t left = 0; left < columns; left += kColumnsAtOnce) {
    int64_t top = 0;
    for (; top + kRowsAtOnce <= rows; top += kRowsAtOnce)
      DotTile<T, Columns, kRowsAtOnce, kColumnsAtOnce>().add(element_at<T>(a, top * depth), b,
                                                             element_at<T>(sums, top * columns), depth, left, columns);
    for (; top < rows; ++top) {
      for (int64_t first = left; first < std::min(left + kColumnsAtOnce, columns); first += kColumnsForOneRow)
        DotTile<T, Columns, 1, kColumnsForOneRow>().add(element_at<T>(a, top * depth), b,
                                                        element_at<T>(sums, top * columns), depth, first, columns);
    }
  }
}

// Adds multiples of kCount rows of the weights to one row of sums.
template <class T, class Stored, int kCount>
HWY_INLINE void add_rows_of_weights(const void* factors, const void* weights, int64_t stride, void* sums,
                                    int64_t columns) {
  using V = ln::Vec<T>;
  V factor[kCount];
  TOLERA_UNROLLED
  for (int k = 0; k < kCount; ++k) factor[k] = ln::Splat<V>(load_element<T>(factors, k));
  const auto ahead = static_cast<int64_t>(kCount * sizeof(Stored) * stride);
  int64_t i = 0;
  for (; i + ln::kLanes<T> <= columns; i += ln::kLanes<T>) {
    V sum = ln::Load<T, T>(sums, i);
    TOLERA_UNROLLED
    for (int k = 0; k < kCount; ++k) {
      if (i * sizeof(Stored) % 64 == 0) prefetch_at(element_at<Stored>(weights, k * stride + i), ahead);
      sum = ln::MulAdd(factor[k], ln::Load<T, Stored>(weights, k * stride + i), sum);
    }
    ln::Store<T>(sum, sums, i);
  }
  for (; i < columns; ++i) {
    T sum = load_element<T>(sums, i);
    for (int k = 0; k < kCount; ++k)
      sum += load_element<T>(factors, k) * convert<T>(load_element<Stored>(weights, k * stride + i));
    store_element(sum, sums, i);
  }
}

// For weights that are contiguous along the columns.
template <class T, class Stored>
void add_multiples(const void* a, const cpu::Weights& b, void* sums, int64_t rows, int64_t depth, int64_t columns) {
  constexpr int kDepthAtOnce = 4;
  for (int64_t k = 0; k < depth;) {
    const bool takes_several = k + kDepthAtOnce <= depth;
    const void* const weights = element_at<Stored>(b.first, k * b.stride);
    for (int64_t row = 0; row < rows; ++row) {
      const void* const factors = element_at<T>(a, row * depth + k);
      if (takes_several) {
        add_rows_of_weights<T, Stored, kDepthAtOnce>(factors, weights, b.stride, element_at<T>(sums, row * columns),
                                                     columns);
      } else {
        add_rows_of_weights<T, Stored, 1>(factors, weights, b.stride, element_at<T>(sums, row * columns), columns);
      }
    }
    k += takes_several ? kDepthAtOnce : 1;
  }
}

}  // namespace tolera::HWY_NAMESPACE
