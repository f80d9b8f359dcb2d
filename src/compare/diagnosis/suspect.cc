#include "compare/diagnosis/suspect.h"

#include <atomic>

#include "core/layout.h"
#include "cpu/pair_block.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kTileElements = 65536;
constexpr int64_t kBlockElements = 1024;

class Checker {
 public:
  Checker(DType actual, DType expected, const Criterion& criterion, const std::optional<cpu::ValueModel>& model)
      : stored_(actual, expected, criterion), modelled_(DType::kF64, DType::kF64, criterion), model_(model) {}

  bool agrees(const void* actual, const void* expected, int64_t count) {
    for (int64_t start = 0; start < count; start += kBlockElements) {
      stored_.reset(static_cast<const std::byte*>(actual) + start * size_of(stored_.actual().dtype()),
                    static_cast<const std::byte*>(expected) + start * size_of(stored_.expected().dtype()),
                    std::min(kBlockElements, count - start));
      if (!(model_ ? agrees_with_model() : all_close(stored_))) return false;
    }
    return true;
  }

 private:
  static bool all_close(cpu::PairBlock& block) {
    return cpu::pair_kernels().count_ones(block.mark_close(), block.size()) == block.size();
  }

  bool agrees_with_model() {
    // A model computed in doubles would prove nothing about wider values.
    if (!stored_.fits_doubles()) return false;
    const double* const actual = stored_.actual().doubles();
    cpu::pair_kernels().predict(*model_, actual, stored_.expected().doubles(), stored_.padded_size(), predicted_);
    modelled_.reset(actual, predicted_, stored_.size());
    return all_close(modelled_);
  }

  cpu::PairBlock stored_;
  cpu::PairBlock modelled_;
  std::optional<cpu::ValueModel> model_;
  alignas(64) double predicted_[kBlockElements];
};

}  // namespace

bool agree_everywhere(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                      const Progress& progress, const std::optional<cpu::ValueModel>& model) {
  std::atomic<bool> agree = true;
  Scan(actual, expected)
      .share(
          [&](Scan::Cursor& cursor) {
            Checker checker(actual.layout().dtype, expected.layout().dtype, criterion, model);
            const auto check = [&](const Box& tile, const void* a, const void* e) {
              if (agree && !checker.agrees(a, e, element_count(tile.extent))) agree = false;
            };
            while (cursor.next_chunk()) {
              while (agree && cursor.next_box())
                cpu::for_each_tile(cursor.actual(), cursor.expected(), kTileElements, check);
            }
          },
          progress);
  return agree;
}

}  // namespace tolera::diagnosis
