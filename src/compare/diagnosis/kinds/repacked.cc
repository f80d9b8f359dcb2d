// Integers that hold several codes each, in another order. The pattern is `reordered`.
#include <algorithm>

#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/diagnosis/slice_wording.h"
#include "compare/match/slice_order.h"
#include "compare/views/copying_readers.h"
#include "core/boxes.h"
#include "core/text.h"
#include "cpu/staging.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kLeastRepacked = 16;
constexpr int kWidestPackedWord = 4;

// The codes of each integer, lowest first, along a further axis.
class UnpackedReader final : public TensorReader {
 public:
  UnpackedReader(const TensorReader& base, int bits)
      : TensorReader({DType::kU8, joined_dims(base.layout().shape, {8 * size_of(base.layout().dtype) / bits})}),
        base_(base),
        bits_(bits) {}

  View read(const Box& box, Scratch& scratch) const override {
    const int rank = box.origin.size() - 1;
    Scratch stored;
    const View words = base_.read({front_dims(box.origin, rank), front_dims(box.extent, rank)}, stored);
    cpu::InputStage stage(words, words.dtype, words.dtype);
    const auto* word = static_cast<const uint8_t*>(stage.fetch(whole_box(words.shape)));
    std::byte* const codes = scratch.reserve(element_count(box.extent));
    const int64_t first = box.origin.back() * bits_;
    const int64_t end = first + box.extent.back() * bits_;
    const int size = size_of(words.dtype);
    std::byte* next = codes;
    for (int64_t left = element_count(words.shape); left > 0; --left, word += size) {
      for (int64_t bit = first; bit < end; bit += bits_)
        *next++ = std::byte((word[bit / 8] >> bit % 8) & ((1 << bits_) - 1));
    }
    return {codes, DType::kU8, box.extent};
  }

 private:
  const TensorReader& base_;
  int bits_;
};

// One period of the order along the last axis.
std::optional<std::vector<int64_t>> order_of_codes(const TensorReader& actual, const TensorReader& expected,
                                                   const Dims& mismatch, const Progress& progress) {
  const int axis = mismatch.size() - 1;
  const SliceOrderSearch search(actual, expected, axis, 0, mismatch, true);
  const std::optional<OrderRule> rule = search.best_rule();
  const bool is_one_word = actual.layout().shape.back() <= 8 * kWidestPackedWord;
  const auto order = rule ? rule->order(rule->period()) : is_one_word ? search.one_to_one() : std::nullopt;
  if (!order) return {};
  const TensorReport exact;
  const Failure codes{actual, expected, exact, progress};
  const TakenReader guess(expected, axis, *order);
  const double rivals = rule ? static_cast<double>(search.rule_count()) : std::tgamma(order->size() + 1);
  return MoveTrial(codes).confirm({guess, actual, &expected}, {mismatch}, {.rival_guesses = rivals}) ? order
                                                                                                     : std::nullopt;
}

Pattern repacked_pattern(const std::vector<int64_t>& order, int bits, int axis) {
  const int64_t period = std::ssize(order) * bits;
  const std::string unit = period == 8       ? "byte"
                           : period % 8 == 0 ? fmt::format("{} bytes", period / 8)
                                             : fmt::format("{} bits", period);
  return {.kind = "reordered",
          .text = fmt::format("the packed {}-bit codes are in another order: from the lowest bits of each {} on, {}",
                              bits, unit, order_of_codes_text(order, bits)),
          .axis = axis};
}

}  // namespace

std::optional<Pattern> find_repacked(const SampledFailure& failure) {
  const DType dtype = failure.actual.layout().dtype;
  const int rank = failure.shape().size();
  if (failure.dtypes.epsilon() > 0 || dtype == DType::kBool || size_of(dtype) > kWidestPackedWord) return {};
  if (size_of(dtype) != size_of(failure.expected.layout().dtype) || rank == kMaxRank) return {};
  if (failure.report.mismatches < kLeastRepacked || failure.summary.one_wrong_value) return {};
  for (const int bits : {4, 2}) {
    const UnpackedReader actual(failure.actual, bits);
    const UnpackedReader expected(failure.expected, bits);
    const Dims& shape = actual.layout().shape;
    Dims mismatch = joined_dims(failure.summary.diagnosis.worst.front().index, {0});
    while (mismatch.back() + 1 < shape.back() && number_at(actual, mismatch) == number_at(expected, mismatch)) {
      ++mismatch.back();
    }
    auto order = order_of_codes(actual, expected, mismatch, failure.progress);
    if (!order && failure.shape().back() > 1) {
      // Codes may also move between the words of a block.
      Dims rows = failure.shape();
      rows.back() *= shape.back();
      order = order_of_codes(ReshapedReader(actual, rows), ReshapedReader(expected, rows),
                             unravel(offset_of(mismatch, dense_strides(shape)), rows), failure.progress);
    }
    if (order) return repacked_pattern(*order, bits, rank - 1);
  }
  return {};
}

}  // namespace tolera::diagnosis
