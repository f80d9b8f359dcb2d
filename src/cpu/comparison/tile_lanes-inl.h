// How the loops over a tile walk its rows and reach its lines. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

using V = Vec<float>;
inline constexpr int kStep = kLanes<float>;
static_assert(cpu::kTileGranule % kStep == 0);

HWY_INLINE V constant(double value) { return splat<float>(value); }
HWY_INLINE void store(V value, float* array, int64_t index) { hn::StoreU(value, Tag<float>(), array + index); }

// For values that are not negative. They compare as their bits do, which spares the units that multiply.
HWY_INLINE auto bits(V value) { return hn::BitCast(hn::RebindToSigned<Tag<float>>(), value); }
HWY_INLINE V larger(V a, V b) { return hn::BitCast(Tag<float>(), hn::Max(bits(a), bits(b))); }
HWY_INLINE V smaller(V a, V b) { return hn::BitCast(Tag<float>(), hn::Min(bits(a), bits(b))); }
HWY_INLINE V within(V value, V bound) { return hn::Min(hn::Max(value, hn::Neg(bound)), bound); }

enum class Fold { kSum, kLeast, kLargest };

template <Fold kFold, class Lanes>
HWY_INLINE Lanes fold(Lanes a, Lanes b) {
  return kFold == Fold::kSum ? a + b : kFold == Fold::kLeast ? hn::Min(a, b) : hn::Max(a, b);
}

#if HWY_TARGET != HWY_SCALAR
template <Fold kFold, class Unit, class Lanes>
HWY_INLINE Lanes fold_interleaved(Lanes a, Lanes b) {
  const hn::DFromV<Lanes> floats;
  const hn::Repartition<Unit, decltype(floats)> units;
  const auto x = hn::BitCast(units, a), y = hn::BitCast(units, b);
  return fold<kFold>(hn::BitCast(floats, hn::InterleaveLower(units, x, y)),
                     hn::BitCast(floats, hn::InterleaveUpper(units, x, y)));
}

template <Fold kFold, class Lanes>
HWY_INLINE void store_folded_halves(Lanes lanes, float* out) {
  const hn::DFromV<Lanes> tag;
  if constexpr (hn::MaxLanes(tag) == cpu::kTileBatch) {
    hn::StoreU(lanes, tag, out);
  } else {
    const hn::Half<hn::DFromV<Lanes>> half;
    store_folded_halves<kFold>(fold<kFold>(hn::LowerHalf(half, lanes), hn::UpperHalf(half, lanes)), out);
  }
}
#endif

using Batch = V[cpu::kTileBatch];

// Folds the lanes of each vector into one float. Together, that takes a third of the shuffles.
template <Fold kFold = Fold::kSum>
HWY_INLINE void store_folded(const Batch& batch, float* out) {
#if HWY_TARGET == HWY_SCALAR
  for (int k = 0; k < cpu::kTileBatch; ++k) store(batch[k], out, k);
#else
  store_folded_halves<kFold>(fold_interleaved<kFold, double>(fold_interleaved<kFold, float>(batch[0], batch[1]),
                                                             fold_interleaved<kFold, float>(batch[2], batch[3])),
                             out);
#endif
}

// Walks the rows of a tile. It is no function that takes a lambda, since g++ would then keep the sums in memory.
class Row {
 public:
  HWY_INLINE explicit Row(const cpu::TileShape& shape)
      : depth_(shape.extent[0]), height_(shape.extent[1]), pitch_(shape.pitch), end_(shape.size()) {}

  HWY_INLINE bool exists() const { return offset < end_; }
  HWY_INLINE void advance() {
    offset += pitch_;
    lines[0] += pitch_;
    ++lines[2];
    if (++j < height_) return;
    j = 0;
    lines[1] += pitch_;
    if (++i < depth_) lines[0] -= height_ * pitch_;
    if (i == depth_) i = 0;
  }

  int64_t offset = 0;
  int64_t i = 0, j = 0;   // along the first two axes
  int64_t lines[3] = {};  // through its first element

 private:
  int64_t depth_, height_, pitch_, end_;
};

