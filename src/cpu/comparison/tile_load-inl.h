// Brings the sides of a tile into scaled floats. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

template <class T, class Visit>
HWY_INLINE auto with_stored(const cpu::TileSides<T>& sides, const Visit& visit) {
  if (sides.dtype == DType::kBF16) return visit(BF16());
  if (sides.dtype == DType::kF16) return visit(F16());
  return sides.dtype == DType::kF32 ? visit(float{}) : visit(T{});
}

template <class T, class Stored>
cpu::TileRange range_of(const cpu::TileSides<T> sides, int64_t size) {
  constexpr int kChains = std::min<int>(cpu::kTileGranule / kLanes<T>, 2);
  const Vec<T> zero = splat<T>(0), none = splat<T>(INFINITY);
  const void* const reference = sides.reference != nullptr ? sides.reference : sides.actual;
  Vec<T> peak[] = {zero, zero}, least[] = {none, none}, nan_unless_finite[] = {zero, zero};
  for (int64_t start = 0; start < size; start += kChains * kLanes<T>) {
#pragma GCC unroll 2
    for (int k = 0; k < kChains; ++k) {
      const int64_t i = start + k * kLanes<T>;
      const Vec<T> truth = hn::Abs(load(sides.truth, i));
      peak[k] = hn::Max(peak[k], truth);
      least[k] = hn::Min(least[k], hn::IfThenElse(truth == zero, none, truth));
      const Vec<T> sum = truth + ln::Load<T, Stored>(sides.actual, i) + ln::Load<T, Stored>(reference, i);
      nan_unless_finite[k] = hn::MulAdd(sum, zero, nan_unless_finite[k]);
    }
  }
  return {largest(hn::Max(peak[0], peak[1])), -largest(hn::Neg(hn::Min(least[0], least[1]))),
          total(nan_unless_finite[0] + nan_unless_finite[1]) == 0};
}

template <class T>
cpu::TileRange range(const cpu::TileSides<T>& sides, int64_t size) {
  return with_stored(sides, [&]<class Stored>(Stored) HWY_ATTR { return range_of<T, Stored>(sides, size); });
}

// One vector of floats, from as many vectors of T as that takes. All that can be done later is done in floats.
template <class T, class Lanes>
HWY_INLINE HWY_FLATTEN V narrowed(int64_t i, const Lanes& lanes_at) {
  if constexpr (std::is_same_v<T, float>) {
    return lanes_at(i);
  } else {
    const hn::Rebind<float, Tag<T>> half;
#if HWY_TARGET == HWY_SCALAR
    return hn::DemoteTo(half, lanes_at(i));
#else
    return hn::Combine(Tag<float>(), hn::DemoteTo(half, lanes_at(i + kLanes<T>)), hn::DemoteTo(half, lanes_at(i)));
#endif
  }
}

inline bool narrow(const double* values, float* out, int64_t size) {
  const Vec<double> least = splat(std::numeric_limits<float>::min()), most = splat(std::numeric_limits<float>::max());
  auto all_fit = least < most;
  for (int64_t i = 0; i < size; i += kStep) {
    for (int64_t k = i; k < i + kStep; k += kLanes<double>) {
      const Vec<double> value = hn::Abs(load(values, k));
      all_fit = hn::And(all_fit, hn::Or(hn::And(value > least, value < most), value == splat(0)));
    }
    store(narrowed<double>(i, [values](int64_t k) HWY_ATTR { return load(values, k); }), out, i);
  }
  return hn::AllTrue(Tag<double>(), all_fit);
}

template <class T, class Stored>
class ScaledSides {
 public:
  HWY_INLINE ScaledSides(const cpu::TileSides<T>& sides, const cpu::TileFormat& format)
      : sides_(sides),
        scale_(splat<T>(format.scale)),
        least_binade_(splat<T>(format.least_binade())),
        to_rounder_(splat<T>(format.epsilon > kOwnEpsilon ? format.epsilon * 1.5 / kOwnEpsilon : 0)) {}

  HWY_INLINE V truth(int64_t at) const {
    return narrowed<T>(at, [this](int64_t i) HWY_ATTR { return load(sides_.truth, i) * scale_; });
  }
  HWY_INLINE V error(int64_t at) const { return error_of(sides_.actual, at); }
  HWY_INLINE V reference_error(int64_t at) const { return error_of(sides_.reference, at); }
  // Adding a number whose last place is one step rounds to steps.
  HWY_INLINE V rounding_error(int64_t at) const {
    return narrowed<T>(at, [this](int64_t i) HWY_ATTR {
      const Vec<T> truth = load(sides_.truth, i) * scale_;
      const Vec<T> rounder = hn::Max(hn::And(truth, splat<T>(INFINITY)), least_binade_) * to_rounder_;
      return ((truth + rounder) - rounder) - truth;
    });
  }

 private:
  static constexpr double kOwnEpsilon = std::numeric_limits<T>::epsilon();

