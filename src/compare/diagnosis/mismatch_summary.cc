#include <algorithm>
#include <cstring>
#include <mutex>

#include "compare/diagnosis/map_builder.h"
#include "compare/diagnosis/sampled_failure.h"
#include "compare/verdict/figures.h"
#include "core/layout.h"
#include "core/number.h"
#include "cpu/comparison/pair_block.h"
#include "ops/logic.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kHistogramSamples = 65536;
constexpr size_t kWorstCount = 5;

// Counts gaps by the exponent field of a double, whose first value also takes the subnormals.
struct GapCounts {
  int64_t zeros = 0;
  std::vector<int64_t> by_exponent = std::vector<int64_t>(2047);

  void add(double gap) {
    if (std::isfinite(gap) && !std::signbit(gap)) ++(gap == 0 ? zeros : by_exponent[bit_cast<uint64_t>(gap) >> 52]);
  }

  void merge(const GapCounts& other) {
    zeros += other.zeros;
    std::transform(by_exponent.begin(), by_exponent.end(), other.by_exponent.begin(), by_exponent.begin(), std::plus());
  }

  Histogram histogram(bool sampled) const {
    const auto is_used = [](int64_t count) { return count > 0; };
    const auto begin = std::find_if(by_exponent.begin(), by_exponent.end(), is_used);
    if (begin == by_exponent.end()) return {.zeros = zeros, .sampled = sampled};
    const auto end = std::find_if(by_exponent.rbegin(), by_exponent.rend(), is_used).base();
    return {zeros, static_cast<int>(begin - by_exponent.begin()) - 1023, {begin, end}, sampled};
  }
};

// One thread's findings. They merge in any order with the same result.
class Summariser {
 public:
  explicit Summariser(const Failure& failure)
      : shape_(failure.shape()),
        position_strides_(dense_strides(shape_)),
        sample_step_(ceil_div(element_count(shape_), kHistogramSamples) | 1),
        wrong_value_(failure.report.first.front().actual),
        against_wrong_value_(failure.actual.layout().dtype, failure.actual.layout().dtype, {.equal_nan = true}),
        spread_(failure.report.first.front().index),
        map_(shape_) {}

  void add(const Box& tile, cpu::PairBlock& block, uint8_t* close) {
    const int64_t count = block.size();
    const auto [gaps, largest] = block.gaps(close);
    // Where the samples start varies from tile to tile, so that they favour no column.
    const int64_t start = offset_of(tile.origin, position_strides_);
    for (int64_t i = (sample_step_ - start % sample_step_) % sample_step_; i < count; i += sample_step_)
      gap_counts_.add(gaps[i]);

    if (cpu::pair_kernels().count_ones(close, count) == count) return map_.add(tile, gaps, nullptr);
    if (is_among_worst(largest, start)) note_worst(tile, block, gaps, close);
    one_wrong_value_ = one_wrong_value_ && has_only_wrong_value(block, close);
    map_.add(tile, gaps, close);
    spread_.add(tile, close);
  }

  void merge(const Summariser& other) {
    for (const tally::Record& record : other.worst_) keep_if_worst(record);
    one_wrong_value_ &= other.one_wrong_value_;
    gap_counts_.merge(other.gap_counts_);
    spread_.merge(other.spread_);
    map_.merge(other.map_);
  }

  MismatchSummary summary() const {
    Diagnosis diagnosis{.map = map_.map(), .histogram = gap_counts_.histogram(sample_step_ > 1)};
    for (const tally::Record& record : worst_) diagnosis.worst.push_back(element_of(record.at, shape_));
    return {spread_.axes(), one_wrong_value_, std::move(diagnosis)};
  }

 private:
  bool is_among_worst(double gap, int64_t position) const {
    return worst_.size() < kWorstCount || worst_.back().is_beaten_by(gap, position);
  }

  void note_worst(const Box& tile, cpu::PairBlock& block, const double* gaps, const uint8_t* close) {
    const int64_t start = offset_of(tile.origin, position_strides_);
    double bar = -1;
    const uint8_t* const end = close + block.size();
    for (const uint8_t* at = close; at != end; ++at) {
      // Most tiles have few mismatches.
      if (*at != 0 && (at = static_cast<const uint8_t*>(std::memchr(at, 0, end - at))) == nullptr) return;
      const int64_t i = at - close;
      if (gaps[i] <= bar) continue;
      const int64_t position = start + offset_of(unravel(i, tile.extent), position_strides_);
      if (is_among_worst(gaps[i], position)) {
        keep_if_worst({gaps[i], {position, block.actual().at(i), block.expected().at(i)}});
      } else {
        bar = gaps[i];
      }
    }
  }

  void keep_if_worst(const tally::Record& record) {
    const auto beaten = [&](const tally::Record& own) { return own.is_beaten_by(record.value, record.at.position); };
    worst_.insert(std::find_if(worst_.begin(), worst_.end(), beaten), record);
    if (worst_.size() > kWorstCount) worst_.pop_back();
  }

  bool has_only_wrong_value(cpu::PairBlock& block, const uint8_t* close) {
    const int64_t count = block.size();
    const int size = size_of(block.actual().dtype());
    while (std::ssize(wrong_values_) < count * size) {
      wrong_values_.resize(wrong_values_.size() + size);
      store_number(wrong_value_, block.actual().dtype(), &wrong_values_.end()[-size]);
    }
    against_wrong_value_.reset(block.actual().stored(), wrong_values_.data(), count);
    uint8_t* const explained = against_wrong_value_.mark_close();
    const void* const either[] = {explained, close};
    cpu::find_kernel(ops::kLogicalOr, {DType::kBool, DType::kBool}).run_map(either, explained, count, {});
    return cpu::pair_kernels().count_ones(explained, count) == count;
  }

  Dims shape_;
  Dims position_strides_;
  int64_t sample_step_;
  Number wrong_value_;
  std::vector<std::byte> wrong_values_;
  cpu::PairBlock against_wrong_value_;

  std::vector<tally::Record> worst_;
  bool one_wrong_value_ = true;
  GapCounts gap_counts_;
  Spread spread_;
  MapBuilder map_;
};

}  // namespace

MismatchSummary summarise_mismatches(const Failure& failure) {
  std::mutex mutex;
  Summariser total(failure);
  const auto work = [&](Scan::Cursor& cursor) {
    Summariser own(failure);
    all_marked_tiles(failure, cursor, [&](const Box& tile, cpu::PairBlock& block, uint8_t* close) {
      own.add(tile, block, close);
      return true;
    });
    const std::lock_guard lock(mutex);
    total.merge(own);
  };
  scan_of(failure).share(work, failure.progress);
  return total.summary();
}

}  // namespace tolera::diagnosis
