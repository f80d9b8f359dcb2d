#include "cpu/comparison/tallier.h"

#include <algorithm>
#include <utility>

#include "core/layout.h"
#include "ops/exact_measures.h"

namespace tolera::cpu {
namespace {

constexpr int64_t kTileElements = 65536;

constexpr int64_t kMostBlocksBetweenStrips = 128;

// Finding the bars of an 8-bit dtype takes about as long as this many closer looks.
constexpr int64_t kLooksBeforeByteBars = 8;

}  // namespace

Tallier::Tallier(DType actual, DType expected, const Dims& shape, const Criterion& criterion, tally::Detail detail,
                 bool counts_net_steps)
    : position_strides_(dense_strides(shape)),
      grid_(coarser_float(actual, expected)),
      stops_at_mismatch_(detail == tally::Detail::kVerdict),
      counts_net_steps_(counts_net_steps && actual == expected && size_of(actual) == 2 && kFloats.contains(actual)),
      // Only then do the sides differ by a step just when they differ.
      detail_(actual == expected && criterion.kind == Criterion::Kind::kTolerance ? detail : tally::Detail::kFigures),
      equal_run_(actual == expected ? survey_kernels().equal_run(actual) : nullptr),
      surveyor_(actual, expected, criterion.rtol, detail_),
      block_(actual, expected, criterion) {}

void Tallier::add(const View& actual, const View& expected, const Dims& origin) {
  for_each_tile(actual, expected, kTileElements, [&](const Box& tile, const void* a, const void* e) {
    tile_extent_ = tile.extent;
    tile_is_dense_ = is_dense(tile.extent, position_strides_);
    tile_position_ = offset_of(origin, position_strides_) + offset_of(tile.origin, position_strides_);
    bars_are_stale_ = true;
    add_tile(a, e, element_count(tile.extent));
  });
}

tally::Tally Tallier::take() {
  tally::Tally taken = std::exchange(tally_, {});
  tally::for_each_maximum([](auto& kept, const auto& found) { kept = found; }, tally_, taken);
  // The last digits of the sums depend on which loops ran, and so must not depend on earlier chunks.
  surveyor_.forget_blocks();
  if (!stops_at_mismatch_) {
    blocks_before_strip_ = 0;
    blocks_between_strips_ = kBlocksPerStrip;
  }
  return taken;
}

void Tallier::add_tile(const void* actual, const void* expected, int64_t count) {
  for (int64_t start = 0; start < count;) {
    if (stops_at_mismatch_ && tally_.mismatches > 0) return;
    // The last few elements make a block of their own, so that all others can be read where they lie.
    const int64_t whole = (count - start) & -kMaxGranule;
    if (equal_run_ != nullptr && blocks_before_strip_ <= 0 && whole > 0 && !surveyor_.expects_nonfinite()) {
      move_to(actual, expected, start, whole);
      const EqualRun run = equal_run_(block_.actual().stored(), block_.expected().stored(), whole);
      if (run.length > 0) add_equal_run(run);
      start += run.length;
      // Where differences are rare, most strips are read in vain.
      blocks_between_strips_ =
          run.length == whole ? kBlocksPerStrip : std::min(2 * blocks_between_strips_, kMostBlocksBetweenStrips);
      blocks_before_strip_ = run.length == whole ? 0 : blocks_between_strips_;
    } else {
      move_to(actual, expected, start, whole > 0 ? std::min(whole, block_size_) : count - start);
      add_block();
      --blocks_before_strip_;
      start += block_.size();
    }
  }
}

void Tallier::move_to(const void* actual, const void* expected, int64_t start, int64_t size) {
  block_.reset(static_cast<const std::byte*>(actual) + start * size_of(block_.actual().dtype()),
               static_cast<const std::byte*>(expected) + start * size_of(block_.expected().dtype()), size);
  block_start_ = start;
  block_position_ = position_of(0);
}

void Tallier::add_equal_run(const EqualRun& run) {
  tally_.elements += run.length;
  // The terms of the run are those of one pair, as large as all of it.
  const long double norm = std::sqrt(static_cast<long double>(run.squares));
  tally::add_terms<tally::Unfused>(tally_, norm, norm, 0.0L, norm);
  tally_.max_expected = std::max<long double>(tally_.max_expected, run.largest);
  offer(tally_.max_gap, 0, 0);
  if (run.largest == 0 || bar_for(tally_.max_ratio) >= 0) return;
  int64_t first_nonzero = 0;
  while (exact_size(block_.expected().exact_at(first_nonzero)) == 0) ++first_nonzero;
  offer(tally_.max_ratio, 0, first_nonzero);
}

void Tallier::add_block() {
  tally_.elements += block_.size();
  if (bars_are_stale_) set_bars();
  if (const std::optional<Survey> found = surveyor_.survey(block_, bars_.steps)) {
    add_survey(*found);
  } else {
    add_one_by_one();
  }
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
  bars_.steps = std::max(bars_.steps, survey.max_steps);
  if (counts_net_steps_) add_net_steps(survey);

  if (detail_ == tally::Detail::kFigures) {
    update_records(survey);
  } else if (survey.nonfinite < block_.size()) {
    tally_.max_gap.value = std::max<long double>(tally_.max_gap.value, survey.gap_bound);
    tally_.max_excess = std::max<long double>(tally_.max_excess, survey.excess_bound);
    if (survey.gap_bound > 0) tally_.max_steps = 1;
  }
  if (!rules_out_finite_mismatch(survey) || (nonfinite_mismatches > 0 && tally_.wants_mismatch_at(block_position_))) {
    add_mismatches();
  } else {
    tally_.mismatches += nonfinite_mismatches;
  }
}

// They matter only as long as each error is a step or two.
void Tallier::add_net_steps(const Survey& survey) {
  if (survey.gap_bound == 0 || bars_.steps > 2 || block_.size() < block_.padded_size()) return;
  const StepBalance found =
      survey_kernels().balance_steps(block_.actual().stored(), block_.expected().stored(), block_.size());
  tally_.nonzero_expected += found.nonzero_expected - survey.expected_inf - survey.expected_nan;
  tally_.net_steps += found.net_steps;
}

void Tallier::update_records(const Survey& survey) {
  const bool may_exceed_gap = survey.nonfinite < block_.size() && survey.gap_bound > bars_.gap;
  const bool may_exceed_excess = survey.excess_bound > bars_.excess;
  if (!may_exceed_gap && !survey.may_exceed_ratio && !may_exceed_excess) return;
  ++closer_looks_;
  bars_are_stale_ = true;
  if (is_complex(block_.actual().dtype())) return update_complex_records();
  const auto [loops, actual, expected] = block_.in_double_lanes();
  const int64_t count = block_.padded_size();
  if (may_exceed_gap) {
    const Largest gap = loops.largest_gap(actual, expected, count);
    offer(tally_.max_gap, gap.value, gap.index);
    if (!grid_) tally_.max_steps = std::max<long double>(tally_.max_steps, gap.value);
  }
  if (survey.may_exceed_ratio) {
    const Largest ratio = loops.largest_ratio(actual, expected, count, bar_for(tally_.max_ratio));
    offer(tally_.max_ratio, ratio.value, ratio.index);
  }
  if (may_exceed_excess) {
    const Largest excess = loops.largest_excess(actual, expected, count, block_.criterion().rtol);
    tally_.max_excess = std::max<long double>(tally_.max_excess, excess.value);
  }
}

// Doubles rule out nearly every element. The survey has shown that their squares neither overflow nor vanish.
void Tallier::update_complex_records() {
  const void* const actual = block_.actual().as(DType::kC128);
  const void* const expected = block_.expected().as(DType::kC128);
  const double rtol = block_.criterion().rtol;
  const auto modulus = [](double real, double imag) { return std::sqrt(real * real + imag * imag); };
  for (int64_t i = 0; i < block_.size(); ++i) {
    const auto a = load_element<C128>(actual, i);
    const auto e = load_element<C128>(expected, i);
    const double most_gap = modulus(a.real - e.real, a.imag - e.imag) * (1 + 0x1p-48);
    const double size = modulus(e.real, e.imag);
    const bool may_exceed_ratio = size > 0 && most_gap > bars_.ratio * size;
    if (most_gap <= bars_.gap && !may_exceed_ratio && most_gap - rtol * size <= bars_.excess) continue;
    const ops::Exact exact_a = ops::exact(a);
    const ops::Exact exact_e = ops::exact(e);
    offer_exactly(exact_a, exact_e, exact_gap(exact_a, exact_e), exact_size(exact_e), i);
    set_bars();
  }
}

bool Tallier::rules_out_finite_mismatch(const Survey& survey) {
  const Criterion& criterion = block_.criterion();
  if (survey.gap_bound == 0) return true;
  switch (criterion.kind) {
    case Criterion::Kind::kTolerance:
      return survey.excess_bound <= bars_.mismatch;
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
      tally_.nonfinite_mismatches += block_.same_or_right_overflow(a, e) ? 0 : 1;
      if (!a.is_finite()) ++(a.is_nan() ? tally_.actual_nan : tally_.actual_inf);
      if (!e.is_finite()) ++(e.is_nan() ? tally_.expected_nan : tally_.expected_inf);
      continue;
    }
    const long double gap = exact_gap(a, e);
    const long double size = exact_size(e);
    using Value = tally::ComplexOf<long double>;
    tally::add_terms<tally::Unfused>(tally_, Value{real_part(a), a.imag}, Value{real_part(e), e.imag}, gap, size);
    tally_.max_expected = std::max(tally_.max_expected, size);
    offer_exactly(a, e, gap, size, i);
  }
  add_mismatches();
}

