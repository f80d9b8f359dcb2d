// The report's pass on the CPU.
//
// Each block is surveyed once, unless the sides hold the same bytes there and even that is not needed. Only a block
// whose bounds could beat a record, or hide a mismatch, is looked at again, and then from the cache. So the figures are
// those of exact arithmetic at about the cost of reading memory. See Note [Bounds of the survey].
#pragma once

#include "cpu/comparison/block_surveyor.h"
#include "cpu/comparison/byte_bars.h"
#include "tally/tally.h"

namespace tolera::cpu {

class Tallier {
 public:
  Tallier(DType actual, DType expected, const Dims& shape, const Criterion& criterion,
          tally::Detail detail = tally::Detail::kFigures, bool counts_net_steps = false);

  // Adds views of the box that starts at `origin`.
  void add(const View& actual, const View& expected, const Dims& origin);
  // All that was added since the last call. The maxima cover the earlier calls too, which spares many closer looks.
  tally::Tally take();

 private:
  // What a block must exceed to take a record, or to hold a mismatch.
  struct Bars {
    double gap;
    double ratio;
    double excess;
    double mismatch;
    uint64_t steps;
  };

  void add_tile(const void* actual, const void* expected, int64_t count);
  void move_to(const void* actual, const void* expected, int64_t start, int64_t size);
  void add_equal_run(const EqualRun& run);
  void add_block();
  void add_survey(const Survey& survey);
  void add_net_steps(const Survey& survey);
  void update_records(const Survey& survey);
  void update_complex_records();
  void add_one_by_one();
  void offer_exactly(const ops::Exact& a, const ops::Exact& e, long double gap, long double size, int64_t index);
  bool rules_out_finite_mismatch(const Survey& survey);
  void add_mismatches();
  void set_bars();
  bool tie_wins(const tally::Record& record) const;
  double bar_for(const tally::Record& record) const;
  void offer(tally::Record& record, long double value, int64_t index);
  int64_t position_of(int64_t index) const;
  tally::Sample sample_at(int64_t index);

  Dims position_strides_;
  Grid grid_;
  bool stops_at_mismatch_;
  bool counts_net_steps_;
  tally::Detail detail_;
  int64_t block_size_ = survey_kernels().block_size;
  EqualRunLoop equal_run_;
  int64_t blocks_before_strip_ = 0;
  int64_t blocks_between_strips_ = kBlocksPerStrip;
  BlockSurveyor surveyor_;
  PairBlock block_;
  tally::Tally tally_;

  Bars bars_{};
  bool bars_are_stale_ = true;
  int64_t closer_looks_ = 0;
  std::optional<ByteBars> byte_bars_;

  // Where the block lies.
  Dims tile_extent_;
  bool tile_is_dense_ = true;
  int64_t tile_position_ = 0;
  int64_t block_start_ = 0;
  int64_t block_position_ = 0;
};

}  // namespace tolera::cpu
