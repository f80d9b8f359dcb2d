// Brings the sides of a tile into scaled floats. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

template <class T, class Visit>
HWY_INLINE auto with_stored(const cpu::TileSides<T>& sides, const Visit& visit) {
  if (sides.dtype == DType::kBF16) return visit(BF16());
  if (sides.dtype == DType::kF16) return visit(F16());
  return sides.dtype == DType::kF32 ? visit(float{}) : visit(T{});
}

// Magnitudes are in the order of their bits, so floats are read as integers of their size.
template <class Word, int kWords>
cpu::TileRange range_of_words(const cpu::TileShape shape, const cpu::StoredRows rows, void* copy) {
  const hn::CappedTag<Word, kWords> tag;
  constexpr int64_t kWordStep = hn::MaxLanes(tag);
  constexpr Word kMagnitude = std::numeric_limits<Word>::max();
  auto peak = hn::Zero(tag), below_least = hn::Set(tag, kMagnitude);
  Word* to = static_cast<Word*>(copy);
  for (int64_t i = 0; i < shape.extent[0]; ++i) {
    for (int64_t j = 0; j < shape.extent[1]; ++j) {
      const Word* const row = static_cast<const Word*>(rows.data) + i * rows.strides[0] + j * rows.strides[1];
      for (int64_t k = 0; k < shape.pitch; k += kWordStep) {
        const auto words = hn::LoadU(tag, row + k), sizes = hn::And(words, hn::Set(tag, kMagnitude));
        peak = hn::Max(peak, sizes);
        // Zero wraps around.
        below_least = hn::Min(below_least, hn::And(sizes - hn::Set(tag, 1), hn::Set(tag, kMagnitude)));
        if (to != nullptr) hn::StoreU(words, tag, std::exchange(to, to + kWordStep));
      }
    }
  }
  const Word most = hn::GetLane(hn::MaxOfLanes(tag, peak));
  if (most == 0) return {0, INFINITY, true};
  const Word least = hn::GetLane(hn::MinOfLanes(tag, below_least)) + 1;
  const double largest = to_double(load_number(rows.dtype, &most));
  return {largest, to_double(load_number(rows.dtype, &least)), std::isfinite(largest)};
}

inline cpu::TileRange range(const cpu::TileShape& shape, const cpu::StoredRows& rows, void* copy) {
  constexpr int kWords = cpu::kTileGranule;
  if (size_of(rows.dtype) == 8) return range_of_words<int64_t, kWords>(shape, rows, copy);
  if (size_of(rows.dtype) == 4) return range_of_words<int32_t, kWords>(shape, rows, copy);
  return shape.pitch % (2 * kWords) == 0 ? range_of_words<int16_t, 2 * kWords>(shape, rows, copy)
                                         : range_of_words<int16_t, kWords>(shape, rows, copy);
}

// One vector of floats, from as many vectors of doubles as that takes.
template <class Lanes>
HWY_INLINE V narrowed(int64_t i, const Lanes& lanes_at) {
  const hn::Rebind<float, Tag<double>> half;
#if HWY_TARGET == HWY_SCALAR
  return hn::DemoteTo(half, lanes_at(i));
#else
  return hn::Combine(Tag<float>(), hn::DemoteTo(half, lanes_at(i + kLanes<double>)), hn::DemoteTo(half, lanes_at(i)));
#endif
}

// Unless a run is in f64 too, a truth in f64 is split into a float and a rest, and all else is done in floats.
template <class T, class Stored>
class ScaledSides {
 public:
  struct Truth {
    int64_t at;
    V value;
    V rest;
  };

  HWY_INLINE ScaledSides(const cpu::TileSides<T>& sides, const cpu::TileFormat& format)
      : sides_(sides),
        wide_scale_(splat<T>(format.scale)),
        scale_(splat<Lane>(format.scale)),
        least_binade_(splat<Lane>(format.least_binade())),
        to_rounder_(splat<Lane>(format.epsilon > kOwnEpsilon ? format.epsilon * 1.5 / kOwnEpsilon : 0)) {}

