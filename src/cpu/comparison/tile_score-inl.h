// Holds each error of a tile against its variance. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

// In noises. A truncating cast gives up to 3.5; a few larger errors are no bias.
inline constexpr double kMostBiasOfElement = 3;

// The rule for an element, wherever its variance comes from.
template <bool kHasBias>
class ScoreLanes {
 public:
  HWY_INLINE explicit ScoreLanes(double allowance)
      : allowance_(allowance), most_bias_(constant(kMostBiasOfElement * allowance)) {}

  // Returns the square of the score. `per_variance` has the allowance in it, and `own` has not.
  HWY_INLINE V add(V error, V truth, V own, V per_variance) {
    const V square = smaller(error * error * per_variance, constant(cpu::kLargestScore * cpu::kLargestScore));
    worst_ = larger(worst_, square);
    if constexpr (kHasBias) {
      const V weight = truth * per_variance, full_bias = own * hn::Abs(weight);
      bias_ = hn::MulAdd(within(error, own * most_bias_), weight, bias_);
      full_ = full_ + full_bias;
      full_squares_ = hn::MulAdd(full_bias, full_bias, full_squares_);
    }
    return square;
  }

  HWY_INLINE cpu::ScoreSums sums(double variance) const {
    return {largest(worst_), variance * allowance_ * allowance_, total(bias_), total(full_) * allowance_,
            total(full_squares_) * allowance_ * allowance_};
  }

 private:
  double allowance_;
  V most_bias_;
  V worst_ = constant(0), bias_ = worst_, full_ = worst_, full_squares_ = worst_;
};

template <class Axes, bool kHasBias>
cpu::ScoreSums score_rows(const cpu::TileShape& shape, const cpu::TileArrays tile, const cpu::TileVariance expected,
                          const cpu::ScoreLines out) {
  const int64_t pitch = shape.pitch;
  const V per_allowance = constant(1 / (expected.allowance * expected.allowance)), share = constant(expected.share);
  ScoreLanes<kHasBias> lanes(expected.allowance);
  V variances = constant(0);
  for (Row row(shape); row.exists(); row.advance()) {
    const RowFigures<Axes> factors(expected.factors, row), caps(expected.caps, row);
    RowSums<Axes> squares(out.squares, row), reference_biases(out.reference_bias, row);
    for (int64_t begin = 0; begin < pitch; begin += kFetchedAtOnce) {
      const int64_t end = std::min(begin + kFetchedAtOnce, pitch);
      fetch(tile.next_actual, row, begin, end);
      fetch(tile.next_reference, row, begin, end);
      for (int64_t i = begin; i < end; i += kStep) {
        const V truth = load(tile.truth + row.offset, i), own = load(tile.own + row.offset, i);
        V variance = own * own;
        if (expected.factors[2] != nullptr)
          variance = larger(larger(variance, smaller(factors.product(i), caps.least(i))), truth * truth * share);
        variances = variances + variance;
        const V inverse = per_allowance / variance;
        const V square = lanes.add(load(tile.error + row.offset, i), truth, own, inverse);
        if (kHasBias && tile.reference_error != nullptr)
          reference_biases.add_product(load(tile.reference_error + row.offset, i), truth * inverse, i);
        store(square, tile.squares + row.offset, i);
        squares.add(square, i);
      }
    }
    squares.finish();
    if constexpr (kHasBias) reference_biases.finish();
  }
  return lanes.sums(total(variances));
}

inline cpu::ScoreSums score(const cpu::TileShape& shape, const cpu::TileArrays& tile, const cpu::TileVariance& expected,
                            const cpu::ScoreLines& out) {
  return with_line_axes(out.squares, [&]<class Axes>(Axes) HWY_ATTR {
    const auto loop = out.reference_bias[2] != nullptr ? score_rows<Axes, true> : score_rows<Axes, false>;
    return loop(shape, tile, expected, out);
  });
}

inline cpu::ScoreSums score_groups(const cpu::TileShape& shape, const cpu::TileArrays& arrays,
                                   const cpu::TileGroups& groups, float* squares_of_rows) {
  const cpu::TileArrays tile = arrays;
  const int64_t pitch = shape.pitch, size = groups.size;
  const float* noise = groups.noise;
  ScoreLanes<true> lanes(1);
  V variances = constant(0);
  for (Row row(shape); row.exists(); row.advance()) {
    RowSums<Axes<false, false>> squares({nullptr, nullptr, squares_of_rows}, row);
    for (int64_t begin = row.offset; begin < row.offset + pitch; begin += size, ++noise) {
      const V own = hn::Set(Tag<float>(), *noise), per_variance = constant(1) / (own * own);
      variances = hn::MulAdd(own, own, variances);
      for (int64_t i = begin; i < begin + size; i += kStep) {
        const V square = lanes.add(load(tile.error, i), load(tile.truth, i), own, per_variance);
        store(square, tile.squares, i);
        squares.add(square, i);
      }
    }
    squares.finish();
  }
  return lanes.sums(total(variances) * static_cast<double>(size) / kStep);
}

}  // namespace tolera::HWY_NAMESPACE::rows