// The processor can have only a few cache lines on their way, so the next tile is fetched in pieces of this length.
inline constexpr int64_t kFetchedAtOnce = 128;

HWY_INLINE void fetch(const cpu::NextTile& next, const Row& row, int64_t begin, int64_t end) {
  constexpr uintptr_t kCacheLine = 64;
  const uintptr_t start = next.address + row.i * next.strides[0] + row.j * next.strides[1];
  const uintptr_t stop = start + end * next.strides[2];
  for (uintptr_t line = (start + begin * next.strides[2]) & -kCacheLine; line < stop; line += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
  }
}

// Which of the first two axes have an array, as a constant, so that no loop has to ask.
template <bool kFirst, bool kSecond>
struct Axes {
  static constexpr bool kHas[] = {kFirst, kSecond};
};

// For arrays that all lines of a tile have.
template <class T, class Visit>
HWY_INLINE auto with_line_axes(const cpu::ByLine<T>& arrays, const Visit& visit) {
  if (arrays[0] != nullptr) return visit(Axes<true, true>());
  return arrays[1] != nullptr ? visit(Axes<false, true>()) : visit(Axes<false, false>());
}

template <class T, class Visit>
HWY_INLINE auto with_any_axes(const cpu::ByLine<T>& arrays, const Visit& visit) {
  return arrays[0] != nullptr && arrays[1] == nullptr ? visit(Axes<true, false>()) : with_line_axes(arrays, visit);
}

template <class Axes, class T>
HWY_INLINE cpu::ByLine<T> through(const cpu::ByLine<T>& arrays, const Row& row) {
  return {Axes::kHas[0] && arrays[0] != nullptr ? arrays[0] + row.lines[0] : nullptr,
          arrays[1] != nullptr ? arrays[1] + row.lines[1] : nullptr,
          arrays[2] != nullptr ? arrays[2] + row.lines[2] : nullptr};
}

// Adds terms to the sums of the lines through one row.
template <class Axes>
class RowSums {
 public:
  HWY_INLINE RowSums(const cpu::ByLine<float>& sums, const Row& row) : sums_(through<Axes>(sums, row)) {}

  HWY_INLINE void add(V term, int64_t i) {
    if constexpr (Axes::kHas[0]) add_to<float>(term, sums_[0], i);
    if constexpr (Axes::kHas[1]) add_to<float>(term, sums_[1], i);
    along_row_ = along_row_ + term;
  }
  HWY_INLINE void add_product(V a, V b, int64_t i) {
    if constexpr (Axes::kHas[0]) store(hn::MulAdd(a, b, load(sums_[0], i)), sums_[0], i);
    if constexpr (Axes::kHas[1]) store(hn::MulAdd(a, b, load(sums_[1], i)), sums_[1], i);
    along_row_ = hn::MulAdd(a, b, along_row_);
  }
  HWY_INLINE void finish() const {
    if (sums_[2] != nullptr) *sums_[2] = hn::GetLane(hn::SumOfLanes(Tag<float>(), along_row_));
  }

 private:
  cpu::ByLine<float> sums_;
  V along_row_ = constant(0);
};

// The figures of the lines through one row.
template <class Axes>
class RowFigures {
 public:
  HWY_INLINE RowFigures(const cpu::ByLine<const float>& figures, const Row& row)
      : figures_(through<Axes>(figures, row)),
        of_row_(hn::Set(Tag<float>(), figures_[2] != nullptr ? *figures_[2] : 1)) {}

  HWY_INLINE V product(int64_t i) const {
    const V some = Axes::kHas[0] ? of_row_ * at(0, i) : of_row_;
    return Axes::kHas[1] ? some * at(1, i) : some;
  }
  HWY_INLINE V least(int64_t i) const {
    const V some = Axes::kHas[0] ? smaller(of_row_, at(0, i)) : of_row_;
    return Axes::kHas[1] || figures_[1] != nullptr ? smaller(some, at(1, i)) : some;
  }

 private:
  HWY_INLINE V at(int axis, int64_t i) const { return load(figures_[axis], i); }

  cpu::ByLine<const float> figures_;
  V of_row_;
};

}  // namespace tolera::HWY_NAMESPACE::rows