void Tallier::offer_exactly(const ops::Exact& a, const ops::Exact& e, long double gap, long double size,
                            int64_t index) {
  bars_are_stale_ = true;
  offer(tally_.max_gap, gap, index);
  if (size != 0) offer(tally_.max_ratio, ops::exact_ratio(gap, size), index);
  if (gap == 0) return;
  tally_.max_steps = std::max(tally_.max_steps, exact_steps(a, e, grid_));
  tally_.max_excess = std::max(tally_.max_excess, exact_excess(a, e, block_.criterion().rtol));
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

// Records only grow, so stale bars cost time and nothing else. But a new tile may lie before a record.
void Tallier::set_bars() {
  const Criterion& criterion = block_.criterion();
  const DType dtype = block_.actual().dtype();
  if (!byte_bars_ && closer_looks_ >= kLooksBeforeByteBars && size_of(dtype) == 1 &&
      dtype == block_.expected().dtype()) {
    byte_bars_.emplace(dtype, criterion);
  }
  bars_ = {.gap = bar_for(tally_.max_gap),
           .ratio = bar_for(tally_.max_ratio),
           .excess = rounded_down<double>(tally_.max_excess),
           .mismatch = criterion.atol,
           .steps = static_cast<uint64_t>(std::min(tally_.max_steps, 0x1p63L))};
  if (byte_bars_) {
    if (!tie_wins(tally_.max_gap)) bars_.gap = byte_bars_->for_gap(bars_.gap);
    if (!tie_wins(tally_.max_ratio)) bars_.ratio = byte_bars_->for_ratio(bars_.ratio);
    bars_.excess = byte_bars_->for_excess(bars_.excess);
    bars_.mismatch = byte_bars_->for_mismatch();
  }
  // Within a dense tile, a record that lies ahead stays so.
  bars_are_stale_ = !tile_is_dense_ && (tie_wins(tally_.max_gap) || tie_wins(tally_.max_ratio));
  surveyor_.set_ratio_bar(bars_.ratio);
}

// Tiles do not come in row-major order.
bool Tallier::tie_wins(const tally::Record& record) const {
  return record.exists() && block_position_ < record.at.position;
}

double Tallier::bar_for(const tally::Record& record) const {
  const long double below = record.value * (1 - 0x1p-50L) - std::numeric_limits<double>::denorm_min();
  return rounded_down<double>(tie_wins(record) ? below : record.value);
}

void Tallier::offer(tally::Record& record, long double value, int64_t index) {
  if (value < 0 || value < record.value || (value == record.value && block_position_ > record.at.position)) return;
  if (record.is_beaten_by(value, position_of(index))) record = {value, sample_at(index)};
}

int64_t Tallier::position_of(int64_t index) const {
  if (tile_is_dense_) return tile_position_ + block_start_ + index;
  return tile_position_ + offset_of(unravel(block_start_ + index, tile_extent_), position_strides_);
}

tally::Sample Tallier::sample_at(int64_t index) {
  return {position_of(index), block_.actual().at(index), block_.expected().at(index)};
}

}  // namespace tolera::cpu
