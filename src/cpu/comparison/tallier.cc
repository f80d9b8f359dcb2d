#include "cpu/comparison/tallier.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/layout.h"
#include "ops/exact_measures.h"

namespace tolera::cpu {
namespace {

constexpr int64_t kTileElements = 65536;

template <class Lane>
double rounded_down(long double value) {
  const auto nearest = static_cast<Lane>(std::min<long double>(value, std::numeric_limits<Lane>::max()));
  return nearest > value ? std::nextafter(nearest, Lane{-1}) : nearest;
}

// The squares bound every other sum.
bool has_finite_sums(const Survey& survey) {
  return std::isfinite(survey.gap_squares + survey.actual_squares + survey.expected_squares);
}

}  // namespace

Tallier::Tallier(DType actual, DType expected, const Dims& shape, const Criterion& criterion)
    : position_strides_(dense_strides(shape)),
      grid_(coarser_float(actual, expected)),
      direct_(kernels_.direct_surveyor(actual, expected)),
      block_(actual, expected, criterion) {}

void Tallier::add(const View& actual, const View& expected, const Dims& origin) {
  for_each_tile(actual, expected, kTileElements, [&](const Box& tile, const void* a, const void* e) {
    tile_extent_ = tile.extent;
    tile_position_ = offset_of(origin, position_strides_) + offset_of(tile.origin, position_strides_);
    const int64_t count = element_count(tile.extent);
    for (block_start_ = 0; block_start_ < count; block_start_ += block_.size()) {
      // The last few elements make a block of their own, so that all others can be read where they lie.
      const int64_t left = count - block_start_;
      const int64_t size = left < kMaxGranule ? left : std::min(left & -kMaxGranule, kernels_.block_size);
      block_.reset(static_cast<const std::byte*>(a) + block_start_ * size_of(actual.dtype),
                   static_cast<const std::byte*>(e) + block_start_ * size_of(expected.dtype), size);
      block_position_ = position_of(0);
      add_block();
    }
  });
}

tally::Tally Tallier::take() { return std::exchange(tally_, {}); }

void Tallier::add_block() {
  tally_.elements += block_.size();
  // Lanes would take an infinite rtol times 0 for NaN, and no finite one can stand in for it beside a tiny value.
  if (std::isinf(block_.criterion().rtol)) return add_one_by_one();
  std::optional<Survey> found;
  if (direct_ && block_.size() == block_.padded_size()) {
    found = survey<float>(*direct_, block_.actual().stored(), block_.expected().stored());
  }
  if (!found && block_.fits_doubles()) {
    found = survey<double>(kernels_.double_surveyor(grid_), block_.actual().doubles(), block_.expected().doubles());
  }
  found ? add_survey(*found) : add_one_by_one();
}

// None when a sum has overflowed in these lanes, or may have lost digits to underflow.
template <class Lane>
std::optional<Survey> Tallier::survey(const Surveyor& surveyor, const void* actual, const void* expected) {
  using Limits = std::numeric_limits<Lane>;
  const SurveyLimits limits{rounded_down<Lane>(bar_for(tally_.max_ratio)),
                            rounded_down<Lane>(block_.criterion().rtol * (1 - 8.0L * Limits::epsilon())), grid_};
  Survey found;
  if (!expects_nonfinite_) found = surveyor.if_all_finite(actual, expected, block_.padded_size(), limits);
  if (expects_nonfinite_ || !has_finite_sums(found)) {
    found = surveyor.for_any_values(actual, expected, block_.padded_size(), limits);
    expects_nonfinite_ = found.nonfinite > 0;
  }
  constexpr double kSmallestSum = Limits::min() * 0x1p30;
  const bool all_zero = found.gap_bound == 0 && found.max_expected == 0;
  const bool sound = has_finite_sums(found) && (found.gap_squares >= kSmallestSum || found.gap_bound == 0) &&
                     (found.expected_squares >= kSmallestSum || found.max_expected == 0) &&
                     (found.actual_squares >= kSmallestSum || all_zero || is_all_zero(block_.actual()));
  return sound ? std::optional(found) : std::nullopt;
}

bool Tallier::is_all_zero(BlockSide& side) const {
  const auto* const bytes = static_cast<const char*>(side.stored());
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, block_.size() * size_of(side.dtype()) - 1) == 0;
}

void Tallier::add_survey(const Survey& survey) {
  const Criterion& criterion = block_.criterion();
  int64_t nonfinite_mismatches = survey.nonfinite - survey.same_infinity - (criterion.equal_nan ? survey.both_nan : 0);
  // The survey cannot tell a cast that rightly overflows from a mismatch.
  if (nonfinite_mismatches > 0 && criterion.kind == Criterion::Kind::kRounded) {
    nonfinite_mismatches = block_.count_nonfinite_mismatches();
  }
  tally::merge_totals(tally_, survey);
  tally_.nonfinite_mismatches += nonfinite_mismatches;

  update_records(survey);
  if (!rules_out_finite_mismatch(survey) || (nonfinite_mismatches > 0 && tally_.wants_mismatch_at(block_position_))) {
    add_mismatches();
  } else {
    tally_.mismatches += nonfinite_mismatches;
  }
}