  HWY_INLINE V error_of(const void* side, int64_t at) const {
    const auto scaled = [&](int64_t i) HWY_ATTR {
      return hn::MulSub(ln::Load<T, Stored>(side, i), scale_, load(sides_.truth, i) * scale_);
    };
    return within(narrowed<T>(at, scaled), constant(cpu::kLargestTileError));
  }

  cpu::TileSides<T> sides_;
  Vec<T> scale_, least_binade_, to_rounder_;
};

template <class T, class Stored, class Axes, bool kHasReference>
HWY_NOINLINE cpu::TileSums load_rows(const cpu::TileShape& shape, const cpu::TileSides<T>& sides,
                                     const cpu::TileFormat& format, const cpu::TileArrays out,
                                     const cpu::ByLine<float> all_sizes, const cpu::ByLine<float> all_levels) {
  const ScaledSides<T, Stored> in(sides, format);
  const int64_t pitch = shape.pitch;
  const V per_binade = constant(format.per_binade()), least = constant(format.least_binade());
  V roundings = constant(0), references = roundings, products = roundings, worst = roundings;
  for (Row row(shape); row.exists(); row.advance()) {
    RowSums<Axes> sizes(all_sizes, row), levels(all_levels, row);
    for (int64_t begin = 0; begin < pitch; begin += kFetchedAtOnce) {
      const int64_t end = std::min(begin + kFetchedAtOnce, pitch);
      fetch(out.next_truth, row, begin, end);
      for (int64_t i = begin; i < end; i += kStep) {
        const int64_t at = row.offset + i;
        const V truth = in.truth(at), error = in.error(at);
        const V reference = kHasReference ? in.reference_error(at) : in.rounding_error(at);
        const V rounding = larger(hn::And(truth, constant(INFINITY)), least) * per_binade;
        const V own = larger(hn::Abs(reference), rounding);
        store(truth, out.truth, at);
        store(error, out.error, at);
        store(reference, out.reference_error, at);
        store(own, out.own, at);
        sizes.add(truth * truth, i);
        levels.add(own * own, i);
        roundings = hn::MulAdd(rounding, rounding, roundings);
        references = hn::MulAdd(reference, reference, references);
        if constexpr (kHasReference) {
          products = hn::MulAdd(reference, truth, products);
          worst = larger(worst, hn::Abs(reference));
        }
      }
    }
    sizes.finish();
    levels.finish();
  }
  return {std::reduce(all_sizes[2], all_sizes[2] + shape.rows(), 0.0), total(roundings), total(references),
          total(products), largest(worst)};
}

template <class T>
cpu::TileSums load_tile(const cpu::TileShape& shape, const cpu::TileSides<T>& sides, const cpu::TileFormat& format,
                        const cpu::TileArrays& out, const cpu::ByLine<float>& sizes, const cpu::ByLine<float>& levels) {
  return with_line_axes(sizes, [&]<class Axes>(Axes) HWY_ATTR {
    return with_stored(sides, [&]<class Stored>(Stored) HWY_ATTR {
      const auto loop =
          sides.reference != nullptr ? load_rows<T, Stored, Axes, true> : load_rows<T, Stored, Axes, false>;
      return loop(shape, sides, format, out, sizes, levels);
    });
  });
}

template <class T, class Stored>
void load_groups_of(const cpu::TileSides<T>& sides, const cpu::TileFormat& format, const cpu::TileArrays out,
                    const cpu::TileGroups groups) {
  const ScaledSides<T, Stored> in(sides, format);
  const int64_t count = groups.count, size = groups.size;
  for (int64_t first = 0; first < count; first += cpu::kTileBatch) {
    Batch errors, squares, products, lowest, highest;
#pragma GCC unroll 4
    for (int k = 0; k < cpu::kTileBatch; ++k) {
      errors[k] = squares[k] = products[k] = lowest[k] = highest[k] = constant(0);
      for (int64_t i = (first + k) * size; i < std::min(first + k + 1, count) * size; i += kStep) {
        const V truth = in.truth(i), error = in.error(i);
        store(truth, out.truth, i);
        store(error, out.error, i);
        errors[k] = hn::MulAdd(error, error, errors[k]);
        squares[k] = hn::MulAdd(truth, truth, squares[k]);
        products[k] = hn::MulAdd(error, truth, products[k]);
        lowest[k] = hn::Min(lowest[k], truth);
        highest[k] = hn::Max(highest[k], truth);
      }
    }
    store_folded(errors, groups.errors + first);
    store_folded(squares, groups.truth + first);
    store_folded(products, groups.products + first);
    store_folded<Fold::kLeast>(lowest, groups.lowest + first);
    store_folded<Fold::kLargest>(highest, groups.highest + first);
  }
}

template <class T>
void load_groups(const cpu::TileSides<T>& sides, const cpu::TileFormat& format, const cpu::TileArrays& out,
                 const cpu::TileGroups& groups) {
  with_stored(sides, [&]<class Stored>(Stored) HWY_ATTR { load_groups_of<T, Stored>(sides, format, out, groups); });
}

}  // namespace tolera::HWY_NAMESPACE::rows
