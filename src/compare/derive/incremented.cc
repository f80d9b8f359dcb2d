#include "compare/derive/incremented.h"

#include <algorithm>

#include "core/boxes.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

class IncrementedReader final : public TensorReader {
 public:
  explicit IncrementedReader(std::unique_ptr<TensorReader> base)
      : TensorReader({DType::kF32, base->layout().shape}), base_(std::move(base)) {}

  View read(const Box& box, Scratch& scratch) const override {
    Scratch stored;
    cpu::InputStage stage(base_->read(box, stored), DType::kF32, DType::kF32);
    const auto* const values = static_cast<const float*>(stage.fetch(whole_box(box.extent)));
    const int64_t count = element_count(box.extent);
    auto* const out = reinterpret_cast<float*>(scratch.reserve(count * size_of(DType::kF32)));
    std::transform(values, values + count, out, [](float value) { return value + 1; });
    return {out, DType::kF32, box.extent};
  }

 private:
  std::unique_ptr<TensorReader> base_;
};

}  // namespace

TensorSource incremented(const TensorSource& source) {
  return {.name = source.name,
          .pairing_name = source.pairing_name,
          .dtype = DType::kF32,
          .shape = source.shape,
          .open = [open = source.open](const Dims& shape) { return std::make_unique<IncrementedReader>(open(shape)); }};
}

}  // namespace tolera