void Tallier::update_records(const Survey& survey) {
  const bool may_exceed_gap = survey.nonfinite < block_.size() && survey.gap_bound > bar_for(tally_.max_gap);
  const bool may_exceed_excess = survey.excess_bound > tally_.max_excess;
  if (!may_exceed_gap && !survey.may_exceed_ratio && !may_exceed_excess) return;
  const auto [loops, actual, expected] = block_.in_double_lanes();
  const int64_t count = block_.padded_size();
  if (may_exceed_gap) {
    const Largest gap = loops.largest_gap(actual, expected, count);
    offer(tally_.max_gap, gap.value, gap.index);
    if (!grid_) tally_.max_steps = std::max<long double>(tally_.max_steps, gap.value);
  }
  if (survey.may_exceed_ratio) {
    const Largest ratio = loops.largest_ratio(actual, expected, count, rounded_down<double>(bar_for(tally_.max_ratio)));
    offer(tally_.max_ratio, ratio.value, ratio.index);
  }
  if (may_exceed_excess) {
    const Largest excess = loops.largest_excess(actual, expected, count, block_.criterion().rtol);
    tally_.max_excess = std::max<long double>(tally_.max_excess, excess.value);
  }
}

bool Tallier::rules_out_finite_mismatch(const Survey& survey) {
  const Criterion& criterion = block_.criterion();
  if (survey.gap_bound == 0) return true;
  switch (criterion.kind) {
    case Criterion::Kind::kTolerance:
      return survey.excess_bound <= criterion.atol;
    case Criterion::Kind::kUlp:
      return grid_ ? survey.max_steps <= criterion.max_ulp : survey.gap_bound <= static_cast<double>(criterion.max_ulp);
    default:
      return grid_ == block_.actual().dtype() && survey.max_steps == 0;
  }
}

void Tallier::add_one_by_one() {
  const auto actual = block_.actual().exact_values();
  const auto expected = block_.expected().exact_values();
  for (int64_t i = 0; i < block_.size(); ++i) {
    const ops::Exact& a = actual[i];
    const ops::Exact& e = expected[i];
    if (!a.is_finite() || !e.is_finite()) {
      ++tally_.nonfinite;
      tally_.nonfinite_mismatches += block_.nonfinite_pair_agrees(a, e) ? 0 : 1;
      if (!a.is_finite()) ++(a.is_nan() ? tally_.actual_nan : tally_.actual_inf);
      if (!e.is_finite()) ++(e.is_nan() ? tally_.expected_nan : tally_.expected_inf);
      continue;
    }
    const long double gap = exact_gap(a, e);
    const long double size = exact_size(e);
    using Value = tally::ComplexOf<long double>;
    tally::add_terms<tally::Unfused>(tally_, Value{real_part(a), a.imag}, Value{real_part(e), e.imag}, gap, size);
    tally_.max_expected = std::max(tally_.max_expected, size);
    offer(tally_.max_gap, gap, i);
    if (size != 0) offer(tally_.max_ratio, ops::exact_ratio(gap, size), i);
    if (gap == 0) continue;
    tally_.max_steps = std::max(tally_.max_steps, exact_steps(a, e, grid_));
    tally_.max_excess = std::max(tally_.max_excess, exact_excess(a, e, block_.criterion().rtol));
  }
  add_mismatches();
}

void Tallier::add_mismatches() {
  const int64_t count = block_.size() - block_.count_close();
  tally_.mismatches += count;
  if (count == 0 || !tally_.wants_mismatch_at(block_position_)) return;
  const uint8_t* const close = block_.mark_close();
  const uint8_t* const end = close + block_.size();
  for (const uint8_t* at = std::find(close, end, 0); at != end; at = std::find(at + 1, end, 0)) {
    const tally::Sample sample = sample_at(at - close);
    if (!tally_.wants_mismatch_at(sample.position)) return;
    tally_.note_mismatch(sample);
  }
}

// What the block must exceed to take the record. Tiles do not come in row-major order, so a tie may do.
long double Tallier::bar_for(const tally::Record& record) const {
  const bool tie_wins = record.exists() && block_position_ < record.at.position;
  return tie_wins ? record.value * (1 - 0x1p-50L) - std::numeric_limits<double>::denorm_min() : record.value;
}

void Tallier::offer(tally::Record& record, long double value, int64_t index) {
  if (value < 0 || value < record.value || (value == record.value && block_position_ > record.at.position)) return;
  if (record.is_beaten_by(value, position_of(index))) record = {value, sample_at(index)};
}

int64_t Tallier::position_of(int64_t index) const {
  return tile_position_ + offset_of(unravel(block_start_ + index, tile_extent_), position_strides_);
}

tally::Sample Tallier::sample_at(int64_t index) {
  return {position_of(index), block_.actual().at(index), block_.expected().at(index)};
}

}  // namespace tolera::cpu
