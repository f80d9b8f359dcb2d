#include "compare/derive/relaid.h"

#include "compare/views/adapted_readers.h"
#include "compare/views/copying_readers.h"

namespace tolera {
namespace {

// An adapter, with the reader that it borrows.
class OwningReader final : public TensorReader {
 public:
  OwningReader(std::unique_ptr<TensorReader> base, std::unique_ptr<TensorReader> adapter)
      : TensorReader(adapter->layout()), base_(std::move(base)), adapter_(std::move(adapter)) {}

  View read(const Box& box, Scratch& scratch) const override { return adapter_->read(box, scratch); }

 private:
  std::unique_ptr<TensorReader> base_;
  std::unique_ptr<TensorReader> adapter_;
};

std::unique_ptr<TensorReader> adapter_for(const LayoutStep& step, const TensorReader& base) {
  if (step.kind == LayoutStep::Kind::kTranspose) return std::make_unique<PermutedReader>(base, step.dims);
  if (step.kind == LayoutStep::Kind::kReshape) return std::make_unique<ReshapedReader>(base, step.dims);
  return std::make_unique<TakenReader>(base, step.axis, *step.order);
}

}  // namespace

std::unique_ptr<TensorReader> open_relaid(const TensorSource& source, const Relayout& layout) {
  std::unique_ptr<TensorReader> reader = source.open(source.shape);
  for (const LayoutStep& step : layout.steps) {
    std::unique_ptr<TensorReader> adapter = adapter_for(step, *reader);
    reader = std::make_unique<OwningReader>(std::move(reader), std::move(adapter));
  }
  return reader;
}

TensorSource relaid(const TensorSource& source, const Relayout& layout) {
  if (layout.empty()) return source;
  return {.name = source.name,
          .pairing_name = source.pairing_name,
          .dtype = source.dtype,
          .shape = layout.shape_after(source.shape).value(),
          .open = [source, layout](const Dims& /*shape*/) { return open_relaid(source, layout); }};
}

}  // namespace tolera
