#include "compare/derive/relaid.h"

#include "compare/views/adapted_readers.h"
#include "compare/views/copying_readers.h"
#include "core/encoding.h"
#include "core/layout.h"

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

// Whether a step other than a transposition leaves each group of values that share a scale in one piece.
bool keeps_groups(const Encoding& encoding, const LayoutStep& step, const Dims& shape) {
  if (!encoding.has_scales()) return true;
  const Groups groups = encoding.scaled != nullptr ? encoding.scaled->groups : Groups{{encoding.block}};
  const int rank = groups.extent.size();
  if (rank > shape.size() || (groups.is_flat && shape.back() % groups.extent.back() != 0)) return false;
  if (step.kind == LayoutStep::Kind::kReshape) {
    return rank <= step.dims.size() && back_dims(step.dims, rank) == back_dims(shape, rank);
  }
  const int back = shape.size() - step.axis;
  return back > rank || (groups.extent.end()[-back] == 1 && !(groups.index && groups.indexed_axis == -back));
}

}  // namespace

std::shared_ptr<const Encoding> encoding_after(const TensorSource& source, const Relayout& layout) {
  std::shared_ptr<const Encoding> encoding = source.encoding;
  Dims shape = source.shape;
  for (const LayoutStep& step : layout.steps) {
    if (step.kind == LayoutStep::Kind::kTranspose) {
      encoding = permuted(encoding, step.dims);
    } else if (encoding && !keeps_groups(*encoding, step, shape)) {
      return nullptr;
    }
    shape = Relayout{{step}}.shape_after(shape).value();
  }
  return encoding;
}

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
