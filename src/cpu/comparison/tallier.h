// The report's pass on the CPU.
//
// Each block is surveyed once, in the narrowest lanes that can take it: f32, then f64, then one element at a time.
// Only a block whose bounds could beat a record, or hide a mismatch, is looked at again, and then from the cache.
// So the figures are those of exact arithmetic at about the cost of reading memory.
#pragma once

#include "cpu/comparison/pair_block.h"
#include "tally/tally.h"

namespace tolera::cpu {

class Tallier {
 public:
  Tallier(DType actual, DType expected, const Dims& shape, const Criterion& criterion);

  // Adds views of the box that starts at `origin`.
  void add(const View& actual, const View& expected, const Dims& origin);
  // All that was added since the last call.
  tally::Tally take();

 private:
  void add_block();
  template <class Lane>
  std::optional<Survey> survey(const Surveyor& surveyor, const void* actual, const void* expected);
  bool is_all_zero(BlockSide& side) const;
  void add_survey(const Survey& survey);
  void update_records(const Survey& survey);
  void add_one_by_one();
  bool rules_out_finite_mismatch(const Survey& survey);
  void add_mismatches();
  long double bar_for(const tally::Record& record) const;
  void offer(tally::Record& record, long double value, int64_t index);
  int64_t position_of(int64_t index) const;
  tally::Sample sample_at(int64_t index);

  const PairKernels& kernels_ = pair_kernels();
  Dims position_strides_;
  Grid grid_;
  std::optional<Surveyor> direct_;
  PairBlock block_;
  tally::Tally tally_;
  bool expects_nonfinite_ = false;

  // Where the block lies.
  Dims tile_extent_;
  int64_t tile_position_ = 0;
  int64_t block_start_ = 0;
  int64_t block_position_ = 0;
};

}  // namespace tolera::cpu
