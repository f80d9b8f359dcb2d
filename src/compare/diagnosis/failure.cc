#include "compare/diagnosis/failure.h"

#include <atomic>

#include "core/layout.h"
#include "cpu/comparison/pair_block.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kAgreementTile = 65536;
constexpr int64_t kBlockElements = 4096;

class Checker {
 public:
  Checker(DType actual, DType expected, const Criterion& criterion, const std::optional<cpu::ValueModel>& model)
      : block_(actual, expected, criterion), model_(model) {}

  bool agrees(const void* actual, const void* expected, int64_t count) {
    for (int64_t start = 0; start < count; start += kBlockElements) {
      block_.reset(static_cast<const std::byte*>(actual) + start * size_of(block_.actual().dtype()),
                   static_cast<const std::byte*>(expected) + start * size_of(block_.expected().dtype()),
                   std::min(kBlockElements, count - start));
      if (!(model_ ? agrees_with_model() : block_.count_close() == block_.size())) return false;
    }
    return true;
  }

 private:
  bool agrees_with_model() {
    // A model computed in doubles would prove nothing about wider values.
    if (!block_.fits_doubles()) return false;
    const auto [loops, actual, expected] = block_.in_double_lanes();
    if (block_.size() == block_.padded_size())
      return loops.fits(actual, expected, block_.size(), *model_, block_.criterion());
    // The zeros that pad a block need not fit the model, so its last pair is repeated instead.
    std::vector<double> a(block_.actual().doubles(), block_.actual().doubles() + block_.size());
    std::vector<double> e(block_.expected().doubles(), block_.expected().doubles() + block_.size());
    a.resize(block_.padded_size(), double{a.back()});
    e.resize(block_.padded_size(), double{e.back()});
    return loops.fits(a.data(), e.data(), block_.padded_size(), *model_, block_.criterion());
  }

  cpu::PairBlock block_;
  std::optional<cpu::ValueModel> model_;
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
                cpu::for_each_tile(cursor.actual(), cursor.expected(), kAgreementTile, check);
            }
          },
          progress);
  return agree;
}

}  // namespace tolera::diagnosis