  HWY_INLINE Truth truth(int64_t at) const {
    if constexpr (std::is_same_v<T, float>) {
      return {at, scaled_truth(at), constant(0)};
    } else {
      const auto rest = [this](int64_t i) HWY_ATTR {
        return scaled_truth(i) - hn::PromoteTo(Tag<T>(), hn::DemoteTo(hn::Rebind<float, Tag<T>>(), scaled_truth(i)));
      };
      return {at, narrowed(at, [this](int64_t i) HWY_ATTR { return scaled_truth(i); }), narrowed(at, rest)};
    }
  }
  HWY_INLINE V error(const Truth& truth) const { return error_of(sides_.actual, truth); }
  HWY_INLINE V reference_error(const Truth& truth) const { return error_of(sides_.reference, truth); }
  // Adding a number whose last place is one step rounds to steps.
  HWY_INLINE V rounding_error(const Truth& truth) const {
    return in_lanes(truth, [this](Vec<Lane> value, int64_t /*i*/) HWY_ATTR {
      const Vec<Lane> binade = hn::Max(hn::And(value, splat<Lane>(INFINITY)), least_binade_);
      return hn::NegMulAdd(binade, to_rounder_, hn::MulAdd(binade, to_rounder_, value)) - value;
    });
  }

 private:
  using Lane = std::conditional_t<std::is_same_v<Stored, double>, double, float>;
  static constexpr double kOwnEpsilon = std::numeric_limits<Lane>::epsilon();

  HWY_INLINE Vec<T> scaled_truth(int64_t i) const { return load(sides_.truth, i) * wide_scale_; }

  // `less_truth(truth, i)` gives some value less the truth.
  template <class LessTruth>
  HWY_INLINE V in_lanes(const Truth& truth, const LessTruth& less_truth) const {
    if constexpr (std::is_same_v<Lane, double>) {
      return narrowed(truth.at, [&](int64_t i) HWY_ATTR { return less_truth(scaled_truth(i), i); });
    } else {
      const V difference = less_truth(truth.value, truth.at);
      return std::is_same_v<T, float> ? difference : difference - truth.rest;
    }
  }

  HWY_INLINE V error_of(const void* side, const Truth& truth) const {
    const auto less_truth = [&](Vec<Lane> value, int64_t i)
                                HWY_ATTR { return hn::MulSub(ln::Load<Lane, Stored>(side, i), scale_, value); };
    return within(in_lanes(truth, less_truth), constant(cpu::kLargestTileError));
  }

  cpu::TileSides<T> sides_;
  Vec<T> wide_scale_;
  Vec<Lane> scale_, least_binade_, to_rounder_;
};

template <class T, class Stored, class Axes, bool kHasReference>
HWY_NOINLINE HWY_FLATTEN cpu::TileSums load_rows(const cpu::TileShape& shape, const cpu::TileSides<T>& sides,
                                                 const cpu::TileFormat& format, const cpu::TileArrays out,
                                                 const cpu::ByLine<float> all_sizes,
                                                 const cpu::ByLine<float> all_levels) {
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
        const auto split = in.truth(at);
        const V truth = split.value, error = in.error(split);
        const V reference = kHasReference ? in.reference_error(split) : in.rounding_error(split);
        const V rounding = hn::Max(hn::And(truth, constant(INFINITY)), least) * per_binade;
        const V own = larger(hn::Abs(reference), rounding);
        store(truth, out.truth, at);
        store(error, out.error, at);
        store(own, out.own, at);
        if (kHasReference || out.reference_error != nullptr) store(reference, out.reference_error, at);
        sizes.add_product(truth, truth, i);
        levels.add_product(own, own, i);
        if constexpr (kHasReference) {
          roundings = hn::MulAdd(rounding, rounding, roundings);
          references = hn::MulAdd(reference, reference, references);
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
HWY_FLATTEN void load_groups_of(const cpu::TileSides<T>& sides, const cpu::TileFormat& format,
                                const cpu::TileArrays out, const cpu::TileGroups groups) {
  const ScaledSides<T, Stored> in(sides, format);
  const int64_t count = groups.count, size = groups.size;
  for (int64_t first = 0; first < count; first += cpu::kTileBatch) {
    Batch errors, squares, products, lowest, highest;
#pragma GCC unroll 4
    for (int k = 0; k < cpu::kTileBatch; ++k) {
      errors[k] = squares[k] = products[k] = lowest[k] = highest[k] = constant(0);
      for (int64_t i = (first + k) * size; i < std::min(first + k + 1, count) * size; i += kStep) {
        const auto split = in.truth(i);
        const V truth = split.value, error = in.error(split);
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
