#include "compare/calibration/rescaled.h"

#include <algorithm>

#include "core/boxes.h"
#include "core/layout.h"
#include "cpu/staging.h"

namespace tolera::calibration {
namespace {

class RescaledReader final : public TensorReader {
 public:
  RescaledReader(std::unique_ptr<TensorReader> base, Factors rows, Factors columns)
      : TensorReader({DType::kF32, base->layout().shape}),
        base_(std::move(base)),
        rows_(std::move(rows)),
        columns_(std::move(columns)) {}

  View read(const Box& box, Scratch& scratch) const override {
    const int64_t count = element_count(box.extent), width = box.extent.back();
    auto* const out = reinterpret_cast<float*>(scratch.reserve(count * size_of(DType::kF32)));
    Scratch stored;
    read_floats(*base_, box, stored, out);
    const Layout& own = layout();
    const int64_t length = own.shape.back(), height = own.shape.size() > 1 ? own.shape.end()[-2] : 1;
    for (int64_t done = 0; done < count; done += width) {
      const int64_t row =
          (offset_of(box.origin, own.strides) + offset_of(unravel(done, box.extent), own.strides)) / length;
      float* const values = out + done;
      if (columns_) {
        const float* const factors = &(*columns_)[row / height * length % std::ssize(*columns_) + box.origin.back()];
#pragma omp simd
        for (int64_t i = 0; i < width; ++i) values[i] *= factors[i];
      }
      if (!rows_) continue;
      const float factor = (*rows_)[row];
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) values[i] *= factor;
    }
    return {out, DType::kF32, box.extent};
  }

 private:
  std::unique_ptr<TensorReader> base_;
  Factors rows_;
  Factors columns_;
};

}  // namespace

void read_floats(const TensorReader& reader, const Box& box, Scratch& scratch, float* out) {
  const View view = reader.read(box, scratch);
  cpu::InputStage stage(view, DType::kF32, DType::kF32);
  std::copy_n(static_cast<const float*>(stage.fetch(whole_box(box.extent))), element_count(box.extent), out);
}

TensorSource rescaled(const TensorSource& source, Factors rows, Factors columns) {
  return {.name = source.name,
          .pairing_name = source.pairing_name,
          .dtype = DType::kF32,
          .shape = source.shape,
          .open = [open = source.open, rows = std::move(rows), columns = std::move(columns)](
                      const Dims& shape) { return std::make_unique<RescaledReader>(open(shape), rows, columns); },
          .encoding = source.encoding};
}

}  // namespace tolera::calibration
